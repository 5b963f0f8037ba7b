import t from 'tap';
import { checkHomingAgainstAbsoluteEncoder } from '../../../../devices/encoder/quadrature/absolute-check.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

const CALIBRATION = { countsPerMicroradian: 10, sign: -1, offsetMicroradians: 999 };
const PACKET_DELAY_MS = 5;

/** Position is `counts` at the first read of each attempt, and has moved by `travelCounts` when the packet arrives. */
async function runCheck({ readings, counts = 0, travelCounts = 0, home = {}, periodMs }) {
  const clock = new VirtualClock();
  const timeouts = [];
  let position = counts;
  const sampler = {
    periodMs,
    runWithTriggers: (operation) => operation(),
    async readNextPosition(timeoutMs) {
      timeouts.push(timeoutMs);
      await clock.sleep(PACKET_DELAY_MS);
      position += travelCounts;
      return readings.shift();
    },
  };
  const result = await checkHomingAgainstAbsoluteEncoder({
    counter: { node: () => ({ get: async () => position }), tree: { clock } },
    sampler,
    home: { absoluteAtZero: 100, uncertaintyCounts: 0, ...home },
    calibration: CALIBRATION,
    toleranceMicroradians: 1,
  });
  return { result, timeouts };
}

const AGREES = { outcome: 'agrees' };
const NO_READING = { absoluteAtZero: undefined };

for (const [title, options, expected] of [
  ['a difference equal to the tolerance', { readings: [101] }, AGREES],
  ['a larger difference, twice', { readings: [101.5, 98.5, 100] }, { outcome: 'differs', differenceMicroradians: 1.5 }],
  ['a larger difference, once', { readings: [101.5, 100] }, AGREES],
  ["a difference within the homing's uncertainty", { readings: [102], home: { uncertaintyCounts: 10 } }, AGREES],
  ['a difference within the travel', { readings: [102], travelCounts: 20 }, AGREES],
  ['a difference within 20 ppm of the distance', { readings: [100_102.9], counts: -1e6 }, AGREES],
  ['a timeout', { readings: [] }, { outcome: 'no packet' }],
  [
    'no stored reading, with travel equal to the tolerance',
    { readings: [50], counts: 100, travelCounts: 10, home: NO_READING },
    { outcome: 'first reading', absoluteAtZero: 60.5 },
  ],
  [
    'no stored reading, with more travel',
    { readings: [50], travelCounts: 11, home: NO_READING },
    { outcome: 'too fast' },
  ],
]) {
  t.test(`the outcome of ${title} is "${expected.outcome}"`, async (t) => {
    t.strictSame((await runCheck(options)).result, expected);
  });
}

for (const [periodMs, timeoutMs] of [
  [10, 500],
  [200, 600],
  [undefined, 3000],
]) {
  t.test(`with a period of ${periodMs} ms, the timeout is ${timeoutMs} ms`, async (t) => {
    t.strictSame((await runCheck({ readings: [100], periodMs })).timeouts, [timeoutMs]);
  });
}
