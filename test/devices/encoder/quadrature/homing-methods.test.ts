import t from 'tap';
import { getAxis } from '../../../../devices/blocks/quadrature-counter/axis.ts';
import { Homing } from '../../../../devices/encoder/quadrature/homing.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

/**
 * Homes a mock axis, and returns the report. The axis is at `positions[N]` after N polls of `values`, which Z and the
 * reference node return. After PositionReset it is at `positionAfterReset`.
 */
function homeAxis(method, { positions = [0], values = [], positionAfterReset = 0, ...options } = {}) {
  const { status = { calibration: { offsetMicroradians: 0 } }, offsetMicroradians = 0, absolute } = options;
  let pollCount = 0;
  let isReset = false;
  const polledNode = { path: 'Ref', get: async () => values[pollCount++] ?? values.at(-1) };
  const nodes = {
    Z: method === 'index' ? polledNode : undefined,
    Elatch: { get: async () => false },
    Position: { get: async () => (isReset ? positionAfterReset : positions[pollCount]) },
    PositionReset: { exec: async () => (isReset = true) },
  };
  const counter = { tree: { clock: { isSimulated: true } }, node: (name) => nodes[name] };
  Object.assign(getAxis(counter), {
    readStatus: async () => status,
    runHoming: (runMethod) => runMethod(),
    readCalibration: async () => ({ offsetMicroradians }),
  });
  const control = {
    root: { node: (path) => ({ Encoder: { node: () => counter }, Ref: polledNode })[path] },
    absolute,
    ownership: { acquire() {} },
    runExclusive: (operation) => operation(),
  };
  const settings = { Reference: method === 'reference' ? 'Ref' : '', Place: 5, TimeoutMs: 10, PollMs: 1 };
  const context = { clock: new VirtualClock(), get: async (name) => settings[name] };
  return new Homing({ control }, 'Encoder').home(context, method);
}

const POSITIONS = [0, 10, 30, 70, 150];

for (const [title, method, values, uncertaintyCounts] of [
  ['the last poll without Z', 'index', [0, 0, 0, 1], 120],
  ['the last change of a rising reference', 'reference', [1, 2, 2, 6], 140],
  ['the last change of a falling reference', 'reference', [9, 8, 7, 5], 120],
  ['the first poll of a reference that equals Place', 'reference', [5], 10],
]) {
  t.test(`the uncertainty is the travel since ${title}, plus the travel during the reset`, async (t) => {
    const report = await homeAxis(method, { positions: POSITIONS, values, positionAfterReset: -3 });
    t.equal(report, `Homed (${method}), to within ${uncertaintyCounts + 3} counts.`);
  });
}

for (const [method, message] of [
  ['index', /^Not homed in 10 ms: Z was not detected/],
  ['reference', /^Not homed in 10 ms: Ref did not reach 5\. The last value was 0\./],
]) {
  t.test(`${method}: the timeout names the polled signal`, (t) =>
    t.rejects(homeAxis(method, { values: [0] }), { message }),
  );
}

for (const [before, positionAfterReset] of [
  [0, 1000],
  [-2002, 1001],
]) {
  t.test(`a reset from ${before} to ${positionAfterReset} counts is accepted`, async (t) => {
    const report = await homeAxis('now', { positions: [before], positionAfterReset });
    t.equal(report, `Homed (now), to within ${positionAfterReset} counts.`);
  });
}

t.test('a reset that leaves more than 1000 counts and more than half of the count fails', (t) =>
  t.rejects(homeAxis('now', { positions: [2001], positionAfterReset: 1001 }), /still 1001 counts from 0/),
);

t.test('now: does not trigger the absolute encoder', async (t) => {
  const absolute = { createSampler: () => ({ runWithTriggers: () => t.fail('Triggers were enabled.') }) };
  t.equal(await homeAxis('now', { absolute }), 'Homed (now), to within 0 counts.');
});

t.test('the report includes a changed offset', async (t) => {
  t.equal(
    await homeAxis('auto', { offsetMicroradians: 2 }),
    'Homed (now), to within 0 counts. AngleOffset is 2.000 urad.',
  );
});

t.test('the report states that an unreadable calibration was replaced', async (t) => {
  t.match(await homeAxis('now', { status: {} }), /counts\. The stored state was unreadable/);
});
