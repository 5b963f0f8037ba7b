// The damage that a repair adds to the events after a stream's last Enable, whose Disable never came.
import { DAMAGE } from '../../../tree/protocol/xtc2/format.ts';
import type { PendingDamage } from '../readout/events.ts';
import { NO_PENDING_DAMAGE, readJournal } from '../recorder/damage-journal.ts';
import type { StreamScan } from './stream-scan.ts';

export interface PendingMarks {
  /** Damage bits, and the spans of events since Enable that receive them. */
  readonly marks: readonly Pick<PendingDamage, 'spans' | 'damage'>[];
  readonly unverifiedCount: number;
  /** Number of events that a check had rejected before the run was interrupted. */
  readonly rejectedCount: number;
}

const declaresType = ({ names }: StreamScan, type: string): boolean => names.some(({ detType }) => detType === type);

/**
 * Returns true for the stream of an absolute encoder, and for the stream of an axis that is compared with it. It applies
 * to a stream without a journal, which is either lost or predates journals. An empty stream may be the absolute encoder's.
 */
const hasDeferredChecks = (scan: StreamScan, scans: readonly StreamScan[]): boolean =>
  declaresType(scan, 'encoder') ||
  (declaresType(scan, 'axisinfo') && scans.some((other) => declaresType(other, 'encoder') || !other.lastService));

export async function planMarks(scan: StreamScan, scans: readonly StreamScan[]): Promise<PendingMarks> {
  const { openEnable, files } = scan;
  if (!openEnable) return { marks: [], unverifiedCount: scan.unverifiedCount, rejectedCount: 0 };
  const eventCount = scan.eventCount - openEnable.eventCount;
  const recorded = files.journal ? await readJournal(files.journal, openEnable.stamp) : undefined;
  const { firstUnverifiedIndex = Infinity, ...rejected }: PendingDamage = recorded ?? {
    ...NO_PENDING_DAMAGE,
    firstUnverifiedIndex: hasDeferredChecks(scan, scans) ? 0 : undefined,
  };
  const firstMarkedIndex = Math.min(firstUnverifiedIndex, scan.isLastEventSuspect ? eventCount - 1 : Infinity);
  const marks = [
    rejected,
    { damage: DAMAGE.Unverified, spans: [{ firstIndex: firstMarkedIndex, count: Infinity }] },
  ].map(({ damage, spans }) => ({
    damage,
    // The journal is written ahead of the events.
    spans: spans
      .map(({ firstIndex, count }) => ({ firstIndex, count: Math.min(count, eventCount - firstIndex) }))
      .filter(({ count }) => count > 0),
  }));
  const [rejectedCount, unverifiedCount] = marks.map(({ spans }) => spans.reduce((sum, { count }) => sum + count, 0));
  return { marks, unverifiedCount, rejectedCount };
}
