import t from 'tap';
import { Access, decodeMemoryReply, encodeMemoryRequest } from '../../../../tree/protocol/tcp-bridge.ts';
import { handleMemoryRequest, serveTcpMemory, serveTcpStream } from '../../../../tree/transport/tcp/tcp-server.ts';
import { createTestBus } from '../test-board.ts';

const MAX_REQUEST_BYTES = 4 << 20;

function sendRequest(fields, bus = createTestBus()) {
  const request = encodeMemoryRequest({ id: 1, address: 0, sizeBytes: 4, access: Access.read, ...fields });
  return decodeMemoryReply(handleMemoryRequest(bus, request).map((part) => Buffer.from(part)));
}

for (const [fields, expectedFailure] of [
  [{ access: 0 }, /access type must be 1 to 4/],
  [{ access: 5 }, /access type must be 1 to 4/],
  [{ address: 2 }, /multiples of 4/],
  [{ sizeBytes: 6 }, /multiples of 4/],
  [{ address: 2 ** 32 }, /address range must be within 32 bits/],
  [{ sizeBytes: MAX_REQUEST_BYTES + 4 }, /at most 4194304 bytes/],
  [{ address: 0x200 }, /^DECERR$/],
  [{ address: 0x300 }, /^Bus timeout\. /],
] as const) {
  t.test(`${JSON.stringify(fields)} fails`, async (t) => t.match(sendRequest(fields).failure, expectedFailure));
}

for (const fields of [{ access: Access.probe }, { access: Access.verify }, { address: 2 ** 32 - 4 }]) {
  t.test(`${JSON.stringify(fields)} succeeds`, async (t) => t.equal(sendRequest(fields).failure, undefined));
}

t.test("a request of the maximum size is split at the bus's maxWords", async (t) => {
  const addresses: number[] = [];
  const bus = { maxWords: MAX_REQUEST_BYTES / 8, write: (address) => addresses.push(address) };
  sendRequest({ access: Access.write, sizeBytes: MAX_REQUEST_BYTES, data: new Uint8Array(MAX_REQUEST_BYTES) }, bus);
  t.strictSame(addresses, [0, MAX_REQUEST_BYTES / 2]);
});

t.test('a malformed request has no reply', async (t) => t.equal(handleMemoryRequest(createTestBus(), []), undefined));

t.test('channel 0 of lane 0 cannot carry data on a stream bridge', async (t) => {
  await t.rejects(serveTcpStream({ bus: createTestBus(), channels: [{ channel: 0 }] }), /carries the registers/);
});

t.test('the URL has laneStride only if a lane other than 0 is served', async (t) => {
  for (const [lane, expectedQuery] of [
    [0, undefined],
    [1, 'laneStride=4'],
  ] as const) {
    const server = await serveTcpMemory({ bus: createTestBus(), channels: [{ channel: 0, lane }] }, { laneStride: 4 });
    await server.close();
    t.equal(server.url.split('?')[1], expectedQuery);
  }
});

t.test('a read returns the word that a write stored', async (t) => {
  const bus = createTestBus();
  sendRequest({ access: Access.write, data: Uint8Array.of(1, 2, 3, 4) }, bus);
  t.strictSame([...sendRequest({}, bus).data], [1, 2, 3, 4]);
});
