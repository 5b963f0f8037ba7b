import t from 'tap';
import { QUEUE_DEPTH } from '../../../devices/data-master/block.ts';
import { DataMaster, PREPARATION_NS } from '../../../devices/data-master/data-master.ts';
import { EPOCH_NS } from '../../../devices/data-master/schedule.ts';
import { MS, buildSchedule, listPathEdges } from './build-schedule.ts';

/** Starts the pattern P at time 0. Each entry of `messages` is "NODE@DEADLINE_MS/THREAD". */
function startMaster(...graph) {
  const master = new DataMaster(buildSchedule(...graph));
  const messages = [];
  master.listeners.add(({ node, deadlineNs, thread, late }) =>
    messages.push(`${node.name}@${deadlineNs / MS}/${thread}${late ? ' late' : ''}`),
  );
  master.startPattern('P', 0);
  return { master, messages };
}

function listMessages(...graph) {
  const { master, messages } = startMaster(...graph);
  master.advanceTo(100 * MS);
  return messages;
}

const LOOP = [{ m: 'tmsg patentry=1', b: 'block qlo=1 patexit=1' }, listPathEdges('m b m')];
const NOOP = { type: 'noop', validNs: 0, quantity: 1 };

t.test('advanceTo excludes its end time, and returns false at the step limit', async (t) => {
  const { master, messages } = startMaster(...LOOP);
  t.equal(master.advanceTo(2 * MS, 1), false);
  t.equal(master.getThread(0, 0).messageCount, 1);
  t.equal(master.getThread(0, 0).cursor.name, 'b');
  t.equal(master.advanceTo(2 * MS), true);
  t.strictSame([messages, master.nowNs], [['m@0/0', 'm@1/0'], 2 * MS]);
});

t.test('only blockalign rounds the time sum up to the 10 us grid', async (t) => {
  const nodes = {
    a: 'block tperiod=1 patentry=1',
    m: 'tmsg',
    b: 'blockalign tperiod=1',
    n: 'tmsg toffs=5',
    c: 'block',
  };
  t.strictSame(listMessages(nodes, listPathEdges('a m b n c')), ['m@0.000001/0', 'n@0.010005/0']);
});

t.test('a message is late only if it is generated after its deadline', async (t) => {
  const { master, messages } = startMaster(...LOOP);
  master.nowNs = MS;
  master.advanceTo(2 * MS);
  t.strictSame(messages, ['m@0/0 late', 'm@1/0']);
});

/** The command c targets the block b, whose default is m and whose alternative is n. */
function listCommandMessages(command, edges = []) {
  const nodes = { c: `${command} patentry=1`, b: 'block qlo=1 qhi=1', m: 'tmsg', n: 'tmsg', e: 'block' };
  return listMessages(nodes, [...listPathEdges('c b m e'), 'n defdst e', 'c target b', ...edges]);
}

for (const [command, edges, expected] of [
  ['wait twait=5000000', [], 'm@5/0'],
  ['noop', [], 'm@1/0'],
  ['switch', ['c switchdst n'], 'n@1/0'],
  ['flow', ['c flowdst n'], 'n@1/0'],
  ['flush', ['c flushovr n'], 'n@1/0'],
  ['flow vabs=0', ['c flowdst n'], 'm@1/0'],
  [`flow tvalid=${EPOCH_NS - BigInt(PREPARATION_NS)}`, ['c flowdst n'], 'n@1/0'],
  [`flow tvalid=${EPOCH_NS - BigInt(PREPARATION_NS) + 1n}`, ['c flowdst n'], 'm@1/0'],
]) {
  t.test(`"${command}" results in ${expected}`, async (t) =>
    t.strictSame(listCommandMessages(command, edges), [expected]),
  );
}

for (const [attributes, expected] of [
  ['permanent=1', ['n@1/0', 'n@2/0']],
  ['permanent=0', ['n@1/0', 'm@2/0']],
]) {
  t.test(`a flow with ${attributes} results in ${expected}`, async (t) => {
    const nodes = { c: `flow ${attributes} patentry=1`, b: 'block qlo=1', m: 'tmsg', n: 'tmsg' };
    const edges = [...listPathEdges('c b m b'), 'n defdst b', 'c target b', 'c flowdst n'];
    t.strictSame(listMessages(nodes, edges).slice(0, 2), expected);
  });
}

