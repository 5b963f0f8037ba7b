import t from 'tap';
import { Hardware } from '../../../../devices/daq/run-control/transitions.ts';
import { ExpectationError, NoReplyError } from '../../../../tree/base/errors.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

const NO_FAULT = /^No board reports a fault/;
const TIMEOUT_MS = 100;

/** Two mock receivers, of which B has `findings`. `headers` lists the messages that were sent. */
function createHardware({ findings = [], deadTimeCause = '', bufferNode = {}, board = {} } = {}) {
  const clock = new VirtualClock();
  const headers = [];
  const master = {
    readDeadTimeCause: async () => deadTimeCause,
    sendMessage: async (_plan, header) => void headers.push(header),
    setTriggers: async () => {},
    resetCounts: async () => {},
  };
  const root = { node: () => ({ boards: async () => [{ findings, ...board }] }) };
  const hardware = new Hardware({ clock, device: { parent: root } }, { xpm: 'Xpm', receivers: [] }, master);
  hardware.timeoutMs = TIMEOUT_MS;
  hardware.plan = { receivers: [{ delayTicks: 0 }] };
  hardware.receivers = ['A', 'B'].map((name) => ({
    layout: { name },
    board: { path: name, health: async () => (name === 'B' ? findings : []) },
    buffer: { node: () => ({ get: async () => 0, waitFor: async () => {}, ...bufferNode }) },
    setDiscarding: async () => {},
  }));
  return { hardware, headers, clock };
}

const createFinding = (category, severity) => ({ category, severity, message: `${category} ${severity}.` });
const rejectWith = (error) => ({ waitFor: () => Promise.reject(error) });

for (const [title, findings, deadTimeCause, expected] of [
  [
    'an error takes precedence',
    [createFinding('discard', 'warning'), createFinding('link', 'error')],
    'link 0',
    /^B: link error\.$/,
  ],
  [
    'back-pressure follows the dead time',
    [createFinding('back-pressure', 'warning')],
    'link 0',
    /^There is dead time from link 0\. B: back-pressure warning\.$/,
  ],
  ['discarding is reported', [createFinding('discard', 'warning')], '', /^B: discard warning\.$/],
  ['other findings are ignored', [createFinding('link', 'warning'), createFinding('discard', 'ok')], '', NO_FAULT],
  ['messages are not dead time', [], 'messages', NO_FAULT],
]) {
  t.test(`in a diagnosis, ${title}`, async (t) => {
    t.match(await createHardware({ findings, deadTimeCause }).hardware.diagnoseSources([]), expected);
  });
}

t.test('a diagnosis covers only the given sources', async (t) => {
  t.match(await createHardware({ findings: [createFinding('link', 'error')] }).hardware.diagnoseSources([0]), NO_FAULT);
});

t.test('rollcall rejects a link error and a read-only board, and no other finding', async (t) => {
  const runRollcall = (options) => createHardware(options).hardware.runRollcall({});
  await t.resolves(runRollcall({ findings: [createFinding('link', 'warning'), createFinding('discard', 'error')] }));
  await t.rejects(runRollcall({ findings: [createFinding('link', 'error')] }), { kind: 'unavailable', path: 'Xpm' });
  await t.rejects(runRollcall({ board: { readOnly: true } }), /opened read-only/);
});

t.test('a Disable that timed out is not sent again, unlike other transitions', async (t) => {
  const { hardware, headers } = createHardware();
  t.capture(hardware.sources, 'waitForTransition', async () => [1]);
  for (const name of ['Enable', 'Enable', 'Disable', 'Disable', 'EndStep']) {
    await t.rejects(hardware.sendTransition(name), new RegExp(`^${name} did not arrive from B in ${TIMEOUT_MS} ms`));
  }
  t.strictSame(headers, [0x008, 0x008, 0x189, 0x007]);
});

t.test('clearReadout fails if the message is not counted, or an overflow stays latched', async (t) => {
  const clearReadout = (bufferNode) => createHardware({ bufferNode }).hardware.clearReadout();
  await t.rejects(clearReadout(rejectWith(new ExpectationError('timeout'))), /ClearReadout did not arrive at A/);
  await t.rejects(clearReadout(rejectWith(new NoReplyError('injected'))), /^injected/);
  await t.rejects(clearReadout({ get: async () => true }), /did not reach A: its overflow is still latched/);
});

t.test('waitForDeadTimeEnd ignores a timeout, and no other error', async (t) => {
  const waitWithError = (error) => createHardware({ bufferNode: rejectWith(error) }).hardware.waitForDeadTimeEnd();
  await t.resolves(waitWithError(new ExpectationError('timeout')));
  await t.rejects(waitWithError(new NoReplyError('injected')), /injected/);
});

for (const [isSimulated, timeoutMs] of [
  [false, TIMEOUT_MS],
  [true, 12_500],
]) {
  t.test(`a stalled consumer times out after ${timeoutMs} ms if isSimulated is ${isSimulated}`, async (t) => {
    const { hardware, clock } = createHardware();
    t.intercept(clock, 'isSimulated', { value: isSimulated });
    hardware.sources.readouts.push({ backlog: new Promise(() => {}) });
    const assertion = t.rejects(hardware.waitForConsumers(), new RegExp(`backlog in ${timeoutMs} ms`));
    await clock.sleep(timeoutMs + 1);
    await assertion;
  });
}

for (const [isSimulated, hasSent] of [
  [true, true],
  [true, false],
  [false, true],
]) {
  t.test(
    `waitForSimulator with isSimulated ${isSimulated}, ${hasSent ? 'after' : 'before'} a transition`,
    async (t) => {
      const { hardware, clock } = createHardware();
      t.intercept(clock, 'isSimulated', { value: isSimulated });
      if (hasSent) await hardware.sendTransition('Enable');
      const listSleeps = t.capture(clock, 'sleep', async () => {});
      await hardware.waitForSimulator();
      t.equal(listSleeps().length, Number(isSimulated && hasSent));
    },
  );
}

for (const [difference, expected] of [
  ['nothing', true],
  ['plan', false],
  ['master', false],
  ['receiver', false],
]) {
  t.test(`isConfigured is ${expected} if the difference is: ${difference}`, async (t) => {
    const { hardware } = createHardware();
    Object.assign(hardware.master, {
      isConfigured: async () => difference !== 'master',
      isAllocated: async () => true,
    });
    for (const receiver of hardware.receivers)
      Object.assign(receiver, { isConfigured: async () => difference !== 'receiver', hasLinkId: async () => true });
    t.equal(await hardware.isConfigured({ receivers: [{ delayTicks: difference === 'plan' ? 1 : 0 }] }), expected);
  });
}

t.test("dead time is enabled only if every receiver's port may pause the triggers", async (t) => {
  const { hardware } = createHardware();
  for (const [port, receiver] of hardware.receivers.entries()) receiver.findPort = async () => port;
  hardware.master.isPauseEnabled = async () => true;
  t.equal(await hardware.isDeadTimeEnabled(), true);
  hardware.master.isPauseEnabled = async (port) => port === 0;
  t.equal(await hardware.isDeadTimeEnabled(), false);
});
