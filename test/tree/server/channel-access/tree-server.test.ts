import t from 'tap';
import { device, strobe, uint, variable } from '../../../../tree/model/index.ts';
import { Op, encodeText } from '../../../../tree/protocol/channel-access/messages.ts';
import { Monitors } from '../../../../tree/server/channel-access/monitors.ts';
import { serveEpics } from '../../../../tree/server/channel-access/tree-server.ts';
import { connectCircuit } from '../../../support/ca-client.ts';
import { createLoopbackEnvironment } from '../../../support/epics.ts';
import { openSourceBoard } from '../../../support/source-board.ts';

t.test('a search for an element of an array that is not in registers does not stop the server', async (t) => {
  const board = device('Test board', { Pair: variable('Pair', { type: 'uint', length: 2, get: () => [4, 5] }) });
  const root = await openSourceBoard(t, board);
  const env = await createLoopbackEnvironment();
  const server = await serveEpics(root, { prefix: 'T', env });
  t.after(() => server.close());
  const monitors = new Monitors(env);
  t.after(() => monitors.close());
  monitors.subscribe('T:Pair[0]', () => t.fail('The element was found.'));
  t.strictSame((await new Promise((resolve) => monitors.subscribe('T:Pair.NELM', resolve))).values, [2]);
});

t.test('a PV name may contain a subscript with a colon', async (t) => {
  const lane = device('', { 'Mask[3:0]': uint(0, '', { bits: 28, byteOrder: 'big', reset: 0xff00_0001 }) });
  const root = await openSourceBoard(t, device('', { 'Lane[7]': lane }));
  const env = await createLoopbackEnvironment();
  const server = await serveEpics(root, { prefix: 'T', env });
  t.after(() => server.close());
  const monitors = new Monitors(env);
  t.after(() => monitors.close());
  const { values } = await new Promise((resolve) => monitors.subscribe('T:Lane[7]:Mask[3:0]', resolve));
  t.strictSame(values, [0xff00_0001]);
});

const BOARD = device('Test board', {
  Block: device('Block', {
    Gain: uint(0x0, 'Gain'),
    Polarity: uint(0x4, 'Polarity', { confirm: 'The position is lost.' }),
    Status: uint(0x8, 'Status', { access: 'ro' }),
    Fifo: uint(0xc, 'FIFO', { access: 'ro', effect: 'fifo' }),
    Fire: strobe(0x10, 'Fire'),
  }),
});
const ACCESS_BY_RIGHTS = { 1: 'ro', 3: 'rw' };

/** Returns the access of each PV under `pvPrefix` that exists, by node name. */
async function getAccessByName(t, options, pvPrefix = 'T:Block:') {
  const env = await createLoopbackEnvironment();
  const server = await serveEpics(await openSourceBoard(t, BOARD), { prefix: 'T', env, ...options });
  t.after(() => server.close());
  const names = Object.keys(BOARD.nodes.Block.nodes);
  const requests = names.map((name, p1) => ({ op: Op.createChannel, p1, payload: encodeText(pvPrefix + name) }));
  const rights = (await connectCircuit(t, env)(...requests)).filter(({ op }) => op === Op.accessRights);
  return Object.fromEntries(rights.map(({ p1, p2 }) => [names[p1], ACCESS_BY_RIGHTS[p2]]));
}

for (const [title, options, expected] of [
  ['by default, values without read side effects are read-only', {}, { Gain: 'ro', Polarity: 'ro', Status: 'ro' }],
  ['paths limits the served nodes', { prefix: 'T:', paths: ['Block.Status'] }, { Status: 'ro' }],
  [
    'a writable wildcard excludes commands and nodes that require a confirmation',
    { writable: ['Block.*'] },
    { Gain: 'rw', Polarity: 'ro', Status: 'ro' },
  ],
  [
    'an exact writable path is served even if paths omits it',
    { paths: ['Block.Status'], writable: ['Block.Polarity', 'Block.Fire'] },
    { Polarity: 'rw', Status: 'ro', Fire: 'rw' },
  ],
]) {
  t.test(title, async (t) => {
    t.strictSame(await getAccessByName(t, options), expected);
  });
}

t.test('a name with another prefix is not found', async (t) => {
  t.strictSame(await getAccessByName(t, {}, 'U:Block:'), {});
});

t.test('an invalid prefix and a read-only writable path are rejected', async (t) => {
  await t.rejects(getAccessByName(t, { prefix: 'a b' }), /PV prefix must .*; received "a b"/);
  await t.rejects(getAccessByName(t, { writable: ['Block.Status'] }), /read-only/);
});
