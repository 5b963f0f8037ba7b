import t from 'tap';
import { SlowMarkerCounter } from '../../../../devices/encoder/absolute/slow-marker-counter.ts';

const RECEIVER_GROUP = 0;
const SLOW_GROUP = 1;
const createCounts = (slowInputs, receiverInhibited = 5, slowInhibited = 5) => [
  { inputs: 0, inhibitedInputs: receiverInhibited },
  { inputs: slowInputs, inhibitedInputs: slowInhibited },
];

for (const [title, samples, isObserved, expectedCount] of [
  ['receiver dead time after the first trigger', [createCounts(10), createCounts(11), createCounts(17, 9)], true, 7],
  ['receiver dead time before the first trigger', [createCounts(10), createCounts(11, 6), createCounts(17)], true],
  ['slow-group dead time', [createCounts(10), createCounts(11), createCounts(17, 5, 6)], true],
  ['no observed trigger', [createCounts(10), createCounts(11), createCounts(17)], false],
  ['no initial counts', [undefined, createCounts(11), createCounts(17)], true],
  ['no final counts', [createCounts(10), createCounts(11), undefined], true],
]) {
  t.test(`with ${title}, the marker count is ${expectedCount}`, async (t) => {
    const counter = new SlowMarkerCounter({ sampleGroups: async () => samples.shift() }, SLOW_GROUP, RECEIVER_GROUP);
    await counter.startCounting();
    await counter.verifyFirstTrigger(isObserved);
    t.equal(await counter.readMarkerCount(), expectedCount);
  });
}
