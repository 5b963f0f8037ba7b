import t from 'tap';
import { XpmMaster } from '../../../../devices/boards/xpm/xpm.trigger-master.ts';
import { parseRate } from '../../../../devices/timing/rates.ts';
import { NoReplyError, UnavailableError } from '../../../../tree/base/errors.ts';
import { getValues, openEmulatedBoards } from '../../../support/emulated-rig.ts';
import { captureError } from '../../../support/trees.ts';

const REMOTE_ID = 0xf100_0001;
const BINDING = { name: 'Encoder', port: 0, id: REMOTE_ID, group: 1 };

function createPlan(rateName = '1kHz', l0Delay = 90) {
  const main = { group: 1, rate: parseRate(rateName, 'slowest-first'), l0Delay };
  return { main, groups: [main], mask: 0b10 };
}

async function createMaster(t, options = {}) {
  const { rig, roots } = await openEmulatedBoards(t, ['xpm'], options);
  const app = roots[0].XPM.XpmApp;
  const connectReceiver = () => {
    const port = new Proxy({}, { get: () => () => 0 });
    rig.xpm.app.endpoints[0].connectPort(port, REMOTE_ID);
  };
  return { rig, app, connectReceiver, master: new XpmMaster(roots[0]) };
}

t.test('check requires exclusive access', async (t) => {
  const shared = await createMaster(t, { exclusive: false });
  t.throws(() => shared.master.checkPlan(), /requires the XPM's readout groups/);
  const exclusive = await createMaster(t);
  t.doesNotThrow(() => exclusive.master.checkPlan());
});

t.test('isAllocated is true from allocate until deallocate', async (t) => {
  const { master } = await createMaster(t);
  await master.allocateGroups(createPlan());
  t.equal(await master.isAllocated(createPlan()), true);
  await master.deallocateGroups(createPlan());
  t.equal(await master.isAllocated(createPlan()), false);
});

t.test("connect routes the receiver's pause, and removes other links from its group only", async (t) => {
  const { app, master, connectReceiver } = await createMaster(t);
  connectReceiver();
  await app.setAll({ 'Link[0].fullMask': 0b100, 'Link[0].fullEn': 0, 'Link[3].fullMask': 0b11, 'Link[3].fullEn': 0 });
  await master.connect(createPlan(), [BINDING]);
  t.strictSame(
    await getValues(app, ['Link[0].fullMask', 'Link[0].fullEn', 'Link[3].fullMask', 'Link[3].fullEn']),
    [0b110, 1, 0b01, 0],
  );
});

t.test('connect enables the pause of a link whose mask is already correct', async (t) => {
  const { app, master, connectReceiver } = await createMaster(t);
  connectReceiver();
  await app.setAll({ 'Link[0].fullMask': 0b10, 'Link[0].fullEn': 0 });
  t.equal(await master.isPauseEnabled(0, 1), false);
  await master.connect(createPlan(), [BINDING]);
  t.strictSame([await master.isPauseEnabled(0, 1), await master.isPauseEnabled(0, 2)], [true, false]);
});

t.test('connect keeps the mask of a link to a downstream XPM', async (t) => {
  const { rig, app, master } = await createMaster(t);
  rig.xpm.board.getBlock('XPM.XpmApp.Link[3]').put('rxIsXpm', 1);
  await app.node('Link[3].fullMask').set(0b11);
  await master.connect(createPlan(), []);
  t.equal(await app.node('Link[3].fullMask').get(), 0b11);
});

for (const port of [1, 12]) {
  t.test(`connect rejects a receiver whose link ID does not arrive on link ${port}`, async (t) => {
    const { master } = await createMaster(t);
    const error = await captureError(master.connect(createPlan(), [{ ...BINDING, port }]));
    t.match(error.message, new RegExp(`Encoder reports that it is on link ${port}`));
  });
}

t.test('isConfigured compares the rate and the L0Delay', async (t) => {
  const { master } = await createMaster(t);
  await master.configure(createPlan(), false);
  const plans = [createPlan(), createPlan('10Hz'), createPlan('1kHz', 91)];
  t.strictSame(await Promise.all(plans.map((plan) => master.isConfigured(plan))), [true, false, false]);
});

t.test("configure changes only its own groups' merge bits", async (t) => {
  const { app, master } = await createMaster(t);
  await app.SlowUpdateAndL1.Groups.set(0b100);
  await master.configure(createPlan(), true);
  t.equal(await app.SlowUpdateAndL1.Groups.get(), 0b110);
  await master.configure(createPlan(), false);
  t.equal(await app.SlowUpdateAndL1.Groups.get(), 0b100);
});

t.test('configure does not write the merge mask of stock firmware', async (t) => {
  const { rig, master } = await createMaster(t, { faults: ['stock-xpm'] });
  await master.configure(createPlan(), true);
  t.equal(rig.xpm.board.getBlock('XPM.XpmApp').get('SlowUpdateAndL1.Groups'), 0);
});

t.test('an undefined accept limit disables the step counter', async (t) => {
  const { app, master } = await createMaster(t);
  await master.setAcceptLimit(createPlan(), 500);
  t.strictSame(await getValues(app, ['stepEnd1', 'stepGroup1']), [500, 0b10]);
  await master.setAcceptLimit(createPlan(), undefined);
  t.equal(await app.stepGroup1.get(), 0);
});

t.test('areTriggersEnabled follows setTriggers', async (t) => {
  const { master } = await createMaster(t);
  for (const isEnabled of [true, false]) {
    await master.setTriggers(0b10, isEnabled);
    t.equal(await master.areTriggersEnabled(1), isEnabled);
  }
});

t.test('the dead time cause is empty if the monitor stream is disabled', async (t) => {
  const { app, master } = await createMaster(t);
  await app.monStreamEnable.set(0);
  t.equal(await master.readDeadTimeCause(createPlan()), '');
});

t.test("connect adds a receiver's group on a link to a downstream XPM", async (t) => {
  const { rig, app, master, connectReceiver } = await createMaster(t);
  connectReceiver();
  rig.xpm.board.getBlock('XPM.XpmApp.Link[0]').put('rxIsXpm', 1);
  await master.connect(createPlan(), [BINDING]);
  t.equal(await app.node('Link[0].fullMask').get(), 0b10);
});

t.test('connect does not write to a link that the plan does not affect', async (t) => {
  const { app, master } = await createMaster(t);
  const getWrites = t.capture(app.node('Link[3]'), 'setAll');
  await app.node('Link[3].fullMask').set(0b100);
  await master.connect(createPlan(), []);
  t.strictSame(getWrites(), []);
});

t.test('connect reports a failed read of the link ID as that failure', async (t) => {
  const { app, master } = await createMaster(t);
  const failure = new NoReplyError('No reply.');
  t.capture(app.node('Link[0].remoteId'), 'waitFor', () => Promise.reject(failure));
  t.equal(await captureError(master.connect(createPlan(), [BINDING])), failure);
});

t.test('allocateGroups writes nothing if rate names depend on an unavailable generator', async (t) => {
  const { app, master } = await createMaster(t);
  const failure = new UnavailableError('No dividers.');
  t.intercept(app.node('../TPGMini'), 'info', { value: { unavailable: 'No generator.' } });
  t.capture(app.node('Group[1].Rate'), 'get', () => Promise.reject(failure));
  await app.seqMask1.set(1);
  t.equal(await captureError(master.allocateGroups(createPlan())), failure);
  t.equal(await app.seqMask1.get(), 1);
});
