import t from 'tap';
import { DataMaster } from '../../../devices/data-master/data-master.ts';
import { Status } from '../../../devices/data-master/gateway-status.ts';
import { Gateway, TRIGGER_WINDOW_NS } from '../../../devices/data-master/gateway.ts';
import { GatewayEvent } from '../../../devices/data-master/schedule.ts';
import { ACKNOWLEDGE_NS } from '../../../devices/data-master/unilac.ts';
import { MS, buildSchedule, formatGatewayMessage } from './build-schedule.ts';

const REQUEST_NS = 1000 * MS;
const READY_NS = REQUEST_NS + 20 * MS;
const THREAD_OFFSET_NS = 1.5 * MS;

/** The test delivers each message itself. */
function createGateway({ unilac = {}, settings = {}, thread = 1, loop = 'block qlo=1 qhi=1' } = {}) {
  const messages = Object.entries(GatewayEvent).map(([name, evtno]) => [
    name,
    formatGatewayMessage(evtno, `par=${thread}`),
  ]);
  const schedule = buildSchedule(
    { ...Object.fromEntries(messages), otherGroup: 'tmsg fid=1 gid=301 evtno=350', loop, first: 'block' },
    ['tcReq dynpar0 loop', 'bReq dynpar1 first', 'bReqNoWait dynpar1 first'],
  );
  const master = new DataMaster(schedule);
  const gateway = new Gateway(master);
  Object.assign(gateway.unilac, unilac);
  Object.assign(gateway.settings, settings);
  const injections = [];
  gateway.onInjection = (injection) => injections.push(injection);
  const deliverMessage = (name, timeNs, changes = {}) => {
    master.advanceTo(timeNs);
    const message = { node: schedule.nodes.get(name), deadlineNs: timeNs, late: false, ...changes };
    for (const listener of master.listeners) listener(message);
  };
  const requestBeam = (name = 'bReq', changes = {}) => {
    deliverMessage('tcReq', 0);
    deliverMessage(name, REQUEST_NS, changes);
  };
  const finishInjection = () => {
    master.advanceTo(20_000 * MS);
    return injections[0];
  };
  const flushQueue = master.getBlock(schedule.nodes.get('loop')).queues[1];
  return { master, gateway, injections, flushQueue, deliverMessage, requestBeam, finishInjection };
}

for (const [name, flushTimes, counts] of [
  ['bReq', [READY_NS + THREAD_OFFSET_NS - MS], { transfers: 1, injections: 1, boosterInjections: 0 }],
  ['bReqNoWait', [], { transfers: 1, injections: 0, boosterInjections: 1 }],
]) {
  t.test(`${name} starts the thread 1.5 ms after READY_TO_SIS, with ${flushTimes.length} flushes`, async (t) => {
    const { master, gateway, flushQueue, requestBeam, finishInjection } = createGateway();
    requestBeam(name);
    t.hasStrict(finishInjection(), { status: Status.ok, readyNs: READY_NS, startNs: READY_NS + THREAD_OFFSET_NS });
    t.equal(master.getThread(0, 1).timeSumNs, READY_NS + THREAD_OFFSET_NS);
    t.strictSame(
      [flushQueue.map(({ validNs }) => validNs), gateway.counts, gateway.statusWord],
      [flushTimes, counts, 1n],
    );
  });
}

for (const [fault, status, durationNs] of [
  ['refused', Status.beamRefused, ACKNOWLEDGE_NS],
  ['bus-error', Status.busError, ACKNOWLEDGE_NS],
  ['silent', Status.acknowledgeTimeout, 2000 * MS],
  ['no-ready', Status.readyTimeout, 2000 * MS + ACKNOWLEDGE_NS],
  ['no-stamp', Status.noTimestamp, 21 * MS],
  ['old-stamp', Status.staleTimestamp, 20 * MS],
  ['slow-bus', Status.leadTimeTooShort, 20.6 * MS],
]) {
  t.test(`${fault} is status ${status} after ${durationNs} ns: no thread starts, and the wait loop ends`, async (t) => {
    const { gateway, flushQueue, requestBeam, finishInjection } = createGateway({ unilac: { fault } });
    requestBeam();
    const injection = finishInjection();
    t.strictSame([injection.status, injection.startNs, gateway.statusWord], [status, undefined, 1n << BigInt(status)]);
    t.equal(flushQueue[0].validNs, REQUEST_NS + durationNs + THREAD_OFFSET_NS - MS);
    t.equal(gateway.isInError, fault === 'bus-error');
  });
}

for (const [options, status] of [
  [{ settings: { threadOffsetMs: 1 } }, Status.ok],
  [{ settings: { threadOffsetMs: 0.999 } }, Status.leadTimeTooShort],
  [{ unilac: { delayMs: 2000.1 } }, Status.ok],
  [{ unilac: { delayMs: 2000.2 } }, Status.readyTimeout],
  [{ unilac: { delayMs: 9000 }, settings: { beamTimeoutMs: 9900 } }, Status.ok],
  [{ unilac: { delayMs: 9001 }, settings: { beamTimeoutMs: 9900 } }, Status.responseTimeout],
  [{ thread: 7 }, Status.ok],
  [{ thread: 8 }, Status.noThreadOrigin],
  [{ loop: 'block qlo=1' }, Status.noWaitLoop],
]) {
  t.test(`${JSON.stringify(options)} is status ${status}`, async (t) => {
    const { requestBeam, finishInjection } = createGateway(options);
    requestBeam();
    t.equal(finishInjection().status, status);
  });
}

