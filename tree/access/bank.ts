import { type MaybePromise, andThen, tryFinally } from '../base/maybe-promise.ts';
import { extractRaw, packBits } from '../model/codec.ts';
import type { FieldNode } from './field-node.ts';
import type { AccessOrigin } from './port.ts';
import { Space } from './space.ts';
import { createWordChange, writeWord } from './word-change.ts';

export const NOT_EXCLUSIVE =
  'The node is banked, and writing the bank selector can interfere with other programs that use this board. If ' +
  'there are none, use --exclusive, or `exclusive: true` in the rig file. Otherwise share the board through `scamp serve`.';

/** The registers of bank member `index`, or of the currently selected member if `index` is undefined. */
export class BankSpace extends Space {
  override readonly isDirect = false;
  readonly getSelector: () => FieldNode;
  readonly index: number | undefined;
  private readonly outer: Space;

  constructor(outer: Space, getSelector: () => FieldNode, index?: number) {
    super(outer.board, outer.layouts);
    this.outer = outer;
    this.getSelector = getSelector;
    this.index = index;
  }

  override get depth(): number {
    return this.outer.depth;
  }

  override read(
    address: number,
    count: number,
    origin: AccessOrigin,
    op?: 'read' | 'verify',
  ): MaybePromise<Uint32Array> {
    return this.outer.read(address, count, origin, op);
  }

  override write(address: number, words: Uint32Array, origin: AccessOrigin, posted?: boolean): MaybePromise<void> {
    return this.outer.write(address, words, origin, posted);
  }

  /**
   * Selects the bank member for `operation`, then restores the selector, since scripts that use unindexed names depend
   * on its value.
   */
  override withAccess<T>(operation: () => MaybePromise<T>): MaybePromise<T> {
    const { outer, index } = this;
    if (index === undefined) {
      // Shadow words are not valid across bank members.
      this.shadowWords.clear();
      return outer.withAccess(operation);
    }
    const selector = this.getSelector();
    const { address, definition } = selector;
    const selectMember = (member: number): MaybePromise<void> =>
      writeWord(outer, createWordChange(selector, packBits(definition, member)[0]));
    return outer.withAccess(() =>
      andThen(outer.read(address, 1, selector), (word) => {
        const previousIndex = Number(extractRaw(definition, word, definition.bit));
        if (previousIndex === index) return operation();
        return tryFinally(
          () => andThen(selectMember(index), operation),
          () => selectMember(previousIndex),
        );
      }),
    );
  }
}
