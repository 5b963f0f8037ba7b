import t from 'tap';
import { Block } from '../../../devices/data-master/block.ts';
import { buildSchedule } from './build-schedule.ts';

const PERIOD_NS = 100;

function createBlock(successor = 'next', type = `block tperiod=${PERIOD_NS} qlo=1`) {
  const { nodes } = buildSchedule({ self: type, next: 'block', other: 'block' }, [`self defdst ${successor}`]);
  const block = new Block(nodes.get('self'));
  const enqueueCommand = ({ priority = 0, destination, ...command }) =>
    block.queues[priority].push({
      type: 'flow',
      validNs: 0,
      quantity: 1,
      destination: nodes.get(destination),
      ...command,
    });
  /** Returns the name of the successor that each execution selects. */
  const listSuccessors = (count, nowNs = 0) =>
    Array.from({ length: count }, () => {
      block.executeCommand(nowNs);
      return block.next?.name;
    });
  return { block, enqueueCommand, listSuccessors };
}

for (const [title, commands, expected] of [
  ['no command selects the default', [], ['next']],
  ['a flow applies quantity times', [{ destination: 'other', quantity: 2 }], ['other', 'other', 'next']],
  ['a permanent flow replaces the default', [{ destination: 'other', permanent: true }], ['other', 'other']],
  ['a flow without a destination ends the thread', [{}], [undefined, 'next']],
  ['a noop delays the next command', [{ type: 'noop' }, { destination: 'other' }], ['next', 'other']],
  ['a higher priority is first', [{ destination: 'other' }, { priority: 2, destination: 'self' }], ['self', 'other']],
  ['a command that is not yet valid blocks its queue', [{ validNs: 1 }, { destination: 'other' }], ['next', 'next']],
  ['a command of quantity 0 is discarded', [{ destination: 'other', quantity: 0 }], ['next']],
  ['quantity 0 repeats the block for a queued command', [{ quantity: 0 }, { destination: 'other' }], ['self', 'other']],
  [
    'a flush clears only the selected queues, and can override the successor',
    [
      {},
      { priority: 1, destination: 'other' },
      { type: 'flush', priority: 2, flushes: [true, false], destination: 'self' },
    ],
    ['self', 'other', 'next'],
  ],
]) {
  t.test(title, async (t) => {
    const { enqueueCommand, listSuccessors } = createBlock();
    commands.forEach(enqueueCommand);
    t.strictSame(listSuccessors(expected.length), expected);
  });
}

t.test('a wait replaces the period once', async (t) => {
  const { block, enqueueCommand } = createBlock();
  enqueueCommand({ type: 'wait', waitNs: 7 });
  block.executeCommand(0);
  t.equal(block.periodNs, 7);
  block.executeCommand(0);
  t.equal(block.periodNs, PERIOD_NS);
});

t.test('hasQueue is true for the declared queues', async (t) => {
  const { block } = createBlock();
  t.strictSame([block.hasQueue(0), block.hasQueue(1)], [true, false]);
});

for (const [title, [successor, type], commands, expectedCount] of [
  ['a default self-loop', ['self'], [], 9],
  ['a default to another node', [], [], 0],
  ['an aligned self-loop', ['self', 'blockalign tperiod=100'], [], 0],
  ['a self-loop of period 0', ['self', 'block tperiod=0'], [], 0],
  ['a flow to itself of quantity 4', [], [{ destination: 'self', quantity: 4 }], 3],
  ['a flow to another node', ['self'], [{ destination: 'other', quantity: 4 }], 0],
  ['a noop', ['self'], [{ type: 'noop', quantity: 4 }], 0],
  ['a self-loop with a command that is valid after 5 periods', ['self'], [{ validNs: 5 * PERIOD_NS }], 4],
]) {
  t.test(`of 10 periods of ${title}, ${expectedCount} are skipped`, async (t) => {
    const { block, enqueueCommand } = createBlock(successor, type);
    commands.forEach(enqueueCommand);
    t.equal(block.skipIterations(0, 10 * PERIOD_NS), expectedCount);
  });
}

t.test("skipped iterations reduce the flow's quantity", async (t) => {
  const { block, enqueueCommand } = createBlock();
  enqueueCommand({ destination: 'self', quantity: 20 });
  block.skipIterations(0, 10 * PERIOD_NS);
  t.equal(block.queues[0][0].quantity, 11);
});
