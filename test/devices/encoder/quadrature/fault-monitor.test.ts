import t from 'tap';
import { EncoderFaultMonitor } from '../../../../devices/encoder/quadrature/fault-monitor.ts';
import { BUCKETS_PER_SECOND } from '../../../../devices/timing/buckets.ts';
import { SampleLatch } from '../../../../devices/timing/event-header.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { createEventBatch } from './event-batch.ts';

function createMonitor() {
  const faults = [];
  const messages = [];
  const monitor = new EncoderFaultMonitor(BUCKETS_PER_SECOND, (fault, message) => {
    faults.push(fault);
    messages.push(message);
  });
  /** The pulse id is the row index. Returns the damage column. */
  const markRows = (...rows) => {
    const batch = createEventBatch(rows.map((row, pulseId) => ({ pulseId, ...row })));
    monitor.markDamage(batch);
    return [...batch.damage.subarray(0, batch.count)];
  };
  return { monitor, faults, messages, markRows };
}

for (const [fault, row, damage] of [
  ['alarm', { latches: SampleLatch.E }, DAMAGE.UserDefined],
  ['errors', { errors: 1 }, DAMAGE.UserDefined],
  ['missedTriggers', { missedTriggers: 1 }, DAMAGE.OutOfSynch],
  ['limitP', { latches: SampleLatch.P }, 0],
  ['limitQ', { latches: SampleLatch.Q }, 0],
  ['jump', { position: 1000 }, DAMAGE.UserDefined],
]) {
  t.test(`${fault} is reported once, and sets the damage ${damage} to the end of the run`, async (t) => {
    const { faults, messages, markRows } = createMonitor();
    t.strictSame(markRows({}, row, {}, row), [0, damage, damage, damage]);
    t.strictSame([markRows({}), faults], [[damage], [fault]]);
    t.match(messages[0], /from pulse 1 on\.$/);
  });
}

t.test('a jump after an alarm is not reported', async (t) => {
  const { faults, markRows } = createMonitor();
  markRows({}, { latches: SampleLatch.E, position: 1000 });
  t.strictSame(faults, ['alarm']);
});

t.test('the message of a jump has its positions and kind', async (t) => {
  const { messages, markRows } = createMonitor();
  markRows({ position: 5 }, { position: 2000, pulseId: 910 });
  t.match(messages[0], /from 5 to 2000 counts in 0.980 ms, which is faster than the axis's maximum speed/);
});

t.test('markReset adds to the damage of later events', async (t) => {
  const { monitor, messages, markRows } = createMonitor();
  monitor.markReset('Reset.');
  t.strictSame(markRows({ damage: DAMAGE.MissingData }), [DAMAGE.MissingData | DAMAGE.UserDefined]);
  t.strictSame(messages, ['Reset.']);
});

t.test('a step to 0 within the maximum speed is reported as a discontinuity', async (t) => {
  const { messages, markRows } = createMonitor();
  markRows(...Array.from({ length: 16 }, () => ({ position: 100 })), { pulseId: 910 });
  t.match(messages[0], /from 100 to 0 counts .* a discontinuity in its motion/);
});
