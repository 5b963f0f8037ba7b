// The target of `peek` and `poke`, which may be a link without a map.
import type { Command } from 'commander';
import { type Node, device } from '../../tree/model/index.ts';
import { assertAddressSpaceRoot } from '../../tree/model/raw-words.ts';
import { formatHexWord } from '../../tree/base/text.ts';
import { getDefaultReach } from '../../tree/transport/link-url.ts';
import { formatTable, print, printJson } from './output.ts';
import { type Target, addTargetOptions, printBoardWarnings, runWithTarget } from './target.ts';

export interface RawTarget extends Target {
  readonly at: string;
}

export const addRawTargetOptions = (command: Command): Command =>
  addTargetOptions(command).option('--at <board>', 'the board, in a rig; or a device that has its own link', '');

/** Returns the link URL if `target` has only a link, and so no map. */
export const getUnmappedLink = ({ link, board, rig, sim, server }: Target): string | undefined =>
  board || rig || sim || server ? undefined : link;

/** Opens the target, and calls `operation` with the board that `--at` selects. */
export function runWithRawTarget<T>(target: RawTarget, operation: (board: Node) => Promise<T>): Promise<T> {
  const link = getUnmappedLink(target);
  const overrides = link
    ? { board: { type: 'unmapped', rootName: 'Root', reach: getDefaultReach(link), map: device('No map', {}) } }
    : undefined;
  const runOnBoard = async (root: Node): Promise<T> => {
    const board = root.node(target.at);
    assertAddressSpaceRoot(board);
    await printBoardWarnings([board]);
    return operation(board);
  };
  return runWithTarget(target, runOnBoard, overrides);
}

/** Prints each word with its address. The JSON form is that of an `image:` file. */
export function printWords(address: number, words: readonly number[], { json }: Target): void {
  const rows = words.map((word, index) => [address + 4 * index, word].map(formatHexWord));
  if (json) printJson(Object.fromEntries(rows));
  else print(formatTable(rows));
}
