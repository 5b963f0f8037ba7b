import t from 'tap';
import { getMotorName, getScanPositions, moveMotor } from '../../../../devices/daq/run-control/scan.ts';
import { local } from '../../../../tree/model/index.ts';
import { createSoftwareTree } from '../../../support/software-tree.ts';
import { openRig } from '../runs.ts';

const SCAN = { steps: 3, from: 0, to: 5 };

for (const [type, expected] of Object.entries({ float: [0, 2.5, 5], int: [0, 3, 5], uint: [0, 3, 5] })) {
  t.test(`the positions of a ${type} motor are ${expected.join(', ')}`, async (t) => {
    const root = await createSoftwareTree(t, { Motor: local('', 0, { type, max: 5 }) });
    t.strictSame(getScanPositions(SCAN, root.node('Motor')), expected);
    t.throws(() => getScanPositions({ ...SCAN, to: 6 }, root.node('Motor')), /Motor/);
  });
}

t.test('a single step is at the start position', async (t) => {
  t.strictSame(getScanPositions({ steps: 1, from: 2, to: 5 }, undefined), [2]);
});

t.test("a motor's field name has only word characters", async (t) => {
  t.equal(getMotorName({ name: 'Gain[2]' }), 'Gain_2_');
});

t.test('during a run, a scan may write a claimed register, but not the polarity of the axis', async (t) => {
  const { root, control } = await openRig(t);
  const [delay] = root.find('Encoder.**.TriggerDelay');
  await control.Step.exec(1);
  await t.rejects(delay.set(50), { kind: 'refused' });
  await moveMotor(delay, 50);
  t.equal(await delay.get(), 50);
  await t.rejects(moveMotor(root.node('Encoder.App.Fmc.Polarity'), 1), { kind: 'refused' });
});
