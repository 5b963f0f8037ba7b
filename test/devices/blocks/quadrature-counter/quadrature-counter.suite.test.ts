import t from 'tap';
import { createCounterSuite } from '../../../../devices/blocks/quadrature-counter/quadrature-counter.suite.ts';
import { Checks } from '../../../../devices/regression/checks.ts';
import { Scale } from '../../../../devices/regression/scale.ts';
import { loadStimulus } from '../../../../devices/regression/stimulus.ts';
import { Skipped } from '../../../../devices/regression/test.ts';
import { openAxisRig } from '../../encoder/quadrature/axis-rig.ts';

async function createSuite(t, stimulusOverrides = {}) {
  const rig = await openAxisRig(t);
  const stimulus = { ...(await loadStimulus(rig.root, 'sim', false)), ...stimulusOverrides };
  const tests = createCounterSuite(rig.root.Encoder, { stimulus, scale: new Scale(1) });
  const runTest = (title: string) => tests.find(({ name }) => name.includes(title)).run(new Checks(rig));
  return { ...rig, tests, runTest };
}

t.test('the pin tests pass, and do not require a homing afterward', async (t) => {
  const { root, tests, homing } = await createSuite(t);
  const pinTests = tests.filter(({ needs }) => needs?.includes('pins'));
  t.strictSame(
    pinTests.map(({ losesHome }) => losesHome),
    [true, true, true, false, false, false, false, false, false],
  );
  for (const test of pinTests) await t.resolves(test.run(new Checks({ root })), test.name);
  t.equal(await homing.Required.get(), false);
});

t.test('the test of LatchClear is skipped if the pulse sets no latch', async (t) => {
  const { runTest } = await createSuite(t, { hold() {} });
  t.type(await runTest('LatchClear clears the P latch').catch((error) => error), Skipped);
});

for (const counts of [0, -40, -80]) {
  t.test(`the test of PositionReset passes from a position of ${counts}`, async (t) => {
    const { axis, counter, runTest } = await createSuite(t);
    await counter.PositionReset.exec();
    await axis.Step.set(counts);
    await t.resolves(runTest('PositionReset zeroes'));
  });
}

t.test('the test of PositionReset fails if the count is 0 before the reset', async (t) => {
  const { counter, runTest } = await createSuite(t, { step() {} });
  await counter.PositionReset.exec();
  await t.rejects(runTest('PositionReset zeroes'), /expected a non-zero count/);
});
