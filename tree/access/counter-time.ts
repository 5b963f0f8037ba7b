import { ExpectationError, InputError } from '../base/errors.ts';
import type { TimeSource } from '../base/simulator-clock.ts';
import type { Node } from '../model/node.ts';
import { isReadable } from '../model/uses.ts';

/** Number of identical reads that indicates a stopped counter. Each register access advances simulated time. */
const MAX_UNCHANGED_READS = 200;

/** Derives elapsed time from a free-running counter that increments `frequencyHz` times per simulated second. */
export function createCounterTimeSource(counter: Node, frequencyHz: number): TimeSource {
  if (!isReadable(counter) || counter.info.type !== 'uint' || counter.info.readChanges) {
    throw new InputError('A time counter must be an unsigned integer that has no read side effect.', {
      path: counter.path,
    });
  }
  let previousCount = 0;
  let totalCount = 0;
  let unchangedReadCount = 0;
  return async () => {
    const count = Number(await counter.get());
    unchangedReadCount = count === previousCount ? unchangedReadCount + 1 : 0;
    // After a reset or a wrap, the new count is a lower bound of the elapsed time, so no wait ends early.
    totalCount += count >= previousCount ? count - previousCount : count;
    previousCount = count;
    if (unchangedReadCount < MAX_UNCHANGED_READS) return (1e9 * totalCount) / frequencyHz;
    unchangedReadCount = 0;
    throw new ExpectationError(
      `The time counter stayed at ${count} for ${MAX_UNCHANGED_READS} reads. ` +
        'Check that its clock runs in the simulation, or select another counter with the link option timeCounter.',
      { path: counter.path },
    );
  };
}
