import { encoderKcu105 } from '../../devices/boards/encoder-kcu105/encoder-kcu105.ts';
import { emulateBoards } from '../../devices/rig/emulate.ts';
import { AxiResponse } from '../../tree/base/errors.ts';
import { Lock } from '../../tree/base/lock.ts';
import { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
import { createAxiError } from '../../tree/transport/axi-error.ts';
import { serveTcpStream } from '../../tree/transport/tcp/tcp-server.ts';

const MS_PER_REQUEST = 0.02;

/** An emulated encoder behind a stream bridge. Its time passes only with register requests, however long the host waits. */
export async function startMockSimulator(t, faults = ['power-on']) {
  const clock = new VirtualClock('manual');
  const { rig, boards, links } = await emulateBoards([encoderKcu105], { clock, seed: 1, faults });
  const simulator = { clock, rig, requestCount: 0, isResponsive: true, slaveErrorAddress: undefined };
  const { registers } = boards[0];
  const readRegisters = registers.read.bind(registers);
  registers.read = (address, count) => {
    if (address === simulator.slaveErrorAddress) throw createAxiError(AxiResponse.SLVERR, undefined);
    return readRegisters(address, count);
  };
  const clockLock = new Lock();
  const server = await serveTcpStream({
    bus: boards[0].registers,
    srp: {
      handleRequest(request, flags) {
        simulator.requestCount++;
        void clockLock.enqueue(() => clock.advance(MS_PER_REQUEST));
        return simulator.isResponsive ? rig.encoder.srp.handleRequest(request, flags) : undefined;
      },
    },
    channels: [{ channel: 1 }],
    openStream: (channel, lane) => links[0].openStream(channel, lane),
  });
  t.after(() => server.close());
  return Object.assign(simulator, { link: `${server.url}?simulator=true` });
}