for (const [name, changes, status] of [
  ['bReq', { late: true }, Status.lateEvent],
  ['bReq', { deadlineNs: REQUEST_NS - 1 }, Status.ok],
  ['bReqNoWait', { deadlineNs: REQUEST_NS - 1 }, Status.delayedRequest],
]) {
  t.test(`${name} with ${JSON.stringify(changes)} is status ${status}`, async (t) => {
    const { requestBeam, finishInjection } = createGateway();
    requestBeam(name, changes);
    t.equal(finishInjection().status, status);
  });
}

t.test('a second request fails while the first flush is queued', async (t) => {
  const { injections, requestBeam, deliverMessage } = createGateway();
  requestBeam();
  deliverMessage('bReq', 2 * REQUEST_NS);
  t.equal(injections[1].status, Status.queueNotEmpty);
});

t.test('a gateway event before READY_TO_SIS is lost, and fails the injection without a flush', async (t) => {
  const { gateway, flushQueue, requestBeam, deliverMessage, finishInjection } = createGateway();
  requestBeam();
  deliverMessage('tcRel', REQUEST_NS + MS);
  t.strictSame([finishInjection().status, flushQueue, gateway.holdsChannel], [Status.unexpectedEvent, [], true]);
});

for (const [fault, status, durationNs] of [
  ['none', Status.ok, ACKNOWLEDGE_NS],
  ['tk-refused', Status.channelRefused, ACKNOWLEDGE_NS],
  ['tk-silent', Status.channelTimeout, 210 * MS],
]) {
  t.test(`TcReq with the fault ${fault} is status ${status} after ${durationNs} ns`, async (t) => {
    const { master, gateway, deliverMessage } = createGateway({ unilac: { fault } });
    deliverMessage('tcReq', 0);
    master.advanceTo(durationNs);
    t.hasStrict(gateway, { lastStatus: Status.ok, holdsChannel: false });
    master.advanceTo(durationNs + 1);
    t.hasStrict(gateway, { lastStatus: status, holdsChannel: fault === 'none' });
  });
}

t.test('TcRel releases the channel and the wait loop', async (t) => {
  const { gateway, deliverMessage, finishInjection } = createGateway();
  deliverMessage('tcReq', 0);
  deliverMessage('tcRel', MS);
  deliverMessage('bReq', REQUEST_NS);
  t.strictSame([gateway.holdsChannel, finishInjection().status], [false, Status.noWaitLoop]);
});

t.test("BPrep, another group's event and a late TcReq do not reserve the channel", async (t) => {
  const { gateway, deliverMessage } = createGateway();
  deliverMessage('bPrep', 0);
  deliverMessage('otherGroup', MS, { late: true });
  t.equal(gateway.lastStatus, Status.ok);
  deliverMessage('tcReq', 2 * MS, { late: true });
  t.strictSame([gateway.counts.transfers, gateway.lastStatus], [0, Status.lateEvent]);
});

t.test('events in the error state are discarded', async (t) => {
  const { gateway, deliverMessage } = createGateway();
  gateway.isInError = true;
  deliverMessage('tcReq', 0);
  gateway.isInError = false;
  deliverMessage('bPrep', MS);
  t.equal(gateway.counts.transfers, 0);
});

const [MIN_TRIGGER_NS, MAX_TRIGGER_NS] = TRIGGER_WINDOW_NS;

for (const [delayMs, afterReadyNs, status] of [
  [20, MIN_TRIGGER_NS - 1, Status.triggerOutsideWindow],
  [20, MIN_TRIGGER_NS, Status.ok],
  [20, MAX_TRIGGER_NS, Status.ok],
  [20, MAX_TRIGGER_NS + 1, Status.triggerOutsideWindow],
  [0.18, 10 * MS, Status.ok],
  [0.18, 10 * MS - 1, Status.triggerTooEarly],
]) {
  t.test(`MB_TRIGGER ${afterReadyNs} ns after a READY_TO_SIS at ${delayMs} ms is status ${status}`, async (t) => {
    const { requestBeam, deliverMessage, finishInjection } = createGateway({ unilac: { delayMs } });
    const triggerNs = REQUEST_NS + delayMs * MS + afterReadyNs;
    requestBeam();
    deliverMessage('mbTrigger', triggerNs);
    t.hasStrict(finishInjection(), { status, triggerNs });
  });
}

t.test('MB_TRIGGER is not checked before a request, or after TcRel', async (t) => {
  const { gateway, deliverMessage, finishInjection } = createGateway();
  deliverMessage('tcReq', 0);
  deliverMessage('mbTrigger', MS);
  deliverMessage('bReq', REQUEST_NS);
  deliverMessage('tcRel', READY_NS + MS);
  deliverMessage('mbTrigger', READY_NS + 2 * MS);
  t.strictSame([finishInjection().triggerNs, gateway.statusWord], [undefined, 1n]);
});

t.test('a successful request is not reported to onStatus, and keeps the previous failure bit', async (t) => {
  const { gateway, requestBeam, finishInjection } = createGateway({ unilac: { fault: 'tk-refused' } });
  const statuses = [];
  gateway.onStatus = (status) => statuses.push(status);
  requestBeam();
  t.strictSame([finishInjection().status, statuses], [Status.ok, [Status.channelRefused]]);
  t.equal(gateway.statusWord, 1n << BigInt(Status.channelRefused));
});

t.test('the start time is relative to READY_TO_SIS, also after a slow bus access', async (t) => {
  const options = { unilac: { fault: 'slow-bus' }, settings: { threadOffsetMs: 2 } };
  const { requestBeam, finishInjection } = createGateway(options);
  requestBeam();
  t.hasStrict(finishInjection(), { status: Status.ok, startNs: READY_NS + 2 * MS });
});
