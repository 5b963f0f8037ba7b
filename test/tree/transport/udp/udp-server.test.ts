import { Socket } from 'node:dgram';
import t from 'tap';
import { serveUdp } from '../../../../tree/transport/udp/udp-server.ts';
import { createTestBus } from '../test-board.ts';

for (const [channels, expectedOffsets] of [
  [[], [0]],
  [[{ channel: 3 }], [0, 1]],
  [[{ channel: 0, lane: 1 }], [0, 4]],
] as const) {
  t.test(`the channels ${JSON.stringify(channels)} use the port offsets ${expectedOffsets.join()}`, async (t) => {
    const getBindCalls = t.capture(Socket.prototype, 'bind', Reflect.get(Socket.prototype, 'bind'));
    const server = await serveUdp({ bus: createTestBus(), channels });
    await server.close();
    const offsets = getBindCalls.args().map(([port]) => port - server.port);
    // Earlier calls belong to attempts at a port that was in use.
    t.strictSame(offsets.slice(offsets.lastIndexOf(0)), expectedOffsets);
  });
}

t.test('the URL names the packetizer only if it is not the default', async (t) => {
  for (const [packetizer, expectedQuery] of [
    [1, undefined],
    [2, 'packetizer=2'],
  ] as const) {
    const server = await serveUdp({ bus: createTestBus() }, { packetizer });
    await server.close();
    t.equal(server.url.split('?')[1], expectedQuery);
  }
});
