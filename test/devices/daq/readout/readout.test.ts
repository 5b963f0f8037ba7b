import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { Readout } from '../../../../devices/daq/readout/readout.ts';
import { HEADER_DECODER, createHeaderFrames, listPulseIds } from './batches.ts';

const MAX_QUEUED_EVENTS = 8_000_000;

function createReadout(mode, handleEvents = (_batch): unknown => undefined, payload = HEADER_DECODER) {
  const log = { observed: [], consumed: [], failures: [] };
  const readout = new Readout(
    { payload, group: 0, groups: 1 },
    {
      onEvents: () => log.observed.push('events'),
      onTransition: ({ name }) => log.observed.push(name),
      onFailure: ({ message }) => log.failures.push(message),
    },
  );
  readout.consumer = {
    events(batch) {
      log.consumed.push(batch.pulseId[0]);
      return handleEvents(batch);
    },
    transition: ({ name }) => void log.consumed.push(name),
    countRepeat: ({ name }) => log.consumed.push(`repeated ${name}`),
  };
  readout.setMode(mode);
  return { readout, log, sendHeaders: (...headers) => readout.receive(createHeaderFrames(...headers)) };
}

const isSettled = (promise) => Promise.race([promise.then(() => true), setImmediate(false)]);

t.test('a synchronous consumer receives every item before receive returns', async (t) => {
  const { readout, log, sendHeaders } = createReadout('backpressure');
  t.equal(sendHeaders({ pulseId: 1, name: 'Enable' }, { pulseId: 2, name: 'Enable' }, { pulseId: 3 }), undefined);
  t.strictSame(log, { observed: ['Enable', 'events'], consumed: ['Enable', 'repeated Enable', 3], failures: [] });
  t.equal(readout.backlog, undefined);
});

t.test('a consumed batch is reused', async (t) => {
  const batches = [];
  const { sendHeaders } = createReadout('backpressure', (batch) => void batches.push(batch));
  for (const pulseId of [1, 2, 3]) void sendHeaders({ pulseId });
  t.equal(batches[2], batches[0]);
  t.strictSame(listPulseIds(batches[2]), [3]);
});

t.test('discard mode counts frames, and delivers none', async (t) => {
  const { readout, log, sendHeaders } = createReadout('discard');
  void sendHeaders({ pulseId: 1 });
  t.strictSame([readout.frames, log.observed], [1, []]);
});

t.test('a busy consumer blocks the stream until the mode is drain', async (t) => {
  const { readout, sendHeaders } = createReadout('backpressure', () => new Promise(() => {}));
  const credit = sendHeaders({ pulseId: 1 });
  readout.setMode('backpressure');
  t.equal(await isSettled(credit), false);
  readout.setMode('drain');
  t.equal(await isSettled(credit), true);
});

for (const [mode, expected] of [
  ['backpressure', [1, 'Disable']],
  ['discard', [1]],
]) {
  t.test(`items that drain mode queued are ${expected.length > 1 ? 'kept' : 'dropped'} in ${mode} mode`, async (t) => {
    const consumer = Promise.withResolvers();
    const { readout, log, sendHeaders } = createReadout('drain', () => consumer.promise);
    t.equal(sendHeaders({ pulseId: 1 }, { pulseId: 2, name: 'Disable' }), undefined);
    t.strictSame(log.observed, ['events', 'Disable']);
    readout.setMode(mode);
    consumer.resolve();
    await readout.backlog;
    t.strictSame(log.consumed, expected);
  });
}

t.test('drain mode blocks the stream when the queue is full', async (t) => {
  const payload = { decode: ({ eventCount }, headers) => void (headers.events.count = eventCount) };
  const { readout } = createReadout('drain', () => new Promise(() => {}), payload);
  const isBlocked = (eventCount) => readout.receive({ count: 1, eventCount }) !== undefined;
  t.strictSame([5, MAX_QUEUED_EVENTS - 1, 1].map(isBlocked), [false, false, true]);
});

for (const [kind, handleEvents] of Object.entries({
  exception: () => {
    throw new Error('injected');
  },
  rejection: () => Promise.reject(new Error('injected')),
})) {
  t.test(`a consumer's ${kind} is reported, and the next item is delivered`, async (t) => {
    const { log, sendHeaders } = createReadout('backpressure', handleEvents);
    await sendHeaders({ pulseId: 1 }, { pulseId: 2, name: 'Disable' });
    t.strictSame([log.failures, log.consumed], [['injected'], [1, 'Disable']]);
  });
}

t.test('a pending frame tap blocks the stream, and its failure is reported', async (t) => {
  const { readout, log, sendHeaders } = createReadout('backpressure');
  const tap = Promise.withResolvers();
  readout.frameTap = () => tap.promise;
  const credit = sendHeaders({ pulseId: 1 });
  t.equal(await isSettled(credit), false);
  tap.reject(new Error('injected'));
  await credit;
  t.strictSame(log.failures, ['injected']);
});
