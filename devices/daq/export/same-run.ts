// Checks that streams belong to one run. Every stream of a run has the same transitions, with the same timestamps.
import { formatTimestamp } from '../recorder/run-order.ts';
import { createDifferentRunsError } from './find-streams.ts';
import { type StreamCursor, type Transition, findBlockValues } from './stream-cursor.ts';

const formatTime = (transition: Transition | undefined): string =>
  transition ? formatTimestamp(transition.seconds, transition.nanoseconds) : 'none';

function assertEqualProperty(
  cursors: readonly StreamCursor[],
  label: string,
  getValue: (cursor: StreamCursor) => string,
): void {
  const [first] = cursors;
  const other = cursors.find((cursor) => getValue(cursor) !== getValue(first));
  if (other)
    throw createDifferentRunsError(
      first.chunks[0],
      other.chunks[0],
      `${label} differs (${getValue(first)} and ${getValue(other)})`,
    );
}

export function getRunInfo({ beginRun }: StreamCursor): { experiment: string; run: number } {
  const { expt, runnum } = findBlockValues(beginRun, 'runinfo') ?? {};
  return { experiment: typeof expt === 'string' ? expt : '', run: Number(runnum) };
}

/** The node id in a stream's names ids, which is its stream number. */
export const getStreamNumber = ({ declarations }: StreamCursor): number => (declarations.at(0)?.namesId ?? 0) >> 8;

/** Compares the transitions before the first event. `cursors` must be sorted by stream number. */
export function assertSameRunStart(cursors: readonly StreamCursor[]): void {
  assertEqualProperty(cursors, 'the run', (cursor) => Object.values(getRunInfo(cursor)).join(' run '));
  assertEqualProperty(cursors, 'the timestamp of BeginRun', ({ beginRun }) => formatTime(beginRun));
  for (const [index, cursor] of cursors.slice(1).entries()) {
    const stream = getStreamNumber(cursor);
    if (stream === getStreamNumber(cursors[index]))
      throw createDifferentRunsError(cursors[index].chunks[0], cursor.chunks[0], `both are stream ${stream}`);
  }
}

/** Compares the remaining transitions. Every cursor must have reached the end of its stream. */
export function assertSameRunEnd(cursors: readonly StreamCursor[]): void {
  assertEqualProperty(cursors, 'the number of steps', ({ steps }) => String(steps.length));
  for (const index of cursors[0].steps.keys())
    assertEqualProperty(cursors, `the timestamp of step ${index + 1}`, ({ steps }) => formatTime(steps[index]));
  assertEqualProperty(cursors, 'the timestamp of EndRun', ({ endRun }) => formatTime(endRun));
}
