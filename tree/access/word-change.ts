// Read-modify-write of one word: the initial read, the composition of the word, and the read-back check.
import {
  MismatchError,
  NoReplyError,
  RefusedError,
  LinkLostError,
  type ScampError,
  asScampError,
} from '../base/errors.ts';
import { type MaybePromise, andThen, tryCatch } from '../base/maybe-promise.ts';
import { formatHexWord } from '../base/text.ts';
import { type WordPart, packBits } from '../model/codec.ts';
import type { WordLayout } from '../model/word-layout.ts';
import type { FieldNode } from './field-node.ts';
import type { ShadowWord, Space } from './space.ts';
import { runWriteHooks } from './write-hooks.ts';

export interface WordChange {
  readonly address: number;
  readonly layout: WordLayout;
  fields: readonly FieldNode[];
  mask: number;
  bits: number;
}

export function createWordChange(field: FieldNode, { index, mask, bits }: WordPart): WordChange {
  const address = field.address + 4 * index;
  return { address, layout: field.space.layouts.getLayout(address), fields: [field], mask, bits };
}

const canRead = (layout: WordLayout): boolean => layout.readable !== 0 && !layout.readChanges;

/** The mask of stored bits that cannot be read back. */
function getUnreadableBits(layout: WordLayout): number {
  return layout.held & ~layout.firing & (canRead(layout) ? ~layout.readable : -1);
}

/**
 * Whether the word must be read first. Unmapped and read-only bits are written back as read, since they may store a
 * setting.
 */
export function isReadRequired({ layout, mask }: WordChange): boolean {
  return canRead(layout) && ~(mask | layout.firing | getUnreadableBits(layout)) !== 0;
}

export function getVerifyMask({ layout, mask }: WordChange): number {
  return canRead(layout) ? mask & layout.held & layout.readable & ~layout.volatile : 0;
}

function getShadowWord(space: Space, { address, layout }: WordChange): ShadowWord {
  return space.shadowWords.get(address) ?? { known: layout.resetKnown, bits: layout.reset };
}

/** Throws a RefusedError if the word cannot be written safely. `pendingMask` has the bits that the batch writes earlier. */
export function checkChange(space: Space, change: WordChange, pendingMask = 0): void {
  const { layout, mask } = change;
  if (layout.anyWrite && !(layout.anyWrite & mask)) {
    throw change.fields[0].addLocation(new RefusedError('Refused: any write to this word triggers another field.'));
  }
  const unreadableBits = getUnreadableBits(layout) & ~mask;
  const unknownBits = unreadableBits && unreadableBits & ~(getShadowWord(space, change).known | pendingMask);
  if (!unknownBits) return;
  const reason =
    `Refused: the word cannot be read, and its bits ${formatHexWord(unknownBits >>> 0)} are not known. ` +
    'Set all of its fields together, or declare their reset values in the map.';
  throw change.fields[0].addLocation(new RefusedError(reason));
}

/** Returns the word to write. `currentWord` is the value read from the register, or 0 if `isReadRequired` is false. */
export function composeWord(space: Space, change: WordChange, currentWord: number): number {
  const { layout, mask, bits } = change;
  const unreadableBits = getUnreadableBits(layout);
  const preservedBits =
    (currentWord & ~layout.firing & ~unreadableBits) |
    layout.write0ToClear |
    (unreadableBits && getShadowWord(space, change).bits & unreadableBits);
  return ((preservedBits & ~mask) | bits) >>> 0;
}

/** Runs the write hooks, writes the adjacent `words`, and updates the shadow words. */
export function sendChanges(space: Space, changes: readonly WordChange[], words: Uint32Array): MaybePromise<void> {
  const hooks = runWriteHooks(changes);
  return hooks ? hooks.then(() => sendWords(space, changes, words)) : sendWords(space, changes, words);
}

function sendWords(space: Space, changes: readonly WordChange[], words: Uint32Array): MaybePromise<void> {
  const [field] = changes[0].fields;
  const sent = tryCatch(
    () => space.write(changes[0].address, words, field, field.definition.command === 'posted'),
    (error) => {
      // An error response to a single word means that it was not written. After any other failure, some of the words may have been written.
      const isIndeterminate = changes.length > 1 || error instanceof NoReplyError || error instanceof LinkLostError;
      if (isIndeterminate) updateShadowWords(space, changes, words, false);
      throw field.addLocation(asScampError(error), changes[0].address);
    },
  );
  return andThen(sent, () => updateShadowWords(space, changes, words, true));
}

function updateShadowWords(
  space: Space,
  changes: readonly WordChange[],
  words: Uint32Array,
  wasApplied: boolean,
): void {
  for (let index = 0; index < changes.length; index++) {
    const change = changes[index];
    if (!getUnreadableBits(change.layout)) continue;
    const { known } = getShadowWord(space, change);
    space.shadowWords.set(change.address, { known: wasApplied ? -1 : known & ~change.mask, bits: words[index] });
  }
}

/** Returns a MismatchError for each field of `change` whose bits differ between `sent` and `read`. */
export function listMismatches(change: WordChange, sent: number, read: number): ScampError[] {
  const mismatchedBits = (sent ^ read) & getVerifyMask(change);
  const reason = `Wrote ${formatHexWord(sent)}, but read back ${formatHexWord(read)}: bits ${formatHexWord(mismatchedBits >>> 0)} differ.`;
  const hasMismatch = (field: FieldNode): boolean =>
    packBits(field.definition, 0).some(
      ({ index, mask }) => field.address + 4 * index === change.address && mask & mismatchedBits,
    );
  return change.fields.filter(hasMismatch).map((field) => field.addLocation(new MismatchError(reason), change.address));
}

/** Performs a read-modify-write of one word, and verifies it. Must be called inside `Space.withAccess`. */
export function writeWord(space: Space, change: WordChange): MaybePromise<void> {
  checkChange(space, change);
  const [field] = change.fields;
  const readWord = (op: 'read' | 'verify'): MaybePromise<Uint32Array> =>
    tryCatch(
      () => space.read(change.address, 1, field, op),
      (error) => {
        throw field.addLocation(asScampError(error), change.address);
      },
    );
  const writeAndVerifyWord = (currentWord: number): MaybePromise<void> => {
    const word = new Uint32Array(1);
    word[0] = composeWord(space, change, currentWord);
    const sent = sendChanges(space, [change], word);
    const verifyMask = getVerifyMask(change);
    if (!verifyMask) return sent;
    return andThen(sent, () =>
      andThen(readWord('verify'), (readBack) => {
        if ((readBack[0] ^ word[0]) & verifyMask) throw listMismatches(change, word[0], readBack[0])[0];
      }),
    );
  };
  return isReadRequired(change)
    ? andThen(readWord('read'), (word) => writeAndVerifyWord(word[0]))
    : writeAndVerifyWord(0);
}
