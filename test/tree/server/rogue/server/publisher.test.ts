import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { decodePickle } from '../../../../../tree/protocol/pickle/index.ts';
import { PollSelection } from '../../../../../tree/server/rogue/server/poll-selection.ts';
import { Publisher } from '../../../../../tree/server/rogue/server/publisher.ts';
import { createServedTree, openBoard } from './served-board.ts';

async function createPublisher(t) {
  const board = await openBoard(t);
  const { tree, standardNodes } = await createServedTree(board.root);
  const selection = new PollSelection(tree, board.clock.host);
  const publisher = new Publisher(tree, standardNodes, selection);
  t.after(() => publisher.stop());
  return { ...board, publisher, selection, standardNodes };
}

/** Adds a subscriber, and returns the latest VariableValue state of each path. */
async function collectUpdates(publisher) {
  const updates = new Map();
  publisher.addSubscriber((message) => {
    for (const [path, { state }] of decodePickle(message)) updates.set(path, Object.fromEntries(state));
  });
  await setImmediate();
  return updates;
}

t.test('polls run only while a subscriber is connected, and skip read side effects', async (t) => {
  const { root, link, clock, publisher, selection } = await createPublisher(t);
  const addresses = [];
  link.before = (_, address) => void addresses.push(address);
  selection.markAccessed(root.Word);
  selection.markAccessed(root.Fifo);
  await clock.advance(2000);
  t.strictSame(addresses, []);
  const removeSubscriber = publisher.addSubscriber(() => {});
  await setImmediate();
  t.strictSame(addresses, [0]);
  removeSubscriber();
  await clock.advance(2000);
  t.strictSame(addresses, [0]);
});

t.test('a second subscriber receives the unchanged values', async (t) => {
  const { root, clock, publisher, selection } = await createPublisher(t);
  selection.markAccessed(root.Word);
  await collectUpdates(publisher);
  const updates = await collectUpdates(publisher);
  await clock.advance(2000);
  t.has(updates.get('Root.Word'), { value: 0n, severity: 'None' });
});

t.test('PollEn=False stops the polls and marks their values as stale, until PollEn=True', async (t) => {
  const { root, clock, publisher, selection, standardNodes } = await createPublisher(t);
  selection.markAccessed(root.Word);
  const updates = await collectUpdates(publisher);
  await standardNodes.PollEn.set(false);
  await clock.advance(2000);
  t.has(updates.get('Root.Word'), { valueDisp: '0x0 (stale)', severity: 'AlarmMajor' });
  await root.Word.set(4);
  await clock.advance(2000);
  t.equal(updates.get('Root.Word').severity, 'AlarmMajor');
  await standardNodes.PollEn.set(true);
  await clock.advance(2000);
  t.has(updates.get('Root.Word'), { value: 4n, severity: 'None' });
});

t.test('a saved path that is removed or not pollable is published as an alarm', async (t) => {
  const { publisher, selection } = await createPublisher(t);
  const saved = { accessedPaths: ['Root.Missing', 'Root.Fifo', 'Root.Word'], listedPaths: [], isComplete: true };
  selection.restoreSelection({ readSelection: () => saved, writeSelection: () => true });
  const updates = await collectUpdates(publisher);
  t.strictSame(
    saved.accessedPaths.map((path) => updates.get(path).severity),
    ['AlarmMajor', 'AlarmMajor', 'None'],
  );
});

t.test('a slow subscriber receives only the latest value', async (t) => {
  const { root, publisher } = await createPublisher(t);
  const drained = Promise.withResolvers();
  const messages = [];
  publisher.addSubscriber((message) => (messages.push(decodePickle(message)) === 1 ? drained.promise : undefined));
  for (const value of [1, 2, 3]) {
    await setImmediate();
    publisher.publishSample(root.Word, { value });
  }
  await setImmediate();
  drained.resolve();
  await setImmediate();
  t.equal(messages.length, 2);
  t.equal(messages[1].get('Root.Word').state.get('value'), 3n);
});
