// The arguments of `peek` and `poke`.
import { InputError } from '../base/errors.ts';
import { formatHexWord, formatList } from '../base/text.ts';
import { coerce } from './coerce.ts';
import type { Node } from './node.ts';

export const MAX_RAW_WORDS = 65_536;

/** Consecutive 32-bit words. `address` is a byte address on the board's bus. */
export interface WordRange {
  readonly address: number;
  readonly count: number;
}

const parseWord = (input: unknown, subject: string): number =>
  coerce({ type: 'uint', bits: 32 }, input, subject) as number;

/** Validates an address and a word count, each of which is a number or its text. */
export function parseWordRange(addressInput: unknown, countInput: unknown): WordRange {
  const address = parseWord(addressInput, 'The address');
  const count = coerce({ type: 'uint', bits: 32, min: 1, max: MAX_RAW_WORDS }, countInput, 'The word count') as number;
  if (address % 4 !== 0)
    throw new InputError(`The address must be a multiple of 4; received ${formatHexWord(address)}.`);
  if (address + 4 * count > 2 ** 32)
    throw new InputError(`${count} words at ${formatHexWord(address)} exceed the 32-bit address space.`);
  return { address, count };
}

/** Validates an address and the words to write there, each of which is a number or its text. */
export function parseRawWrite(addressInput: unknown, inputs: readonly unknown[]): { address: number; words: number[] } {
  const { address } = parseWordRange(addressInput, inputs.length);
  return { address, words: inputs.map((input, index) => parseWord(input, `Word ${index + 1}`)) };
}

const isAddressSpaceRoot = ({ info, parent }: Node): boolean =>
  info.kind === 'device' && (info.rootName !== undefined || info.addressSpace !== parent?.info.addressSpace);

/** Returns the error for a raw access through `node`, which is neither a board nor a device with a `link`. */
export function createNoBoardError(node: Node): InputError {
  const listBoardPaths = (device: Node): string[] =>
    isAddressSpaceRoot(device) ? [device.path] : device.children.flatMap(listBoardPaths);
  const paths = listBoardPaths(node);
  const hint =
    paths.length > 0
      ? `Select ${formatList(paths)} with --at.`
      : "Addresses are relative to a board's bus, not to a node.";
  return new InputError(`${node.path || node.name} is not a board. ${hint}`);
}

/** Throws unless `node` is a board's root, or a device with a `link`. */
export function assertAddressSpaceRoot(node: Node): void {
  if (!isAddressSpaceRoot(node)) throw createNoBoardError(node);
}

/** Reads `count` words at the byte address `address` of `board`. */
export async function peek(board: Node, address: number, count = 1): Promise<number[]> {
  return board.tree.readRawWords(board, parseWordRange(address, count), true);
}

/** Writes `words` at the byte address `address` of `board`. */
export async function poke(board: Node, address: number, words: readonly number[]): Promise<void> {
  const write = parseRawWrite(address, words);
  return board.tree.writeRawWords(board, write.address, write.words);
}
