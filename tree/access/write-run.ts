import type { Clock } from '../base/clock.ts';
import { type ScampError, asScampError, combineErrors } from '../base/errors.ts';
import { forEachSequential } from '../base/maybe-promise.ts';
import type { Value } from '../model/value.ts';
import type { FieldNode } from './field-node.ts';
import type { Space } from './space.ts';
import { SpanPlan } from './spans.ts';
import {
  type WordChange,
  getVerifyMask,
  checkChange,
  composeWord,
  listMismatches,
  isReadRequired,
  sendChanges,
} from './word-change.ts';
import { checkFieldWrite, isClaimCheckRequired } from './write-guard.ts';

/**
 * Consecutive writes that share one initial bulk read and one bulk read-back. They have no side effects, and write each
 * word once.
 */
export class WriteRun {
  readonly space: Space;
  readonly changes: WordChange[] = [];
  private readonly fields: FieldNode[] = [];
  private readonly values: Value[] = [];
  private readonly addresses = new Set<number>();
  private readonly isStandalone: boolean;
  private sentWordCount = 0;

  constructor(field: FieldNode, value: Value, changes: readonly WordChange[]) {
    this.space = field.space;
    this.isStandalone = field.definition.effect !== undefined;
    this.appendField(field, value, changes);
  }

  get valueCount(): number {
    return this.values.length;
  }

  get sentValueCount(): number {
    const unsentFields = new Set(this.changes.slice(this.sentWordCount).flatMap((change) => change.fields));
    return this.fields.filter((field) => !unsentFields.has(field)).length;
  }

  listAssignments(): [FieldNode, Value][] {
    return this.fields.map((field, index) => [field, this.values[index]]);
  }

  canAppend(field: FieldNode, changes: readonly WordChange[]): boolean {
    if (this.isStandalone || field.space !== this.space || field.definition.effect) return false;
    const last = this.changes.at(-1)!;
    return changes.every(({ address, mask, layout }, index) =>
      index === 0 && address === last.address
        ? !(mask & last.mask)
        : // A word with volatile bits is read just before its write, and so starts a run.
          !this.addresses.has(address) && !layout.volatile,
    );
  }

  appendField(field: FieldNode, value: Value, changes: readonly WordChange[]): void {
    this.fields.push(field);
    this.values.push(value);
    for (const change of changes) {
      const last = this.changes.at(-1);
      if (last?.address === change.address) {
        last.mask |= change.mask;
        last.bits |= change.bits;
        // Uses `concat`, since `push` would over-allocate 16 slots for each word of a large batch.
        last.fields = last.fields.concat(field);
      } else {
        this.changes.push(change);
        this.addresses.add(change.address);
      }
    }
  }

  /** Writes and verifies all words. The caller must hold the board's lock, and release the host lock afterwards. */
  async write(clock: Clock): Promise<void> {
    try {
      await this.space.withWriteAccess(() => this.writeWithLockHeld(clock));
    } catch (error) {
      const failure = asScampError(error);
      const locatedError = failure.path ? failure : this.fields[0].addLocation(failure);
      for (const field of this.fields) field.recordFailure(locatedError);
      throw locatedError;
    }
    this.space.board.acknowledgeRestart();
    const nowMs = clock.nowMs();
    this.fields.forEach((field, index) => field.recordValue(this.values[index], nowMs));
  }

  private async writeWithLockHeld(clock: Clock): Promise<void> {
    const { space, changes } = this;
    for (const change of changes) checkChange(space, change);
    if (isClaimCheckRequired(space.board))
      await forEachSequential(this.listAssignments(), ([field, value]) => checkFieldWrite(field, value));
    const errors: ScampError[] = [];
    const currentWords = await this.fetchWords(changes.map(isReadRequired), clock, 'read', errors);
    if (errors.length > 0) throw combineErrors(errors);
    const words = Uint32Array.from(changes, (change, index) => composeWord(space, change, currentWords[index] ?? 0));
    for (let start = 0, end = 1; start < changes.length; start = end++) {
      const isNextWordAdjacent = (): boolean => changes[end]?.address === changes[end - 1].address + 4;
      while (isNextWordAdjacent() && end - start < space.maxWords) end++;
      await sendChanges(space, changes.slice(start, end), words.subarray(start, end));
      this.sentWordCount = end;
    }
    const verifyMasks = changes.map(getVerifyMask);
    (await this.fetchWords(verifyMasks, clock, 'verify', errors)).forEach((read, index) => {
      if ((read ^ words[index]) & verifyMasks[index])
        errors.push(...listMismatches(changes[index], words[index], read));
    });
    if (errors.length > 0) throw combineErrors(errors);
  }

  /** Reads the word of each change whose `selection` entry is truthy, by change index. Failures are added to `errors`. */
  private async fetchWords(
    selection: readonly unknown[],
    clock: Clock,
    op: 'read' | 'verify',
    errors: ScampError[],
  ): Promise<number[]> {
    const indexes = Array.from(selection.keys()).filter((index) => selection[index]);
    const requests = indexes.map((index) => {
      const { address, fields } = this.changes[index];
      return { address, count: 1, origin: fields[0] };
    });
    const plan = new SpanPlan(this.space, requests);
    const fetched = await plan.fetchWords(clock, op);
    const words: number[] = [];
    const reportedErrors = new Set<ScampError>();
    requests.forEach(({ address, origin }, requestIndex) => {
      const error = fetched.errors[requestIndex];
      if (!error) words[indexes[requestIndex]] = fetched.words[plan.starts[requestIndex]];
      else if (!reportedErrors.has(error)) {
        reportedErrors.add(error);
        errors.push(origin.addLocation(error, address));
      }
    });
    return words;
  }
}
