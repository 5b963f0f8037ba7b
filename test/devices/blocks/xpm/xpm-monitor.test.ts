import t from 'tap';
import { xpm } from '../../../../devices/boards/xpm/xpm.ts';
import { getValues, openEmulatedBoards } from '../../../support/emulated-rig.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';
import { captureError } from '../../../support/trees.ts';

const MONITOR_PACKET_TYPE = 2;

async function openXpm(t, settings = {}, options = {}) {
  const { rig, roots, clock } = await openEmulatedBoards(t, ['xpm', 'encoder-kcu105'], options);
  const { XpmApp: app, Monitor: monitor } = roots[0].XPM;
  await app.setAll({ monStreamPeriod: 10_416_667, ...settings });
  return { rig, clock, app, monitor };
}

t.test('a group with no dead time has its trigger rate, and no warning', async (t) => {
  const { monitor } = await openXpm(t, { 'Group[2].Rate': '10kHz', groupL0Enable: 0b100 });
  const [rateHz, ...others] = await getValues(monitor, ['Group[2].AcceptRate', 'Group[2].DeadTime', 'Complaint']);
  t.equal(Math.round(rateHz / 100), 102);
  t.strictSame(others, [0, '']);
});

t.test('the warning names the group with the most dead time, and its cause', async (t) => {
  const { monitor } = await openXpm(t, { 'Link[5].fullMask': 0b100 });
  t.equal(await monitor.Complaint.get(), 'Group 2 has 100% dead time, from link 5.');
});

t.test('there is no warning on a shared board, whose stream is not opened', async (t) => {
  const { rig, monitor } = await openXpm(t, {}, { exclusive: false, faults: ['dead-time-stuck'] });
  t.equal(await monitor.Complaint.get(), '');
  t.equal(rig.xpm.board.destinations[0].destination.isOpen, false);
});

t.test('a link is ready only if both directions are', async (t) => {
  const { monitor } = await openXpm(t);
  t.strictSame(await getValues(monitor, ['Link[0].Ready', 'Link[5].Ready']), [true, false]);
});

t.test('a read fails while monStreamEnable is 0', async (t) => {
  const { monitor } = await openXpm(t, { monStreamEnable: 0 });
  t.match((await captureError(monitor.node('Group[0].DeadTime').get())).message, /monitor stream is disabled/);
});

t.test('statistics expire three periods after the last packet', async (t) => {
  const { rig, clock, monitor } = await openXpm(t);
  const deadTime = monitor.node('Group[0].DeadTime');
  await deadTime.get();
  rig.xpm.board.destinations[0].destination.isLinkDown = true;
  await clock.sleep(250);
  t.equal(await deadTime.get(), 0);
  await clock.sleep(100);
  t.match((await captureError(deadTime.get())).message, /No monitor packets/);
});

t.test('no interval is computed across a lost packet', async (t) => {
  const { rig, monitor } = await openXpm(t);
  rig.xpm.board.destinations[0].destination.lossInterval = 2;
  t.match((await captureError(monitor.node('Group[0].DeadTime').get())).message, /No monitor packets/);
});

for (const [board, expected] of [
  [{ type: 'xpm', hasStreams: false, exclusive: true }, /requires the monitor stream/],
  [{ type: 'xpm-atca', hasStreams: true, exclusive: false }, /use --exclusive/],
  [{ type: 'xpm-atca', hasStreams: true, exclusive: true }, /^available$/],
  [{ type: 'xpm', hasStreams: true, exclusive: false }, /^available$/],
]) {
  t.test(`availability on ${JSON.stringify(board)}`, async (t) => {
    t.match(xpm.map.nodes.XPM.nodes.Monitor.unavailable(board) ?? 'available', expected);
  });
}

t.test('a packet with another layout fails the read with its size', async (t) => {
  const { rig, clock, monitor } = await openXpm(t);
  const { destination } = rig.xpm.board.destinations[0];
  clock.after(5, () => {
    const offset = destination.allocateFrames(1);
    destination.words[offset] = MONITOR_PACKET_TYPE;
    destination.deliver();
  });
  t.match((await captureError(monitor.node('Group[0].DeadTime').get())).message, /has 4 bytes; expected 2784/);
});

t.test('the DeadTime check is a warning only if Complaint is not empty', async (t) => {
  const checkDeadTime = (text: string) =>
    evaluateCheck(xpm.map.nodes.XPM.nodes.Monitor, 'DeadTime', { Complaint: text }).severity;
  t.strictSame(['', 'Group 2 has 100% dead time.'].map(checkDeadTime), ['ok', 'warning']);
});
