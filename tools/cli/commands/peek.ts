import type { Command } from 'commander';
import { parseWordRange, peek } from '../../../tree/model/raw-words.ts';
import { type RawTarget, addRawTargetOptions, printWords, runWithRawTarget } from '../raw-target.ts';

export function defineCommand(command: Command): void {
  addRawTargetOptions(command)
    .description('Read raw 32-bit words. --link alone needs no map')
    .argument('<address>', "a byte address on the board's bus; a multiple of 4")
    .argument('[count]', 'the number of words', '1')
    .action(async (addressText: string, countText: string, target: RawTarget) => {
      const { address, count } = parseWordRange(addressText, countText);
      printWords(address, await runWithRawTarget(target, (board) => peek(board, address, count)), target);
    });
}
