import { InputError, RefusedError, asScampError } from '../base/errors.ts';
import type { MaybePromise } from '../base/maybe-promise.ts';
import { formatHexWord } from '../base/text.ts';
import type { WordRange } from '../model/raw-words.ts';
import { hasReadEffect } from '../model/word-layout.ts';
import { isFullyMapped, listCoveredParts } from './covered-fields.ts';
import type { DeviceNode } from './device-node.ts';

const PEEK_ORIGIN = { traceLabel: 'peek' };

/**
 * Reads `range` from the board of `root`. An unmapped word may have a read side effect, so its read is never repeated,
 * and requires `allowsSideEffects`.
 */
export async function readRawWords(root: DeviceNode, range: WordRange, allowsSideEffects: boolean): Promise<number[]> {
  const { address, count } = range;
  const space = root.space!;
  const parts = listCoveredParts(root, range);
  const effectPart = parts.find(({ field }) => hasReadEffect(field.definition));
  if (effectPart && count > 1) {
    const effectAddress = formatHexWord(address + 4 * effectPart.index);
    throw new InputError(
      `The range covers ${effectPart.field.path} at ${effectAddress}, whose read has a side effect. Read that word separately.`,
    );
  }
  const isRepeatable = !effectPart && isFullyMapped(parts, count);
  if (!isRepeatable && !allowsSideEffects)
    throw new RefusedError(
      'Refused: without write access, peek reads only mapped words that have no read side effect.',
    );
  const { port, url } = space.board;
  try {
    const readWords = (): MaybePromise<Uint32Array> =>
      port.read(address, count, PEEK_ORIGIN, 'read', isRepeatable, space.layouts);
    return Array.from(await space.runRead(readWords, !isRepeatable));
  } catch (error) {
    throw asScampError(error).withLocation({ path: root.path || undefined, address, link: url });
  }
}
