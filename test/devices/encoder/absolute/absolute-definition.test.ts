import t from 'tap';
import { defineAbsoluteEncoder } from '../../../../devices/encoder/absolute/absolute-definition.ts';
import { parseRate } from '../../../../devices/timing/rates.ts';

function checkPlan(slowRate, fastRate, interpolation = { order: 1, points: 2 }) {
  const groups = [fastRate, slowRate].map((name, group) => {
    const rate = parseRate(name, 'slowest-first');
    return { group, rate, spacing: /^\d/.test(name) ? rate.spacing : undefined };
  });
  defineAbsoluteEncoder({ group: 1 }).checkPlan({ groups }, { name: 'Tdet', groupPlan: groups[0] }, { interpolation });
}

for (const [slowRate, fastRate] of [
  ['100Hz', '1kHz'],
  ['code272', '1kHz'],
  ['AC10Hz', 'code272'],
  ['10Hz', 'AC60Hz'],
]) {
  t.test(`${slowRate} with events at ${fastRate} is accepted`, async (t) =>
    t.doesNotThrow(() => checkPlan(slowRate, fastRate)),
  );
}

for (const [slowRate, fastRate, message] of [
  ['100Hz', '10Hz', /groups swapped/],
  ['AC10Hz', '1kHz', /groups swapped/],
  ['AC60Hz', 'AC10Hz', /groups swapped/],
  ['1kHz', '929kHz', /cannot follow group 1 at 1kHz/],
]) {
  t.test(`${slowRate} with events at ${fastRate} is rejected`, async (t) =>
    t.throws(() => checkPlan(slowRate, fastRate), { message }),
  );
}

t.test('a fit requires more points than its order', async (t) => {
  t.throws(() => checkPlan('100Hz', '1kHz', { order: 2, points: 2 }), /requires at least 3 points; received 2/);
});
