import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { SLOTS, attachDataArea } from '../../../../devices/feedback/network/data-area.ts';
import { createDataArea } from '../../../../devices/feedback/network/pulse-sender.ts';
import { PULSE_IDS } from '../../../../tree/base/pulse-time.ts';
import { createData, createPulse, createTestArea } from './test-area.ts';

const DEFAULT_TIMEOUT_MS = 6;

t.test('a complete pulse is sent immediately, and not again after a second announcement', async (t) => {
  const { area, clock, sent } = createTestArea(t, ['A']);
  area.announce(createPulse(3));
  area.putData('A', createData(3));
  area.announce(createPulse(3));
  await clock.advance(2 * DEFAULT_TIMEOUT_MS);
  t.strictSame(sent, [[3, 3]]);
  t.strictSame(area.counts, { pulses: 1, complete: 1, timedOut: 0, sent: 1, missing: 0 });
});

t.test('an incomplete pulse is sent at the timeout, which starts at the time of the pulse', async (t) => {
  const { area, clock, sent } = createTestArea(t, ['A', 'B']);
  area.setTimeout(5);
  area.putData('A', createData(3));
  area.announce(createPulse(3), 2);
  await clock.advance(2.9);
  t.strictSame(sent, []);
  await clock.advance(0.2);
  t.strictSame(sent, [[3, 3, undefined]]);
  t.strictSame(area.counts, { pulses: 1, complete: 0, timedOut: 1, sent: 1, missing: 1 });
});

t.test('on the wall clock, only an incomplete pulse has timedOut', async (t) => {
  const { promise, resolve } = Promise.withResolvers();
  const flags = [];
  const area = createDataArea(['A'], { send: ({ timedOut }) => flags.push(timedOut) === 2 && resolve() });
  t.teardown(() => area.close());
  area.putData('A', createData(3));
  const startMs = performance.now();
  area.announce(createPulse(6));
  await promise;
  t.strictSame(flags, [false, true]);
  t.ok(performance.now() - startMs >= DEFAULT_TIMEOUT_MS);
});

t.test('older pending pulses are sent first, and newer ones remain pending', async (t) => {
  const { area, sent } = createTestArea(t, ['A']);
  for (const pulseId of [3, 6, 9]) area.announce(createPulse(pulseId));
  area.putData('A', createData(6));
  t.strictSame(sent, [
    [3, undefined],
    [6, 6],
  ]);
});

t.test('an announcement sends a different pending pulse of its slot', async (t) => {
  const { area, sent } = createTestArea(t, ['A']);
  area.announce(createPulse(3));
  area.announce(createPulse(3));
  t.strictSame(sent, []);
  area.announce(createPulse(3 + SLOTS));
  t.strictSame(sent, [[3, undefined]]);
});

t.test('an announcement discards an unannounced pulse of its slot', async (t) => {
  const { area, sent } = createTestArea(t, ['A', 'B']);
  area.putData('A', createData(3));
  area.announce(createPulse(3 + SLOTS));
  t.strictSame([sent, area.late], [[], 1]);
});

t.test('pulse ids wrap', async (t) => {
  const { area, sent } = createTestArea(t, ['A']);
  area.putData('A', createData(PULSE_IDS - SLOTS, 1));
  area.putData('A', createData(0, 2));
  t.strictSame(sent.at(-1), [0, 0]);
});

t.test('a closed area sends nothing', async (t) => {
  const { area, clock, sent } = createTestArea(t, ['A']);
  area.announce(createPulse(3));
  area.close();
  area.putData('A', createData(6));
  await clock.advance(2 * DEFAULT_TIMEOUT_MS);
  t.strictSame(sent, []);
});

t.test('removing a device discards its pending value, and its index is not reused', async (t) => {
  const { area, sent } = createTestArea(t, ['A', 'B']);
  area.putData('B', createData(3));
  area.removeDevice('B');
  t.equal(area.addDevice('C'), 2);
  area.putData('A', createData(3));
  t.strictSame(sent, []);
  area.putData('C', createData(3));
  t.strictSame(sent, [[3, 3, undefined]]);
});

t.test("removing a device keeps the other devices' pending values", async (t) => {
  const { area, sent } = createTestArea(t, ['A', 'B', 'C']);
  area.putData('C', createData(3));
  area.putData('A', createData(3 + SLOTS));
  area.removeDevice('C');
  area.putData('B', createData(3 + SLOTS));
  t.equal(sent.length, 1);
});

t.test('a duplicate name, a full area and an invalid pulse id are rejected', async (t) => {
  const { area } = createTestArea(t, ['A'], { capacity: 1 });
  t.throws(() => area.addDevice('A'), /already has a device "A"/);
  t.throws(() => area.addDevice('B'), /capacity is 1 devices/);
  t.throws(() => area.announce(createPulse(PULSE_IDS)), /below 131040; received 131040/);
});

t.test('the timeout is above 0 and at most 1000 ms', async (t) => {
  const { area } = createTestArea(t, []);
  for (const timeoutMs of [0, 1001, NaN]) t.throws(() => area.setTimeout(timeoutMs), /timeout must be above 0/);
  t.doesNotThrow(() => area.setTimeout(1000));
});

t.test('capacity, element count and size are limited', async (t) => {
  const invalidOptions = [
    { capacity: 0 },
    { capacity: 1.5 },
    { capacity: 65_537 },
    { elements: 359 },
    { capacity: 65_536, elements: 358 },
  ];
  for (const options of invalidOptions) t.throws(() => createDataArea([], options), /capacity must be 1 to 65536/);
  t.hasStrict(createDataArea([], { capacity: 1, elements: 358 }), { capacity: 1, elements: 358 });
});

t.test('a value for a sent pulse is late, also after a second announcement', async (t) => {
  const { area, sent } = createTestArea(t, ['A', 'B']);
  area.announce(createPulse(3));
  area.putData(['A', 'B'], [createData(6), createData(6)]);
  area.announce(createPulse(3));
  area.putData(['A', 'B'], [createData(3), createData(3)]);
  t.strictSame([sent.length, area.late], [2, 2]);
});

t.test('a second announcement does not start another timeout', async (t) => {
  const { area, clock, sent } = createTestArea(t, ['A']);
  area.announce(createPulse(3));
  area.announce(createPulse(3), DEFAULT_TIMEOUT_MS);
  await clock.advance(DEFAULT_TIMEOUT_MS / 2);
  t.strictSame(sent, []);
});

t.test("a worker's completion of a pulse is ignored if a device was added before its notification", async (t) => {
  const { area, sent } = createTestArea(t, ['A']);
  const attached = attachDataArea(area.share());
  attached.putData('A', createData(3));
  area.addDevice('B');
  attached.putData(['A', 1], [createData(6), createData(6)]);
  while (sent.length === 0) await setImmediate();
  t.strictSame(sent, [[6, 6]]);
});
