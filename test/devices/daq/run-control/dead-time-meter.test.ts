import t from 'tap';
import { DeadTimeMeter, computeDeadTime } from '../../../../devices/daq/run-control/dead-time.ts';
import { NoReplyError } from '../../../../tree/base/errors.ts';

const createCounts = (inputs, inhibitedInputs) => ({
  enabledBuckets: 100,
  inhibitedBuckets: 10,
  inputs,
  inhibitedInputs,
});

t.test('dead time is a fraction of the inputs, or of the buckets if there were no inputs', async (t) => {
  const counts = [createCounts(4, 1), createCounts(0, 0), { ...createCounts(0, 0), enabledBuckets: 0 }, undefined];
  t.strictSame(counts.map(computeDeadTime), [0.25, 0.1, undefined, undefined]);
});

t.test('the meter reports the latest counts while it is counting, and one final sample afterward', async (t) => {
  const meter = new DeadTimeMeter();
  let sampleCount = 0;
  await meter.open(async () => ({
    latest: createCounts(4, 1),
    sample: async () => createCounts(4, ++sampleCount + 1),
    async close() {},
  }));
  meter.resume();
  t.equal(meter.deadTime, 0.25);
  await meter.pause();
  await meter.close();
  t.equal(meter.deadTime, 0.5);
});

t.test('counters that cannot be opened make the dead time unknown', async (t) => {
  const meter = new DeadTimeMeter();
  await meter.open(() => Promise.reject(new NoReplyError('injected')));
  meter.resume();
  t.strictSame([meter.deadTime, await meter.sampleGroups()], [undefined, undefined]);
});
