import t from 'tap';
import { createDataMasterDevice } from '../../../devices/data-master/device.ts';
import { GatewayEvent } from '../../../devices/data-master/schedule.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';
import { MS, buildSchedule, formatGatewayMessage, listPathEdges } from './build-schedule.ts';

const NODES = { m: 'tmsg patentry=1', n: 'tmsg', b: 'block qlo=1 qhi=1 patexit=1', remote: 'block cpu=2' };

/** Starts a loop of 1 ms at 2 ms, and advances to 11.5 ms. The block has then been executed up to 12 ms. */
async function startDevice(t, nodes = {}) {
  const schedule = buildSchedule({ ...NODES, ...nodes }, [...listPathEdges('m b m'), 'n defdst b']);
  const clock = new VirtualClock('manual');
  const { DataMaster: master } = await createSoftwareTree(t, { DataMaster: createDataMasterDevice(schedule) }, clock);
  await master.StartThread.set(1);
  await master.StartPattern.exec('P');
  await clock.advance(11.5);
  const sendCommand = async (type, parameters) => {
    await master.Command.setAll({ Target: 'b', ...parameters });
    await master.Command.Send.exec(type);
  };
  /** Returns the node of the last message in each of the next `count` periods, after those that are already generated. */
  const listNextMessages = async (count) => {
    const names = [];
    await clock.advance(2);
    while (names.length < count) {
      await clock.advance(1);
      names.push(await master.LastMessage.get());
    }
    return names.join('');
  };
  return { master, clock, thread: master.node('Cpu[0].Thread[1]'), sendCommand, listNextMessages };
}

t.test('StartPattern starts the selected thread after 2 ms', async (t) => {
  const { master, thread } = await startDevice(t);
  t.strictSame([await master.Messages.get(), await master.node('Cpu[0].Thread[0].Cursor').get()], [10, '']);
  t.strictSame(
    (await thread.readAll()).map(({ value }) => value),
    [true, 'm', 'm', 13 * MS, 11],
  );
});

t.test('StopPattern stops at the exit, and AbortPattern immediately', async (t) => {
  const stopped = await startDevice(t);
  await stopped.master.StopPattern.exec('P');
  t.equal(await stopped.thread.Running.get(), true);
  await stopped.clock.advance(1);
  t.equal(await stopped.thread.Running.get(), false);
  const aborted = await startDevice(t);
  await aborted.master.AbortPattern.exec('P');
  t.equal(await aborted.thread.Running.get(), false);
});

const FLOW = ['flow', { Destination: 'n', Quantity: 2 }];

for (const [title, commands, expected] of [
  ['a flow', [FLOW], 'nnmm'],
  ['a permanent flow', [['flow', { Destination: 'n', Permanent: true }]], 'nnnn'],
  ['a noop, which ignores Destination', [['noop', { Destination: 'n', Quantity: 2 }], FLOW], 'mmnn'],
  ['a flush, which ignores Quantity', [['flush', { Destination: 'n', Quantity: 2, FlushMask: 0 }]], 'nmmm'],
  ['a flush of the flow', [FLOW, ['flush', { Destination: '', Priority: 1, FlushMask: 1 }]], 'mmmm'],
  ['a flush of another queue', [FLOW, ['flush', { Destination: '', Priority: 1, FlushMask: 4 }]], 'mnnm'],
  ['a wait', [['wait', { WaitNs: 3 * MS }], FLOW], 'mmmn'],
]) {
  t.test(`${title} results in the messages ${expected}`, async (t) => {
    const { sendCommand, listNextMessages } = await startDevice(t);
    for (const [type, parameters] of commands) await sendCommand(type, parameters);
    t.equal(await listNextMessages(expected.length), expected);
  });
}

t.test('an unknown target and a destination on another CPU are rejected', async (t) => {
  const { sendCommand } = await startDevice(t);
  await t.rejects(sendCommand('flow', { Target: 'remot' }), /no node "remot".*"remote"/);
  await t.rejects(sendCommand('flow', { Destination: 'remote' }), /Target's CPU 0; it is on CPU 2/);
});

t.test("a failed request sets the gateway's status and health", async (t) => {
  const { master, clock } = await startDevice(t, { m: formatGatewayMessage(GatewayEvent.tcReq, 'patentry=1') });
  t.hasStrict(await master.Gateway.health(), [{ severity: 'ok' }]);
  await master.Unilac.Fault.set('tk-refused');
  await clock.advance(1);
  t.strictSame([await master.Gateway.StatusWord.get(), await master.Gateway.Transfers.get()], [1 << 16, 11]);
  t.hasStrict(await master.Gateway.health(), [
    { message: 'The last request failed: the transfer channel was refused.' },
  ]);
});

t.test('a fault of the schedule fails the health check', async (t) => {
  const { master } = await startDevice(t, { m: 'startthread thread=2 patentry=1' });
  t.hasStrict(
    (await master.health()).find(({ name }) => name === 'ScheduleFaults'),
    {
      severity: 'error',
      message: 'Thread 2 of CPU 0 was started with no origin.',
    },
  );
});
