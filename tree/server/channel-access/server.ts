import { type Socket as UdpSocket, createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, type Server, type Socket, createServer } from 'node:net';
import { UnavailableError } from '../../base/errors.ts';
import { formatSystemError } from '../../base/files.ts';
import { MINOR_VERSION, MessageReader, Op, encodeMessage, decodeText } from '../../protocol/channel-access/messages.ts';
import { encodeSearchReply } from '../../protocol/channel-access/search.ts';
import type { Authenticator, Client } from '../rpc/access-policy.ts';
import { isLoopbackAddress } from '../../transport/tcp/peer-socket.ts';
import { Circuit } from './circuit.ts';
import { type Environment, type ServerSettings, getBroadcastAddresses, parseServerSettings } from './environment.ts';
import type { FindVariable } from './process-variable.ts';
import { findChannel } from './record-fields.ts';

const MAX_CLIENTS = 1024;
const FIRST_BEACON_MS = 20;

export interface EpicsServer {
  readonly url: string;
  close(): Promise<void>;
}

/** Creates the reply to a datagram of searches. Unknown names are ignored. */
function createSearchReplies(datagram: Buffer, tcpPort: number, findVariable: FindVariable): Buffer | undefined {
  const messages = new MessageReader().read(datagram) ?? [];
  const matchedRequests = messages.filter(({ op, payload }) => op === Op.search && findVariable(decodeText(payload)));
  if (matchedRequests.length === 0) return undefined;
  const versionMessage = messages.find(({ op }) => op === Op.version);
  return Buffer.concat([
    encodeMessage({ op: Op.version, type: versionMessage?.type, count: MINOR_VERSION, p1: versionMessage?.p1 }),
    ...matchedRequests.map((request) => encodeSearchReply(request, tcpPort, 'udp')),
  ]);
}

function sendBeacons(socket: UdpSocket, tcpPort: number, { beacons, beaconPeriodMs }: ServerSettings): () => void {
  let timer: NodeJS.Timeout;
  const sendBeacon = (beaconId: number): void => {
    const beacon = encodeMessage({ op: Op.beacon, type: MINOR_VERSION, count: tcpPort, p1: beaconId });
    for (const { host, port } of beacons) socket.send(beacon, port, host);
    timer = setTimeout(sendBeacon, Math.min(beaconPeriodMs, FIRST_BEACON_MS * 2 ** beaconId), beaconId + 1);
  };
  socket.setBroadcast(true);
  sendBeacon(0);
  return () => clearTimeout(timer);
}

/** Applies the client's rights, and replaces the client-supplied user name with the verified name. */
function applyClientPermissions(findVariable: FindVariable, { name, mayWrite }: Client): FindVariable {
  return (pvName) => {
    const pv = findVariable(pvName);
    if (!pv?.write) return pv;
    const { write } = pv;
    return { ...pv, write: mayWrite ? (values) => write(values, `${name} (EPICS)`) : undefined };
  };
}

/**
 * A Channel Access server for the PVs that `findRecord` returns, and for their record fields. `authenticate` applies to
 * connections to a loopback interface.
 */
export async function serveChannelAccess(
  findRecord: FindVariable,
  env: Environment = process.env,
  authenticate?: Authenticator,
): Promise<EpicsServer> {
  const settings = parseServerSettings(env);
  const findVariable: FindVariable = (name) => findChannel(name, findRecord);
  const clients = new Set<Socket>();
  const closers: (() => unknown)[] = [() => clients.forEach((client) => client.destroy())];
  const closeServer = async (): Promise<void> => void (await Promise.all(closers.splice(0).map((closer) => closer())));
  const acceptClient = async (client: Socket, host: string): Promise<void> => {
    if (clients.size >= MAX_CLIENTS || settings.ignored.includes(client.remoteAddress ?? ''))
      return void client.destroy();
    clients.add(client.on('error', () => {}).on('close', () => clients.delete(client)));
    if (!authenticate || !isLoopbackAddress(host)) return void new Circuit(client, findVariable);
    const identity = await authenticate(client);
    if (!identity || client.destroyed) return void client.destroy();
    return void new Circuit(client, applyClientPermissions(findVariable, identity));
  };
  const listenOnPort = async (port: number, host: string): Promise<Server> => {
    const server: Server = createServer(
      (client) => void acceptClient(client, (server.address() as AddressInfo).address),
    );
    server.listen(port, host);
    await once(server, 'listening');
    return server;
  };
  try {
    for (const host of settings.interfaces) {
      // Several servers on one host share the search port, and all but the first use an ephemeral TCP port.
      const server = await listenOnPort(settings.port, host).catch(() => listenOnPort(0, host));
      const tcpPort = (server.address() as AddressInfo).port;
      closers.push(() => once(server.close(), 'close'));
      const sockets: UdpSocket[] = [];
      for (const address of [host, ...(host === '0.0.0.0' ? [] : getBroadcastAddresses(host))]) {
        const socket = createSocket({ type: 'udp4', reuseAddr: true });
        closers.push(() => socket.close());
        await once(socket.bind(settings.port, address), 'listening');
        sockets.push(socket.on('error', () => {}));
        socket.on('message', (datagram, sender) => {
          const reply =
            sender.port > 0 &&
            !settings.ignored.includes(sender.address) &&
            createSearchReplies(datagram, tcpPort, findVariable);
          if (reply) sockets[0].send(reply, sender.port, sender.address);
        });
      }
      closers.unshift(sendBeacons(sockets[0], tcpPort, settings));
    }
  } catch (error) {
    await closeServer();
    throw new UnavailableError(`Cannot serve EPICS on port ${settings.port}: ${formatSystemError(error)}.`);
  }
  return { url: `ca://${settings.interfaces[0]}:${settings.port}`, close: closeServer };
}