for (const [command, expected] of [
  ['flush qlo=1', 'm@2/0'],
  ['flush qil=1', 'n@2/0'],
]) {
  t.test(`"${command}" before a queued flow results in ${expected}`, async (t) => {
    const nodes = { c: 'flow patentry=1', f: `${command} prio=1`, b: 'block qlo=1 qhi=1', m: 'tmsg', n: 'tmsg' };
    const edges = [...listPathEdges('c f b m b'), 'n defdst b', 'c target b', 'f target b', 'c flowdst n'];
    t.equal(listMessages(nodes, edges)[1], expected);
  });
}

for (const type of ['flow', 'switch']) {
  t.test(`a ${type} without a target has no effect`, async (t) => {
    t.strictSame(listMessages({ c: `${type} patentry=1`, m: 'tmsg', b: 'block' }, listPathEdges('c m b')), ['m@0/0']);
  });
}

const createThreadStart = (thread, origin = 1) => [
  {
    o: `origin thread=${origin} patentry=1`,
    s: `startthread thread=${thread} startoffs=${3 * MS}`,
    b: 'block',
    m: 'tmsg',
    e: 'block',
  },
  [...listPathEdges('o s b'), 'o origindst m', 'm defdst e'],
];

t.test('startthread starts a thread at its origin, by index in v8 and by mask in v9', async (t) => {
  t.strictSame(listMessages(...createThreadStart(1), 'v8'), ['m@3/1']);
  t.strictSame(listMessages(...createThreadStart(2), 'v9'), ['m@3/1']);
});

t.test('starting a thread without an origin is a fault', async (t) => {
  const { master } = startMaster(...createThreadStart(2));
  master.advanceTo(10 * MS);
  t.strictSame([...master.faults], ['Thread 2 of CPU 0 was started with no origin.']);
});

t.test('threads with equal deadlines run in the order of their first use', async (t) => {
  const { master, messages } = startMaster(...LOOP);
  master.startPattern('P', 0, 7);
  master.advanceTo(2 * MS);
  t.strictSame(messages, ['m@0/0', 'm@0/7', 'm@1/0', 'm@1/7']);
});

t.test('a thread is identified by CPU and index, and the index is limited', async (t) => {
  const { master } = startMaster(...LOOP);
  t.hasStrict(master.getThread(1, 0), { cpu: 1, index: 0, origin: undefined });
  t.throws(() => master.getThread(0, 8), /must be 0 to 7; received 8/);
});

t.test('actions run in order of due time, and then of scheduling', async (t) => {
  const master = new DataMaster(buildSchedule(...LOOP));
  const order = [];
  for (const [index, dueNs] of [20, 10, 20, 10].entries()) master.scheduleAction(dueNs, () => order.push(index));
  master.advanceTo(30);
  t.strictSame(order, [1, 3, 0, 2]);
});

t.test('stopPattern ends the thread at the exit block', async (t) => {
  const { master, messages } = startMaster(...LOOP);
  master.stopPattern('P');
  master.advanceTo(10 * MS);
  t.strictSame(messages, ['m@0/0']);
});

t.test('abortPattern ends only the threads of that pattern', async (t) => {
  const { master } = startMaster(...LOOP);
  master.advanceTo(MS);
  master.abortPattern('Q');
  t.equal(master.getThread(0, 0).cursor.pattern, 'P');
  master.abortPattern('P');
  t.equal(master.getThread(0, 0).cursor, undefined);
});

t.test('a pattern must have exactly one entry', async (t) => {
  t.throws(() => startMaster(...LOOP).master.startPattern('Q', 0), /"Q" has 0 nodes with patentry. Choose from P/);
  t.throws(() => startMaster({ a: 'block patentry=1', b: 'block patentry=1' }), /"P" has 2 nodes/);
});

