import t from 'tap';
import { dispatchRequest } from '../../../../../tree/server/rogue/server/dispatcher.ts';
import { NodeAccess } from '../../../../../tree/server/rogue/server/node-access.ts';
import { PollSelection } from '../../../../../tree/server/rogue/server/poll-selection.ts';
import { Publisher } from '../../../../../tree/server/rogue/server/publisher.ts';
import { WriteList } from '../../../../../tree/server/rogue/server/write-list.ts';
import { createServedTree, openBoard } from './served-board.ts';

const { root, clock } = await openBoard(t);
const { tree, standardNodes } = await createServedTree(root);
const publisher = new Publisher(tree, standardNodes, new PollSelection(tree, clock.host));
const access = new NodeAccess(tree, new WriteList(root, standardNodes, ['**']), publisher, () => {});
const sendRequest = (path, attr, ...args) =>
  dispatchRequest(access, { name: 'a', mayWrite: true }, { path, attr, args, kwargs: new Map() });

t.test('a node is exactly one of a device, a variable and a command', async (t) => {
  const getFlags = (path) => ['isDevice', 'isVariable', 'isCommand'].map((attr) => sendRequest(path, attr));
  t.strictSame(getFlags('Root'), [true, false, false]);
  t.strictSame(getFlags('Root.Word'), [false, true, false]);
  t.strictSame(getFlags('Root.Double'), [false, false, true]);
});

t.test("node returns a child's record, with the keyword-only parameters of its methods", async (t) => {
  const [record] = sendRequest('Root', 'node', 'Word').args;
  t.strictSame(Object.fromEntries(record.get('funcs').get('post')), { args: ['value'], kwargs: ['index'] });
  t.throws(() => sendRequest('Root', 'node', 1n), /must be a child's name; received 1/);
});

t.test('only a device has an implicit enable, which is not writable', async (t) => {
  t.equal(sendRequest('Root.enable', 'value'), true);
  t.throws(() => sendRequest('Root.enable', 'set', false), /"enable"/);
  t.throws(() => sendRequest('Root.Word.enable', 'value'), /"enable"/);
});
