import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import t from 'tap';
import { NoReplyError } from '../../../../../tree/base/errors.ts';
import { NdArray, PyObject, PyTuple, decodePickle, encodePickle } from '../../../../../tree/protocol/pickle/index.ts';
import { connectToRogue } from '../../../../../tree/server/rogue/client/client.ts';
import { ZmtpSocket } from '../../../../../tree/transport/tcp/zmtp-socket.ts';
import { injectFailure } from '../../../../support/memory-board.ts';
import { findFreePort } from '../../../../support/ports.ts';
import { createTemporaryDirectory } from '../../../../support/programs.ts';
import { openRig } from '../../../../devices/daq/runs.ts';
import { openBoard, serveBoard } from './served-board.ts';

function connectSocket(t, port, type) {
  let controller;
  const reader = new ReadableStream({ start: (value) => (controller = value) }).getReader();
  const events = { onReady() {}, onClose() {}, onMessage: (frames) => controller.enqueue(frames.at(-1)) };
  const socket = new ZmtpSocket(connect(port, '127.0.0.1'), type, events);
  t.after(() => socket.destroy());
  const receiveMessage = async () => (await reader.read()).value;
  const sendRequest = (bytes) => (socket.send([Buffer.alloc(0), bytes]), receiveMessage());
  return { receiveMessage, sendRequest };
}

function connectClient(t, port) {
  const { sendRequest } = connectSocket(t, port + 1, 'DEALER');
  return async (path, attr, args = [], kwargs = {}) => {
    const fields = { path, attr, args: new PyTuple(args), kwargs: new Map(Object.entries(kwargs)) };
    const reply = decodePickle(await sendRequest(encodePickle(new Map(Object.entries(fields)))));
    if (reply instanceof PyObject && reply.callable.name === 'Exception') throw new Error(reply.args[0]);
    return reply;
  };
}

async function startServer(t, writable = ['**'], options = {}) {
  const board = await openBoard(t);
  const port = await findFreePort(3);
  const server = await serveBoard(t, board.root, { port, writable, ...options });
  return { ...board, ...server, port, call: connectClient(t, port) };
}

t.test('values have the Python types that Rogue uses', async (t) => {
  const { call } = await startServer(t);
  const values = { Word: 7n, Wide: 2n ** 96n - 2n, Mode: 5n, Gain: 2, Table: new NdArray('u4', [4], [1n, 2n, 3n, 4n]) };
  for (const [name, value] of Object.entries(values)) {
    t.equal(await call(`Root.${name}`, 'set', [value]), null);
    t.strictSame(await call(`root.${name}`, 'get'), value);
  }
  t.equal(await call('Root.Mode', 'valueDisp'), 'Fast');
  t.equal(await call('Root.Mode', 'parseDisp', ['Off']), 0n);
  t.equal(await call('Root.Word', 'genDisp', [255n]), '0xff');
  t.equal(await call('Root.Double', '__call__', ['21']), 42n);
});

t.test('index selects the elements of an array', async (t) => {
  const { call, root } = await startServer(t);
  await call('Root.Table', 'set', [[8n, 9n]], { index: 2n });
  await call('Root.Table', 'setDisp', ['0x5'], { index: 0n });
  t.strictSame(await root.Table.get(), [5, 0, 8, 9]);
  t.equal(await call('Root.Table', 'get', [], { index: 3n }), 9n);
  await t.rejects(call('Root.Table', 'get', [], { index: 4n }), /from -1 to 3; received 4/);
  await t.rejects(call('Root.Table', 'set', [[1n, 2n]], { index: 3n }), /1 to 1 values at index 3/);
});

t.test('an invalid request is an exception', async (t) => {
  const { call } = await startServer(t);
  await t.rejects(call('Root.Missing', 'set', [1n]), /has no "Missing"/);
  await t.rejects(call('Other.Word', 'get'), /must start with "Root"/);
  await t.rejects(call('Root.Word', 'constructor'), /no attribute "constructor"/);
  await t.rejects(call('Root.Word', '__call__'), /not a command/);
  await t.rejects(call('Root.Status', 'set', [1n]), /read-only/);
  await t.rejects(call('Root.Word', 'set', [1n], { write: false }), /write=False/);
  await t.rejects(call('Root.Word', 'get', [], { unknown: 1n }), /unknown or repeated/);
  await t.rejects(call(1n, 'get'), /must be a dict/);
});

