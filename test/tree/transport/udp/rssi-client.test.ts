import t from 'tap';
import { wallClock } from '../../../../tree/base/clock.ts';
import { RssiClient } from '../../../../tree/transport/udp/rssi-client.ts';
import { serveUdp } from '../../../../tree/transport/udp/udp-server.ts';
import { createTestBus } from '../test-board.ts';

const OPTIONS = { clock: wallClock, timeoutMs: 5000 };

async function createClient(t) {
  const server = await serveUdp({ bus: createTestBus() });
  const client = new RssiClient({ ...server, version: 1 }, OPTIONS);
  const streams = [];
  t.after(() => Promise.all(streams.map((stream) => stream.close())).then(() => server.close()));
  const openStream = async (dest: number, onClose = () => {}) => {
    streams.push(await client.openStream(dest, onClose));
    return streams.at(-1);
  };
  return { server, client, openStream };
}

t.test('a destination has one stream at a time', async (t) => {
  const { openStream } = await createClient(t);
  await openStream(1);
  await t.rejects(openStream(1), /Destination 1 of .* is already in use/);
});

t.test('a closed stream cannot send, and the other stream stays connected', async (t) => {
  const { openStream } = await createClient(t);
  const [first, second] = [await openStream(1), await openStream(2)];
  await first.close();
  t.throws(() => first.send(Uint8Array.of(1)), { reason: 'The link was closed.' });
  t.doesNotThrow(() => second.send(Uint8Array.of(1)));
});

t.test('closing a stream twice calls onClose once', async (t) => {
  const { openStream } = await createClient(t);
  let closeCount = 0;
  const stream = await openStream(1, () => closeCount++);
  await stream.close();
  await stream.close();
  t.equal(closeCount, 1);
});

t.test('a connection that is not stalled is not aborted', async (t) => {
  const { client, openStream } = await createClient(t);
  const stream = await openStream(1);
  client.abortStalledConnection();
  t.equal(stream.status.error, undefined);
});

t.test('closing the last stream frees the server for another client', async (t) => {
  const { server, openStream } = await createClient(t);
  await (await openStream(1)).close();
  const other = await new RssiClient({ ...server, version: 1 }, OPTIONS).openStream(1, () => {});
  const { error } = other.status;
  await other.close();
  t.equal(error, undefined);
});
