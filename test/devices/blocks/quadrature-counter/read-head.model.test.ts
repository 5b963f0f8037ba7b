import t from 'tap';
import { MAX_HEAD_MICRORADIANS_PER_SECOND } from '../../../../devices/blocks/quadrature-counter/calibration.ts';
import { Pin, ReadHead } from '../../../../devices/blocks/quadrature-counter/read-head.model.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

const START_COUNTS = 12_000_000;

function createHead(settings = {}) {
  const clock = new VirtualClock('manual');
  const head = Object.assign(new ReadHead(clock), { limit: 400, index: 40, indexWidth: 8 }, settings);
  const listTravels = (...timesMs) => timesMs.map((timeMs) => head.getCounts(1e6 * timeMs) - START_COUNTS);
  /** E is active low. */
  const formatActivePins = (counts) =>
    Object.keys(Pin)
      .filter((name) => (head.getPins(counts) ^ Pin.E) & Pin[name])
      .join('');
  return { clock, head, listTravels, formatActivePins };
}

for (const [settings, pinsByCount] of [
  [
    {},
    {
      0: '',
      1: 'B',
      2: 'AB',
      3: 'A',
      39: 'A',
      40: 'Z',
      47: 'AZ',
      48: '',
      399: 'A',
      400: 'P',
      '-399': 'B',
      '-400': 'Q',
    },
  ],
  [{ swapsAAndB: true }, { 1: 'A', 3: 'B' }],
  [{ swapsLimits: true }, { 400: 'Q', '-400': 'P' }],
  [{ forcedPins: Pin.P | Pin.X }, { 0: 'XP' }],
  [{ forcedPins: Pin.Q, swapsLimits: true }, { 0: 'P' }],
  [{ holdsAlarm: true }, { 0: 'E' }],
]) {
  t.test(`the pins of a head with ${JSON.stringify(settings)} follow the count`, async (t) => {
    const { formatActivePins } = createHead(settings);
    t.strictSame(Object.keys(pinsByCount).map(Number).map(formatActivePins), Object.values(pinsByCount));
  });
}

t.test('a move has a constant speed, and ends at its target', async (t) => {
  const { head, listTravels } = createHead();
  head.moveTo(START_COUNTS - 150, 10);
  t.strictSame(listTravels(0, 50, 100, 200), [0, -75, -150, -150]);
});

t.test('a scan reverses in 200 ms at each end', async (t) => {
  const { head, listTravels } = createHead();
  head.startScan(1, 10);
  t.strictSame(listTravels(100, 200, 300, 400, 500, 600), [150, 225, 150, 0, -75, 0]);
});

t.test('stop holds the current position', async (t) => {
  const { clock, head, listTravels } = createHead();
  head.startScan(1, 10);
  await clock.advance(50);
  head.stop();
  t.strictSame(listTravels(1000), [75]);
});

const OVERSPEED = MAX_HEAD_MICRORADIANS_PER_SECOND + 1;

for (const [title, startMotion, expectedPins] of [
  ['a move at the maximum speed', (head) => head.moveTo(0, MAX_HEAD_MICRORADIANS_PER_SECOND), ['', '']],
  ['a faster move', (head) => head.moveTo(0, OVERSPEED), ['E', '']],
  ['a faster move of length 0', (head) => head.moveTo(START_COUNTS, OVERSPEED), ['', '']],
  ['a faster scan', (head) => head.startScan(1, OVERSPEED), ['E', 'E']],
]) {
  t.test(`the alarm during and 1 s after the start of ${title}`, async (t) => {
    const { clock, head, formatActivePins } = createHead();
    startMotion(head);
    const initialPins = formatActivePins(0);
    await clock.advance(1000);
    t.strictSame([initialPins, formatActivePins(0)], expectedPins);
  });
}

t.test('the end of a replaced overspeed move does not stop the new motion', async (t) => {
  const { clock, head } = createHead();
  head.moveTo(0, OVERSPEED);
  await clock.advance(1);
  head.moveTo(START_COUNTS, 100);
  await clock.advance(10_000);
  t.equal(head.currentCounts, START_COUNTS);
});