t.test('records and properties describe the tree', async (t) => {
  const { call } = await startServer(t, ['Word']);
  t.equal((await call('__ROOT__', null)).args[0].get('class'), 'Root');
  t.equal((await call('Root', 'nodes')).get('Double').args[0].get('class'), 'BaseCommand');
  t.has(Object.fromEntries(await call('Root.Word', 'properties')), { mode: 'RW', typeStr: 'UInt32', disp: '{:#x}' });
  t.equal(await call('Root.Gain', 'mode'), 'RO');
});

t.test('an unlisted write is refused and logged', async (t) => {
  const { call, root, entries } = await startServer(t, ['Table[1]']);
  await t.rejects(call('Root.Table', 'set', [[1n, 2n]]), /--rogue-write/);
  t.strictSame(await root.Table.get(), [0, 0, 0, 0]);
  t.match(entries, [{ op: 'set', what: 'Table=[1, 2]', who: /\(Rogue\)$/ }, { error: /--rogue-write/ }]);
  t.equal(JSON.parse(await call('Root.SystemLog', 'get')).length, 2);
  t.equal(await call('Root.Table', 'set', [2n], { index: 1n }), null);
});

t.test('a read-only client cannot write a listed node', async (t) => {
  const { call } = await startServer(t, ['Word', 'Fifo'], { readOnly: true });
  await t.rejects(call('Root.Word', 'set', [1n]), /may only read/);
  await t.rejects(call('Root.Fifo', 'get'), /may only read/);
});

t.test('a wildcard excludes confirmations, files and read side effects', async (t) => {
  const { call } = await startServer(t);
  await t.rejects(call('Root.Erase', '__call__'), /--rogue-write/);
  await t.rejects(call('Root.EraseIndirectly', '__call__'), /Erase requires confirmation/);
  await t.rejects(call('Root.Directory', 'set', ['data']), /--rogue-write/);
  await t.rejects(call('Root.SaveConfig', '__call__', [createTemporaryDirectory(t)('a.yml')]), /--rogue-write/);
  await t.rejects(call('Root.Fifo', 'get'), /side effect/);
  await t.rejects(call('Root.Fifo', 'value'), /not been read/);
});

t.test('exact paths allow confirmations, files and read side effects', async (t) => {
  const { call, root } = await startServer(t, ['Erase', 'Fifo', 'Root.SaveConfig', 'LoadConfig', 'Word']);
  const file = createTemporaryDirectory(t)('a.yml');
  t.equal(await call('Root.Erase', '__call__', [1n]), 'erased');
  t.equal(await call('Root.Fifo', 'get'), 0n);
  await call('Root.SaveConfig', '__call__', [file]);
  t.ok(existsSync(file));
  await root.Word.set(3);
  await call('Root.LoadConfig', '__call__', [file]);
  t.equal(await root.Word.get(), 0);
});

t.test('a long command does not block another client', async (t) => {
  const { call, port } = await startServer(t);
  const result = call('Root.Wait', '__call__');
  await connectClient(t, port)('Root.Release', '__call__');
  t.equal(await result, 42n);
});

t.test('the text port keeps wide integers exact', async (t) => {
  const { port } = await startServer(t);
  const { sendRequest } = connectSocket(t, port + 2, 'DEALER');
  const sendText = async (text) => String(await sendRequest(Buffer.from(text)));
  t.equal(await sendText(`{"path":"Root.Wide","attr":"set","args":[${2n ** 95n + 1n}]}`), 'None');
  t.equal(await sendText('{"path":"Root.Wide","attr":"get"}'), `${2n ** 95n + 1n}`);
  t.match(await sendText('{'), /^EXCEPTION: .*must be JSON/);
});

t.test('an accessed value is polled, and a failed poll is published as an alarm', async (t) => {
  const { call, port, link, clock } = await startServer(t);
  await call('Root.Word', 'get');
  const { receiveMessage } = connectSocket(t, port, 'SUB');
  const receiveUpdate = async (path) => decodePickle(await receiveMessage()).get(path)?.state ?? receiveUpdate(path);
  t.type((await receiveUpdate('Root.Time')).get('value'), 'number');
  t.equal((await receiveUpdate('Root.Word')).get('severity'), 'None');
  injectFailure(link, new NoReplyError('No reply.'));
  await clock.advance(1000);
  t.has(Object.fromEntries(await receiveUpdate('Root.Word')), { severity: 'AlarmMajor', valueDisp: '0x0 (stale)' });
  await t.rejects(call('Root.Word', 'value'), /No reply/);
});

