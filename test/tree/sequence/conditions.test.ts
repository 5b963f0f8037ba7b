import t from 'tap';
import { command, local, variable } from '../../../tree/model/software.ts';
import type { Measurement } from '../../../tree/sequence/action.ts';
import { type ConditionSpec, createExpectStep, createWaitStep } from '../../../tree/sequence/conditions.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';

const root = await createSoftwareTree(t, {
  Level: local('', 5, { units: 'V' }),
  Label: local('', 'idle'),
  Flag: local('', false),
  Mode: local('', 'Off', { enum: { 0: 'Off' } }),
  Pair: local('', [0, 0], { length: 2 }),
  Start: command('', () => {}),
  Position: variable('', { type: 'float', units: 'mm', get: ({ clock }) => -clock.nowMs() }),
  Ticks: variable('', { type: 'uint', counter: 'wraps', get: ({ clock }) => clock.nowMs() }),
});

async function runCondition(path: string, spec: ConditionSpec, createStep = createExpectStep): Promise<Measurement[]> {
  const measurements: Measurement[] = [];
  const measure = (measurement: Measurement): void => void measurements.push(measurement);
  await createStep(root.node(path), spec).run({ clock: root.tree.clock, signal: undefined, report() {}, measure });
  return measurements;
}

t.test('limits are inclusive, and are recorded with the value', async (t) => {
  t.strictSame(await runCondition('Level', { min: '5', max: '5' }), [
    { name: 'Level', value: 5, units: 'V', min: 5, max: 5 },
  ]);
});

t.test('the rate of a counter is measured in hertz', async (t) => {
  t.hasStrict(await runCondition('Ticks', { rate: { min: '1000' }, over: '20ms' }), [{ value: 1000, units: 'Hz' }]);
});

t.test('changes compares two reads', async (t) => {
  await t.resolves(runCondition('Ticks', { changes: true }));
  await t.resolves(runCondition('Level', { changes: false }));
  await t.rejects(runCondition('Ticks', { changes: false }), { kind: 'expectation' });
});

t.test('an unsatisfied condition is an ExpectationError', async (t) => {
  for (const spec of [{ min: '5.1' }, { max: '4.9' }, { equals: '4' }, { changes: true }, { rate: { min: '1' } }])
    await t.rejects(runCondition('Level', spec), { kind: 'expectation' }, JSON.stringify(spec));
});

t.test('a contradictory or incomplete condition is rejected before it runs', async (t) => {
  const specs = [
    {},
    { min: '2', max: '1' },
    { min: '1', equals: '1' },
    { min: '1', over: '1s' },
    { changes: true, max: '1' },
    { changes: true, rate: { min: '1' } },
    { changes: true, over: '0s' },
  ];
  for (const spec of specs)
    t.throws(() => createExpectStep(root.node('Level'), spec), { kind: 'input' }, JSON.stringify(spec));
  t.throws(() => createExpectStep(root.node('Label'), { min: '1' }), { kind: 'input' });
  t.throws(() => createWaitStep(root.node('Level'), { min: '1' }), { message: /timeout/ });
});

t.test('wait polls until the condition is satisfied or the timeout expires', async (t) => {
  const startMs = root.tree.clock.nowMs();
  await runCondition('Ticks', { min: String(startMs + 30), timeout: '1s' }, createWaitStep);
  t.equal(root.tree.clock.nowMs() - startMs, 30);
  await t.rejects(runCondition('Level', { equals: '6', timeout: '25ms' }, createWaitStep), { kind: 'expectation' });
  t.equal(root.tree.clock.nowMs() - startMs, 55);
});

t.test('the rate of another value is signed, and in its units per second', async (t) => {
  t.strictSame(await runCondition('Position', { name: 'Speed', rate: { max: '0' } }), [
    { name: 'Speed', value: -1000, units: 'mm/s', min: undefined, max: 0 },
  ]);
});

t.test('a rate condition accepts a constant value', async (t) => {
  t.hasStrict(await runCondition('Level', { rate: { min: '0', max: '0' } }), [{ value: 0 }]);
});

t.test('a range requires a numeric scalar', async (t) => {
  for (const path of ['Label', 'Flag', 'Mode', 'Pair'])
    t.throws(() => createExpectStep(root.node(path), { min: '0' }), /is not numeric/, path);
});

t.test('a condition requires a readable node', async (t) => {
  t.throws(() => createExpectStep(root.node('Start'), { changes: true }), { kind: 'input' });
});

t.test('an unavailable node is rejected, and a FIFO cannot be polled', async (t) => {
  const createNode = (info) => Object.create(root.node('Level'), { info: { value: { ...root.Level.info, ...info } } });
  const spec = { min: '0', timeout: '1s' };
  t.throws(() => createWaitStep(createNode({ unavailable: 'No stream.' }), spec), /No stream/);
  t.throws(() => createWaitStep(createNode({ readChanges: true }), spec), { kind: 'input' });
});

for (const [spec, title] of [
  [{ equals: '5' }, 'be 5.0'],
  [{ min: '1', max: '9' }, 'be from 1 to 9'],
  [{ max: '9' }, 'be at most 9'],
  [{ changes: true }, 'change'],
  [{ changes: false }, 'remain constant'],
  [{ rate: { min: '1' } }, 'change by at least 1 per second'],
] as const) {
  t.test(`the title of ${JSON.stringify(spec)} describes the condition`, async (t) => {
    t.equal(createExpectStep(root.node('Level'), spec).title, `expect Level to ${title}`);
  });
}

t.test('a failed changes condition reports the values', async (t) => {
  await t.rejects(runCondition('Label', { changes: true }), /remained at idle/);
  await t.rejects(runCondition('Ticks', { changes: false }), /changed from .* to /);
});

t.test('the rate of a counter continues across a wrap', async (t) => {
  const counts = [250, 4];
  const { Count: node, tree } = await createSoftwareTree(t, {
    Count: variable('', { type: 'uint', bits: 8, counter: 'wraps', get: () => counts.shift() }),
  });
  const values: number[] = [];
  const measure = ({ value }: Measurement): void => void values.push(value);
  await createExpectStep(node, { rate: { min: '0' }, over: '1s' }).run({ clock: tree.clock, report() {}, measure });
  t.strictSame(values, [10]);
});
