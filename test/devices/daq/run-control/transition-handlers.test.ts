import t from 'tap';
import { findDaq } from '../../../../devices/daq/devices.ts';
import { TransitionHandlers } from '../../../../devices/daq/run-control/transition-handlers.ts';
import { openRig } from '../runs.ts';

/** Applies Alloc and BeginStep with mock hardware, and returns the callbacks that the readout received. */
async function allocateHandlers(t) {
  let callbacks;
  const hardware = { allocateGroups: async (received) => void (callbacks = received), async sendTransition() {} };
  const triggers = { isStepComplete: false, beginStep() {}, slowUpdates: { values: [7] } };
  const notifyProgress = t.captureFn(() => {});
  const handlers = new TransitionHandlers({}, hardware, triggers, { notifyProgress });
  await handlers.byStep.alloc({});
  await handlers.byStep.beginstep({ step: { quota: 3 } });
  return { handlers, triggers, notifyProgress, ...callbacks };
}

t.test('only BeginStep receives the step parameters, and only SlowUpdate the slow values', async (t) => {
  const { onTransition } = await allocateHandlers(t);
  const transitions = ['BeginStep', 'Enable', 'SlowUpdate'].map((name) => ({ name }));
  for (const transition of transitions) onTransition(transition, 0);
  t.strictSame(transitions, [{ name: 'BeginStep', quota: 3 }, { name: 'Enable' }, { name: 'SlowUpdate', values: [7] }]);
});

t.test('the Configure of each source is stored', async (t) => {
  const { handlers, onTransition } = await allocateHandlers(t);
  for (const name of ['Configure', 'BeginRun']) onTransition({ name }, 0);
  t.strictSame(handlers.configures, [{ name: 'Configure' }]);
});

t.test('events notify the waiter only when the step is complete', async (t) => {
  const { triggers, notifyProgress, onEvents } = await allocateHandlers(t);
  onEvents();
  t.equal(notifyProgress.calls.length, 0);
  triggers.isStepComplete = true;
  onEvents();
  t.equal(notifyProgress.calls.length, 1);
});

for (const [policyNote, slowUpdateHz, expected] of [
  ['Fallback', 1, ['Fallback']],
  ['Fallback', 0, []],
  [undefined, 1, []],
]) {
  t.test(`with the policy note ${policyNote} at ${slowUpdateHz} Hz, Configure reports [${expected}]`, async (t) => {
    const { root, control } = await openRig(t, { SlowUpdate: slowUpdateHz });
    t.intercept((await findDaq(root)).control.hardware, 'policyNote', { get: () => policyNote, set() {} });
    const reports = [];
    await control.Configure.exec(undefined, { report: (text) => reports.push(text) });
    t.strictSame(reports, expected);
  });
}
