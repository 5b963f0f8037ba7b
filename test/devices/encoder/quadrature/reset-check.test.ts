import t from 'tap';
import { ResetCheck } from '../../../../devices/encoder/quadrature/reset-check.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { createEventBatch } from './event-batch.ts';

/** Enough readings or steps to trim the history once. */
const TRIM_COUNT = 2 ** 16 + 1;
const READING_TIMES = [100, 200, 300, 400, 500];
/** Positions by pulse id. */
const RESET = { 240: 1000, 250: 0 };

/** A count is 1 urad. `readings` overrides the readings of a stationary axis, by time. */
function createCheck({ positions = RESET, readings = {}, times = READING_TIMES, toleranceMicroradians = 1 } = {}) {
  const messages = [];
  const check = new ResetCheck(1, toleranceMicroradians, (message) => messages.push(message));
  const addReading = (time, { value = 0, error = 0, followsGap = false } = {}) =>
    check.addSample({ time, followsGap, packet: { value, error, scaleDenominator: 0 } });
  for (const time of times) addReading(time, readings[time]);
  const rows = Object.entries(positions).map(([pulseId, position]) => ({ pulseId: Number(pulseId), position }));
  if (rows.length > 0) check.addEvents(createEventBatch(rows));
  const markDisable = () => {
    const disable = {};
    check.markDisable(disable);
    return disable;
  };
  return { check, messages, addReading, markDisable };
}

const GAP = { followsGap: true };

for (const [title, options, isReset] of [
  ['a step of 33 counts', { positions: { 240: 33, 250: 0 } }, true],
  ['a step of 32 counts', { positions: { 240: 32, 250: 0 } }, false],
  ['a step equal to the tolerance', { toleranceMicroradians: 1000 }, false],
  ['a step of more than twice the remaining count', { positions: { 240: 301, 250: 100 } }, true],
  ['a step of twice the remaining count', { positions: { 240: 300, 250: 100 } }, false],
  ['a step above the tolerance plus twice the travel', { readings: { 300: { value: 483 } } }, true],
  ['a step equal to the tolerance plus twice the travel', { readings: { 300: { value: 484 } } }, false],
  ['a step with travel in the next interval', { readings: { 400: { value: 1000 } } }, false],
  ['a step with travel after a later gap', { readings: { 400: { value: 1000, ...GAP } } }, true],
  ['a step with travel in other intervals', { readings: { 100: { value: 1000 }, 500: { value: 1000 } } }, true],
  ['a step with an error in a reading', { readings: { 200: { error: 1 } } }, false],
  ['a step across a gap and a reading', { positions: { 190: 1000, 250: 0 }, readings: { 200: GAP } }, false],
  ['a step across a reading and a gap', { positions: { 190: 1000, 250: 0 }, readings: { 300: GAP } }, false],
  ['a step between two readings at its pulses', { times: [240, 250] }, true],
  ['a step before the first reading', { times: [241, 300] }, false],
  ['a step after the last reading', { times: [200, 249] }, false],
  ['a step with a neighbor of half its size', { positions: { 230: 500, ...RESET } }, true],
  ['a step with a larger neighbor', { positions: { 230: 499, ...RESET } }, false],
  ['a step with a comparable step before the readings', { positions: { 190: 3000, 200: 1000, ...RESET } }, true],
  ['a step with a comparable step after the readings', { positions: { ...RESET, 400: 0, 410: 1000 } }, true],
]) {
  t.test(`${title} is ${isReset ? 'a' : 'no'} reset`, async (t) => {
    t.equal(createCheck(options).markDisable().damage, isReset ? DAMAGE.UserDefined : undefined);
  });
}

t.test('the span extends from the reset to the last event, and is reported at one Disable only', async (t) => {
  const { check, messages, markDisable } = createCheck({ positions: { 230: 1000, 240: 1000 } });
  const damage = DAMAGE.MissingData;
  check.addEvents(createEventBatch([{ pulseId: 245, damage }, { pulseId: 250 }, { pulseId: 260, damage }]));
  t.strictSame(markDisable().damagedSpans, [
    { firstIndex: 3, count: 2, undamagedCount: 1, firstPulseId: 250, lastPulseId: 260 },
  ]);
  t.strictSame([markDisable(), messages.length], [{}, 1]);
  t.match(messages[0], /from 1000 to 0 counts while the absolute encoder moved by 0.000 urad.* from pulse 250 on/);
});

for (const [validTime, isReset] of [
  [300, true],
  [299, false],
]) {
  t.test(`after a retraction to time ${validTime}, there is ${isReset ? 'a' : 'no'} reset`, async (t) => {
    const { check, markDisable } = createCheck();
    check.retractSamples(validTime);
    t.equal('damage' in markDisable(), isReset);
  });
}

for (const [validTime, isReset] of [
  [400, true],
  [399, false],
]) {
  t.test(
    `a reset before the trimmed history is ${isReset ? 'kept' : 'removed'} by a retraction to ${validTime}`,
    async (t) => {
      const { check, addReading, markDisable } = createCheck();
      for (let index = 0; index < TRIM_COUNT; index++) addReading(600 + index);
      check.retractSamples(validTime);
      t.equal('damage' in markDisable(), isReset);
    },
  );
}
