import t from 'tap';
import { local } from '../../../../tree/model/index.ts';
import { createConnector } from '../../../../tree/server/rpc/channels.ts';
import { connect } from '../../../../tree/server/rpc/client.ts';
import { generateKey } from '../../../../tree/server/rpc/keys.ts';
import { serveTree } from '../../../../tree/server/rpc/server.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { createSoftwareTree } from '../../../support/software-tree.ts';

const [host, reader, writer, unlisted] = await Promise.all(['host', 'reader', 'writer', 'unlisted'].map(generateKey));
const createFile = createTemporaryDirectory(t);
const writeKey = (key) => createFile(key.name, JSON.stringify(key));

async function connectWithKey(t, key, serverOptions = {}, timeoutMs = 10_000) {
  const options = { url: '127.0.0.1:0', key: host, readers: [reader], writers: [writer], ...serverOptions };
  const server = await serveTree(await createSoftwareTree(t, { Gain: local('', 0) }), options);
  t.teardown(() => server.close());
  const root = await connect({ url: server.url, key: writeKey(key), serverKey: writeKey(host), timeoutMs });
  t.teardown(() => root.close());
  return root;
}

t.test("a writer's write is logged under the key's name", async (t) => {
  const entries = [];
  await (await connectWithKey(t, writer, { log: (entry) => entries.push(entry) })).Gain.set(1);
  t.hasStrict(entries, [{ who: 'writer', what: 'Gain=1' }]);
});

t.test('a reader cannot write, nor can a writer of a read-only server', async (t) => {
  await t.rejects((await connectWithKey(t, reader)).Gain.set(1), /reader may only read/);
  await t.rejects((await connectWithKey(t, writer, { readOnly: true })).Gain.set(1), /writer may only read/);
});

t.test('an unlisted key receives no reply', async (t) => {
  await t.rejects(connectWithKey(t, unlisted, {}, 200), /did not respond/);
});

t.test('a listed key with another token is rejected', async (t) => {
  const readers = [{ ...reader, tokenHash: unlisted.tokenHash }];
  await t.rejects(connectWithKey(t, reader, { readers }), /client key is not authorized/);
});

t.test('a server key and client keys are required together', async (t) => {
  await t.rejects(connectWithKey(t, reader, { key: undefined }), /--key requires/);
  await t.rejects(connectWithKey(t, reader, { readers: [], writers: [] }), /--key requires/);
});

for (const token of [undefined, 5, 'unlisted']) {
  t.test(`a request with the token ${token} is not authorized`, async (t) => {
    const server = await serveTree(undefined, { url: '127.0.0.1:0', key: host, readers: [reader] });
    const connector = await createConnector({ url: server.url, key: writeKey(reader), serverKey: writeKey(host) });
    const { promise: reply, resolve } = Promise.withResolvers();
    const channel = connector.openChannel({ receiveText: resolve });
    t.after(() => {
      channel.close();
      return server.close();
    });
    channel.send(JSON.stringify({ id: 1, op: 'ping', token }));
    t.match(JSON.parse(await reply).error.reason, /client key is not authorized/);
  });
}
