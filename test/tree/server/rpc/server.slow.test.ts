import { readFileSync } from 'node:fs';
import t from 'tap';
import { Dealer } from 'zeromq';
import { open } from 'scamp';
import { open as openSource } from '../../../../tools/api/open.ts';
import { serveTree } from '../../../../tree/server/rpc/server.ts';
import { runScamp } from '../../../support/cli.ts';
import { createTemporaryDirectory, startService } from '../../../support/programs.ts';
import { captureError, openTree } from '../../../support/trees.ts';

const SERVE = 'serve --sim --board encoder-kcu105 --listen 127.0.0.1:0';
const PAD = 'Core.AxiVersion.ScratchPad';

t.test('a client has the same interface, and the same errors', async (t) => {
  const service = await startService(t, `${SERVE} --metrics 0 --metric ${PAD}`);
  const root = await openTree(t, { server: service.server, timeoutMs: 2000 });
  await root.node(PAD).set(12);
  t.strictSame([await root.node(PAD).get(), typeof (await root.Core.AxiVersion.GitHash.get())], [12, 'bigint']);
  t.equal((await captureError(root.node(PAD).set(-1))).kind, 'input');
  t.match(await (await fetch(service.metrics)).text(), /ScratchPad.* 12\n/);
  await service.stop('SIGKILL');
  t.match((await captureError(root.node(PAD).get())).kind, /link-lost|no-reply/);
});

t.test('50 clients watch at the bus traffic of one', async (t) => {
  let reads = 0;
  const local = await openSource({ sim: true, board: 'encoder-kcu105', realTime: true, trace: () => reads++ });
  const server = await serveTree(local, { url: 'tcp://127.0.0.1:0' });
  t.after(() => server.close().then(() => local.close()));
  const clients = await Promise.all(
    Array.from({ length: 50 }, () => openTree(t, { server: server.url, timeoutMs: 30_000 })),
  );
  const waitForPolls = (client, count) =>
    new Promise((resolve) => client.watch(['App.Fmc.Position'], () => --count === 0 && resolve(), { periodMs: 100 }));
  await Promise.all(clients.map((client) => waitForPolls(client, 1)));
  const initialReads = reads;
  const startMs = performance.now();
  await waitForPolls(clients[0], 10);
  t.ok(reads - initialReads <= (performance.now() - startMs) / 100 + 3, `${reads - initialReads} reads`);
});

t.test('keys determine read and write access, and writes are logged by name', async (t) => {
  const file = createTemporaryDirectory(t);
  await Promise.all(['host', 'reader', 'writer', 'unknown'].map((name) => runScamp(`keygen ${file(name)}`)));
  const keys = `--key ${file('host.key')} --allow-read ${file('reader.pub')} --allow-write ${file('writer.pub')} --log ${file('log')}`;
  const { server } = await startService(t, `${SERVE} ${keys}`);
  const getClientOptions = (name) => ({ server, key: file(`${name}.key`), serverKey: file('host.pub') });
  await (await openTree(t, getClientOptions('writer'))).node(PAD).set(3);
  const pad = (await openTree(t, getClientOptions('reader'))).node(PAD);
  t.equal((await captureError(pad.set(4))).kind, 'refused');
  t.equal(await pad.get(), 3);
  for (const options of [getClientOptions('unknown'), { server }])
    t.match((await captureError(open(options))).message, /key/);
  t.match(readFileSync(file('log'), 'utf8'), /"who":"writer/);
  await t.rejects(serveTree(undefined, { url: 'tcp://0.0.0.0:0' }), /requires keys/);
});

t.test('malformed and oversized messages are rejected, and the server keeps running', async (t) => {
  const { server } = await startService(t, SERVE);
  const socket = new Dealer({ linger: 0 });
  t.after(() => socket.close());
  socket.connect(server);
  for (const text of [
    '{',
    'null',
    '{"id":1,"op":"constructor"}',
    '{"id":2,"op":"read","paths":[5]}',
    '{"id":3,"op":"write","paths":["x"]}',
  ]) {
    await socket.send(text);
    t.equal(JSON.parse((await socket.receive())[0]).error.kind, 'input', text);
  }
  await socket.send(Buffer.alloc(33 << 20));
  t.equal(await (await openTree(t, { server, timeoutMs: 10_000 })).node(PAD).get(), 0);
});

t.test('a rig joins the trees of servers to its own boards', async (t) => {
  const { server } = await startService(t, SERVE);
  const rig = createTemporaryDirectory(t)(
    'rig.yml',
    `boards: { Card: { board: kcu1500-pgp4, link: 'sim:' } }\nservers: { Remote: { url: '${server}' } }`,
  );
  const root = await openTree(t, { rig });
  await root.setAll({ [`Remote.${PAD}`]: 1, 'Card.AxiPcieCore.AxiVersion.ScratchPad': 2 });
  t.strictSame(
    (await root.readAll(['**.ScratchPad'])).map(({ value }) => value),
    [2, 1],
  );
});