t.test('invalid options are refused', async (t) => {
  const { root, port } = await startServer(t);
  await t.rejects(serveBoard(t, root, { port }), /Cannot serve Rogue's clients on port/);
  await t.rejects(serveBoard(t, root, { port: 65_534 }), /from 0 to 65533/);
  await t.rejects(serveBoard(t, root, { port, writable: ['Status'] }), /read-only/);
  await t.rejects(serveBoard(t, root, { port, writable: ['Dir*'] }), /matches no writable node/);
});

for (const hasSavedPaths of [true, false])
  t.test(`updates resume after a restart ${hasSavedPaths ? 'with' : 'without'} the saved paths`, async (t) => {
    const stateDirectory = createTemporaryDirectory(t)('state');
    const { call, close, root, port, clock } = await startServer(t, [], { stateDirectory });
    await clock.advance(10_000);
    await call('Root.Word', 'get');
    await close();
    await root.Word.set(77);
    await serveBoard(t, root, { port, ...(hasSavedPaths && { stateDirectory }) });
    const { receiveMessage } = connectSocket(t, port, 'SUB');
    let updates = new Map();
    while (!updates.has('Root.Word')) updates = decodePickle(await receiveMessage());
    t.equal(updates.get('Root.Word').state.get('value'), 77n);
    t.equal(updates.has('Root.Gain'), !hasSavedPaths);
  });

t.test("scamp's Rogue client browses, reads, writes and runs commands", async (t) => {
  const { root, url } = await startServer(t);
  const remote = await connectToRogue({ url });
  const values = { Word: 7, Wide: 2n ** 96n - 2n, Mode: 'Fast', Gain: 1.5, Table: [1, 2, 3, 4] };
  try {
    for (const [name, value] of Object.entries(values)) {
      await remote.node(name).set(value);
      t.strictSame([await root.node(name).get(), await remote.node(name).get()], [value, value]);
    }
    await remote.node('Modes').set([5, 0]);
    t.strictSame(await root.Modes.get(), ['Fast', 'Off']);
    t.strictSame(await remote.node('Names').get(), ['a', 'b c']);
    t.equal(await remote.node('Double').exec(21), 42);
    t.equal(remote.node('Time').info.hidden, true);
    await t.rejects(remote.node('Mode').set('(unlabeled)'), /Rogue reported/);
  } finally {
    await remote.close();
  }
});

t.test('index is keyword-only for get and set', async (t) => {
  const { call } = await startServer(t);
  await t.rejects(call('Root.Table', 'set', [1n, 2n]), /at most 1 positional/);
  await t.rejects(call('Root.Table', 'get', [2n]), /at most 0 positional/);
});

t.test('ReadDevice publishes the values without a side effect, and raises a failed read', async (t) => {
  const { call, port, clock, link } = await startServer(t, []);
  await clock.advance(10_000);
  const { receiveMessage } = connectSocket(t, port, 'SUB');
  await receiveMessage();
  t.equal(await call('Root.ReadDevice', '__call__', [true]), null);
  const updates = decodePickle(await receiveMessage());
  t.strictSame([updates.has('Root.Status'), updates.has('Root.Fifo')], [true, false]);
  injectFailure(link, new NoReplyError('No reply.'));
  await t.rejects(call('Root.ReadDevice', '__call__'), /No reply/);
});

t.test('an unauthorized user is rejected on each port', async (t) => {
  const { root } = await openBoard(t);
  const port = await findFreePort(3);
  await serveBoard(t, root, { port, authenticate: async () => undefined });
  for (const offset of [0, 1, 2]) {
    const socket = connect(port + offset, '127.0.0.1');
    const [reply] = await once(socket, 'data');
    socket.destroy();
    t.match(reply.toString('latin1'), /ERROR.400$/s);
  }
});

t.test('a listed register is not writable while a run owns it', async (t) => {
  const { root } = await openRig(t);
  const port = await findFreePort(3);
  const path = 'Xpm.XPM.XpmApp.Group[0].l0En';
  await serveBoard(t, root, { port, writable: [path] });
  const call = connectClient(t, port);
  await root.RunControl.Step.exec(1);
  await t.rejects(call(`root.${path}`, 'set', [1n]), /an unrecorded run/);
  await root.RunControl.Stop.exec();
  t.equal(await call(`root.${path}`, 'set', [0n]), null);
});
