import t from 'tap';
import { createRunControlDevice } from '../../../../devices/daq/nodes/run-control-nodes.ts';
import { createSoftwareTree } from '../../../support/software-tree.ts';

const LAYOUT = {
  groups: [
    { group: 0, rate: '1Hz', l0Delay: 0 },
    { group: 2, rate: '10Hz', l0Delay: 0 },
  ],
  receivers: [
    { name: 'Delayed', group: 2, triggerDelayNs: 5, definition: { hasTriggerDelay: true } },
    { name: 'Plain', group: 0, definition: {} },
  ],
  slowUpdateHz: 1,
  collision: 'auto',
  slowValues: [],
  onAlarm: 'stop',
  scan: {},
  transitionTimeoutMs: 1,
};

async function createNodes(t, { state = 'configured', failure = '', warnings = [], unownedGroups = [] } = {}) {
  const ownership = { findUnownedGroups: async () => unownedGroups };
  const control = { state, failure: { message: failure }, ownership, run: { request: LAYOUT } };
  const RunControl = createRunControlDevice(LAYOUT, async () => ({ control, listWarnings: () => warnings }));
  return (await createSoftwareTree(t, { RunControl })).node('RunControl');
}

async function listProblems(t, daqState) {
  const findings = await (await createNodes(t, daqState)).health();
  return findings
    .filter(({ severity, history }) => severity !== 'ok' || history)
    .map(({ name, severity, history }) => `${name} ${history ? 'history' : severity}`);
}

t.test('only a detector with a trigger delay has TriggerDelayNs', async (t) => {
  t.strictSame(
    (await createNodes(t)).find('*.TriggerDelayNs').map(({ path }) => path),
    ['RunControl.Delayed.TriggerDelayNs'],
  );
});

t.test("Rate is that of the first receiver's group", async (t) => {
  t.equal(await (await createNodes(t)).node('Rate').get(), '10Hz');
});

t.test('a failure and warnings are problems during a run, and history afterward', async (t) => {
  const faults = { failure: 'Failed.', warnings: ['Warned.'] };
  t.strictSame(await listProblems(t, { state: 'running' }), []);
  t.strictSame(await listProblems(t, { state: 'starting', ...faults }), ['RunFailure error', 'RunWarnings warning']);
  t.strictSame(await listProblems(t, faults), ['RunFailure history', 'RunWarnings history']);
});

t.test('triggers without an owner are an error', async (t) => {
  t.strictSame(await listProblems(t, { unownedGroups: [0] }), ['UnownedTriggers error']);
});
