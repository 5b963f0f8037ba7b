// Finds the fields that a range of raw words covers.
import { packBits } from '../model/codec.ts';
import type { WordRange } from '../model/raw-words.ts';
import type { DeviceNode } from './device-node.ts';
import { FieldNode } from './field-node.ts';

/** The bits of one field in one word of the range. */
export interface CoveredPart {
  readonly field: FieldNode;
  /** The word's index in the range. */
  readonly index: number;
  readonly mask: number;
}

/** Lists the fields on the bus of `root`'s board that have bits in `range`, including those of every bank member. */
export function listCoveredParts(root: DeviceNode, { address, count }: WordRange): CoveredPart[] {
  const { board, layouts } = root.space!;
  // A bank shares the board's layouts. A device behind a proxy, or on another link, has different addresses.
  const isCovered = (node: unknown): node is FieldNode =>
    node instanceof FieldNode &&
    node.space.layouts === layouts &&
    node.address < address + 4 * count &&
    node.address + 4 * node.wordCount > address;
  const devices = new Set(board.roots.flatMap((device) => (device as DeviceNode).listDevices()));
  return [...devices]
    .flatMap(({ children }) => children.filter(isCovered))
    .flatMap((field) =>
      packBits(field.definition, 0).map(({ index, mask }) => ({
        field,
        index: index + (field.address - address) / 4,
        mask,
      })),
    )
    .filter(({ index }) => index >= 0 && index < count);
}

/** Whether each of the range's `count` words has a field. */
export const isFullyMapped = (parts: readonly CoveredPart[], count: number): boolean =>
  new Set(parts.map(({ index }) => index)).size === count;
