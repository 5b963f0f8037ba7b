import type { Command } from 'commander';
import { runWithConfirmer } from '../../../tree/model/confirmation.ts';
import type { Node } from '../../../tree/model/index.ts';
import { parseRawWrite } from '../../../tree/model/raw-words.ts';
import { createConfirmer } from '../confirm.ts';
import { type RawTarget, addRawTargetOptions, getUnmappedLink, printWords, runWithRawTarget } from '../raw-target.ts';
import { runInterruptibleOperation } from '../shutdown.ts';

const UNMAPPED_WARNING =
  'Without a map, the firmware image is not checked, and a write may reboot the board or lose the home position undetected.';

async function writeWords(board: Node, address: number, words: readonly number[], target: RawTarget): Promise<void> {
  // A termination signal does not interrupt the write.
  const sendWords = (): Promise<void> =>
    runInterruptibleOperation(() => board.tree.writeRawWords(board, address, words));
  if (target.yes) return sendWords();
  const confirmWrite = createConfirmer('Nothing was written.');
  const link = getUnmappedLink(target);
  if (link && (await board.boards()).some(({ readOnly, emulated, simulated }) => !readOnly && !emulated && !simulated))
    await confirmWrite({ path: link, loss: UNMAPPED_WARNING });
  return runWithConfirmer(confirmWrite, [], sendWords);
}

export function defineCommand(command: Command): void {
  addRawTargetOptions(command)
    .description('Write raw 32-bit words to consecutive addresses. --link alone needs no map')
    .argument('<address>', "a byte address on the board's bus; a multiple of 4")
    .argument('<word...>')
    .action(async (addressText: string, wordTexts: string[], target: RawTarget) => {
      const { address, words } = parseRawWrite(addressText, wordTexts);
      await runWithRawTarget(target, (board) => writeWords(board, address, words, target));
      printWords(address, words, target);
    });
}