t.test('a host command to a missing or full queue is rejected', async (t) => {
  const { master } = startMaster(...LOOP);
  const sendNoop = (name, priority) => master.sendCommand(master.schedule.nodes.get(name), priority, NOOP);
  t.throws(() => sendNoop('m', 0), /"m" is not a block with a qlo/);
  t.throws(() => sendNoop('b', 1), /"b" is not a block with a qhi/);
  for (let count = 0; count < QUEUE_DEPTH; count++) sendNoop('b', 0);
  t.throws(() => sendNoop('b', 0), { kind: 'refused' });
});

t.test("a schedule's command to a full queue is a fault", async (t) => {
  const nodes = { c: 'noop patentry=1', b: 'block', q: 'block qlo=1' };
  const { master } = startMaster(nodes, [...listPathEdges('c b c'), 'c target q']);
  master.advanceTo((QUEUE_DEPTH - 1) * MS);
  t.equal(master.faults.size, 0);
  master.advanceTo(QUEUE_DEPTH * MS);
  t.match([...master.faults].join(), /^"c" wrote to a full queue of "q"/);
});

t.test('a wait loop of 10^9 iterations takes few steps', async (t) => {
  const { master } = startMaster({ b: 'block tperiod=10 patentry=1' }, ['b defdst b']);
  t.equal(master.advanceTo(10e9, 100), true);
});

t.test('a schedule with a memory edge cannot be simulated', async (t) => {
  t.throws(() => startMaster({ a: 'block' }, ['a write a'], 'v9'), /"a" has a write edge/);
});

t.test('an action runs before a thread that is due at the same time', async (t) => {
  const { master, messages } = startMaster(...LOOP);
  master.scheduleAction(-PREPARATION_NS, () => master.abortPattern('P'));
  master.advanceTo(10 * MS);
  t.strictSame(messages, []);
});

for (const [cpu, isStarted] of [
  [0, false],
  [1, true],
]) {
  t.test(`while a thread of CPU 0 is due, a thread of CPU ${cpu} ${isStarted ? 'starts' : 'waits'}`, async (t) => {
    const nodes = { m: 'tmsg patentry=1', b: 'block', other: `block cpu=${cpu} pattern=Q patentry=1` };
    const { master } = startMaster(nodes, listPathEdges('m b m'));
    master.advanceTo(MS, 1);
    master.startPattern('Q', 5 * MS, 1);
    master.advanceTo(MS, 1);
    t.equal(master.getThread(cpu, 1).cursor !== undefined, isStarted);
  });
}

t.test('with skipsIterations false, each iteration of a wait loop is a step', async (t) => {
  const { master } = startMaster({ b: 'block tperiod=10 patentry=1' }, ['b defdst b']);
  master.skipsIterations = false;
  t.strictSame([master.advanceTo(10e9, 100), master.getThread(0, 0).timeSumNs], [false, 1000]);
});

t.test('a flow that leaves a self-loop skips no iteration', async (t) => {
  const { master, messages } = startMaster({ b: 'block qlo=1 patentry=1', m: 'tmsg', e: 'block' }, [
    'b defdst b',
    'm defdst e',
  ]);
  const { nodes } = master.schedule;
  master.sendCommand(nodes.get('b'), 0, { type: 'flow', validNs: -Infinity, quantity: 1, destination: nodes.get('m') });
  master.advanceTo(100 * MS);
  t.strictSame(messages, ['m@1/0']);
});

t.test("a wait loop skips no iteration past a pending thread's command", async (t) => {
  const nodes = {
    s: 'startthread thread=1 patentry=1',
    loop: 'block qlo=1',
    c: `flow toffs=${5 * MS}`,
    m: 'tmsg',
    e: `block tperiod=${10 * MS}`,
  };
  const edges = [...listPathEdges('s loop loop'), 'c target loop', 'c flowdst m', 'c defdst e', 'm defdst e'];
  const listLoopMessages = (skipsIterations) => {
    const { master, messages } = startMaster(nodes, edges);
    master.skipsIterations = skipsIterations;
    master.getThread(0, 1).origin = master.schedule.nodes.get('c');
    master.advanceTo(100 * MS);
    return messages;
  };
  t.strictSame([true, false].map(listLoopMessages), [['m@7/0'], ['m@7/0']]);
});
