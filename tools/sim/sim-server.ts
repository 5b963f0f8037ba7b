// Serves the emulated rig over loopback sockets and a pseudo-terminal.
import { randomInt } from 'node:crypto';
import { type Socket, createSocket } from 'node:dgram';
import { once } from 'node:events';
import { FileStore } from '../../devices/blocks/quadrature-counter/file-store.ts';
import { BUILT_IN_RIG } from '../../devices/rig/built-in-rig.ts';
import { type Emulation, emulateBoards } from '../../devices/rig/emulate.ts';
import { InputError, asScampError } from '../../tree/base/errors.ts';
import type { Rig, RigBoard } from '../../tree/config/rig.ts';
import type { EmulatedBoard } from '../../tree/emulation/emulated-board.ts';
import { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
import { listAddressSpaces } from '../../tree/model/address-spaces.ts';
import { serveUart } from '../../tree/transport/serial/pty-server.ts';
import type { ServedBoard, ServerOptions } from '../../tree/transport/socket/served-board.ts';
import { SrpEndpoint } from '../../tree/transport/srp/srp-endpoint.ts';
import { serveTcpMemory, serveTcpStream } from '../../tree/transport/tcp/tcp-server.ts';
import { serveUdp } from '../../tree/transport/udp/udp-server.ts';
import { loadBoard } from '../api/boards.ts';
import { loadRegistry } from '../api/registry.ts';

const LOOPBACK = '127.0.0.1';
/** Port count of each server when `port` is set, so that a rig uses fewer than 128 ports. */
const PORTS_PER_SERVER = 12;
/** Port stride between lanes. The emulated cards use only channel 0 of their upper lanes. */
const LANE_STRIDE = 2;
/** Port count of the stream bridge of a map's additional address space, and how many fit in the 128 ports. */
const PORTS_PER_SPACE = 2;
const MAX_FIXED_PORT_SPACES = 32;

export interface SimOptions {
  /** Serves this board type instead of the built-in rig. */
  readonly board?: string;
  /** Absolute paths of plugin modules. The returned rig lists them. */
  readonly plugins?: readonly string[];
  readonly atca?: boolean;
  readonly faults?: readonly string[];
  readonly seed?: number;
  /** The first port. By default, ephemeral ports are used. */
  readonly port?: number;
  readonly onNotice?: (text: string) => void;
}

export interface SimServer {
  readonly rig: Rig;
  /** All link URLs of each board. `rig` uses the first. */
  readonly links: Record<string, string[]>;
  close(): Promise<void>;
}

interface Endpoint {
  readonly url: string;
  close(): Promise<void>;
}

function createServedBoard(board: EmulatedBoard, { rig }: Emulation): ServedBoard {
  const endpoint = board === rig.encoder?.board ? rig.encoder.srp : new SrpEndpoint(board.registers);
  const link = board.createLink();
  return {
    bus: board.registers,
    // A board whose fiber is disconnected does not reply.
    srp: {
      handleRequest: (request, flags) => (board.status.error ? undefined : endpoint.handleRequest(request, flags)),
    },
    channels: board.destinations,
    openStream: (channel, lane) => link.openStream!(channel, lane),
  };
}

async function bindEphemeralSocket(): Promise<Socket> {
  const socket = createSocket('udp4');
  await once(socket.bind(0, LOOPBACK), 'listening');
  return socket;
}

async function startPlcSender(
  { rig: { plc } }: Emulation,
  requestedPort: number | undefined,
): Promise<Endpoint | undefined> {
  if (!plc) return undefined;
  const socket = await bindEphemeralSocket();
  const portProbe = await bindEphemeralSocket();
  const port = requestedPort ?? portProbe.address().port;
  portProbe.close();
  plc.send = (datagram) => socket.send(datagram, port, LOOPBACK);
  return {
    url: `${LOOPBACK}:${port}`,
    async close() {
      plc.send = undefined;
      socket.close();
    },
  };
}

export async function startSim({
  board,
  plugins,
  atca,
  faults = [],
  seed = 1,
  port,
  onNotice,
}: SimOptions = {}): Promise<SimServer> {
  const requestedBoards: Rig['boards'] = board
    ? { Board: { board }, Sim: { board: 'sim' } }
    : { ...BUILT_IN_RIG.boards, ...(atca && { Xpm: { board: 'xpm-atca' } }) };
  const registry = await loadRegistry(plugins);
  const definitions = await Promise.all(
    Object.values(requestedBoards).map((entry) => loadBoard(entry.board, '', registry)),
  );
  const addressSpaces = listAddressSpaces(definitions[0]);
  if (port && addressSpaces.length > MAX_FIXED_PORT_SPACES)
    throw new InputError(
      `With --port, a map may have at most ${MAX_FIXED_PORT_SPACES} device links; ${board} has ${addressSpaces.length}.`,
    );
  const emulation = await emulateBoards([...definitions, ...addressSpaces.map(({ definition }) => definition)], {
    clock: new VirtualClock('paced'),
    seed,
    faults,
    instanceId: randomInt(1, 2 ** 32),
  });
  const endpoints: Endpoint[] = [];
  const closeServers = async (): Promise<void> => {
    await Promise.all(endpoints.map((endpoint) => endpoint.close()));
    await Promise.all(emulation.links.map((link) => link.close()));
    const deviceDna = emulation.rig.encoder?.board.getBlock('Core.AxiVersion').getField('DeviceDna').getValue<bigint>();
    if (deviceDna) new FileStore(deviceDna).remove();
  };
  const getNextPorts = (): ServerOptions => ({
    port: port && port + PORTS_PER_SERVER * endpoints.length,
    laneStride: port && LANE_STRIDE,
    onNotice,
  });
  const links: SimServer['links'] = {};
  const boards: Record<string, RigBoard> = {};
  try {
    for (const [index, [name, { board: type }]] of Object.entries(requestedBoards).entries()) {
      const served = createServedBoard(emulation.boards[index], emulation);
      const isSrpDetector = definitions[index].reach === 'srp' && definitions[index].detector !== undefined;
      const servesAllTransports = board ? name !== 'Sim' : isSrpDetector;
      const laneZeroStreams = {
        ...served,
        channels: served.channels!.filter(({ lane, channel }) => lane === 0 && channel > 0),
      };
      const servers = {
        tcp: () => serveTcpStream(laneZeroStreams, getNextPorts()),
        mem: () => serveTcpMemory(served, getNextPorts()),
        udp: () => serveUdp(type === 'xpm-atca' ? served : laneZeroStreams, getNextPorts()),
        serial: () => serveUart(served.bus),
      };
      const primaryTransport = type === 'xpm-atca' ? 'udp' : isSrpDetector ? 'tcp' : 'mem';
      links[name] = [];
      for (const transport of new Set([primaryTransport, ...(servesAllTransports ? Object.keys(servers) : [])]) as Set<
        keyof typeof servers
      >) {
        // A pseudo-terminal requires koffi, which is optional.
        const endpoint = await servers[transport]().catch((error) =>
          transport === 'serial' ? onNotice?.(asScampError(error).message) : Promise.reject(error),
        );
        if (!endpoint) continue;
        endpoints.push(endpoint);
        links[name].push(endpoint.url);
      }
      boards[name] = { board: type, link: links[name][0], exclusive: true };
    }
    const firstSpacePort = getNextPorts().port;
    for (const [index, { name }] of addressSpaces.entries()) {
      const served = createServedBoard(emulation.boards[definitions.length + index], emulation);
      const ports = { port: firstSpacePort && firstSpacePort + PORTS_PER_SPACE * index, onNotice };
      const endpoint = await serveTcpStream(served, ports);
      endpoints.push(endpoint);
      boards.Board = { ...boards.Board, links: { ...boards.Board.links, [name]: endpoint.url } };
    }
    const plc = await startPlcSender(emulation, getNextPorts().port);
    if (plc) endpoints.push(plc);
    const fullRig = plc && { ...BUILT_IN_RIG, absoluteEncoder: { ...BUILT_IN_RIG.absoluteEncoder!, listen: plc.url } };
    return {
      rig: { ...(plugins && { plugins }), bench: BUILT_IN_RIG.bench, ...fullRig, boards },
      links,
      close: closeServers,
    };
  } catch (error) {
    await closeServers();
    throw error;
  }
}
