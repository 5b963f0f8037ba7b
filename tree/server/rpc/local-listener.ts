// The server's socket on loopback. It implements ZMTP directly, because libzmq does not expose a message's connection.
import { once } from 'node:events';
import { type AddressInfo, type Socket, createServer } from 'node:net';
import { UnavailableError } from '../../base/errors.ts';
import { encodeCommand, encodeGreeting } from '../../protocol/zmtp.ts';
import { type Address, formatAddress } from '../../transport/socket/reconnecting-connection.ts';
import { ZmtpSocket } from '../../transport/tcp/zmtp-socket.ts';
import type { Authenticator, Client } from './access-policy.ts';
import { type Listener, type ListenerEvents, MAX_CLIENTS, type Peer } from './listener.ts';
import { MAX_REQUEST_BYTES } from './messages.ts';

/** ZMTP's ERROR command, with the ZAP status for a failed authentication. */
const REJECTION = Buffer.concat([encodeGreeting(), encodeCommand('ERROR', Buffer.from('\x03400', 'latin1'))]);
/** Delay before a rejected socket is closed, so that a TCP reset does not discard REJECTION. */
const REJECTION_LINGER_MS = 1000;
const MAX_LINGERING_SOCKETS = 64;

function servePeer(socket: Socket, id: string, client: Client, events: ListenerEvents): void {
  const peer: Peer = {
    id,
    getClient: ({ pid }) => (Number.isSafeInteger(pid) ? { ...client, name: `${client.name} pid ${pid}` } : client),
    send(text) {
      const drained = connection.send([Buffer.from(text)]);
      if (!drained || connection.paused) return;
      // Backpressure: stop reading requests until the client has read its replies.
      connection.pause();
      void drained.then(() => connection.resume());
    },
  };
  const connection = new ZmtpSocket(
    socket,
    'ROUTER',
    { onReady() {}, onMessage: (frames) => events.receiveMessage(peer, frames), onClose: () => events.removePeer(id) },
    { maxMessageBytes: MAX_REQUEST_BYTES },
  );
  connection.resume();
}

/** Listens on loopback. No data is read from a connection until `authenticate` has authorized it. */
export async function listenForAuthorizedClients(
  { host, port }: Address,
  authenticate: Authenticator,
  serveClient: (socket: Socket, client: Client) => void,
): Promise<Listener> {
  if (process.platform !== 'linux')
    throw new UnavailableError('Only Linux identifies the user of a connection. On this system, use --key.');
  const sockets = new Set<Socket>();
  const authorizedSockets = new Set<Socket>();
  let lingeringCount = 0;
  const rejectSocket = (socket: Socket): void => {
    socket.write(REJECTION);
    if (lingeringCount >= MAX_LINGERING_SOCKETS) return void socket.destroy();
    lingeringCount++;
    socket.setTimeout(REJECTION_LINGER_MS, () => socket.destroy()).on('close', () => lingeringCount--);
  };
  const acceptSocket = async (socket: Socket): Promise<void> => {
    sockets.add(socket.on('error', () => {}));
    socket.on('close', () => {
      sockets.delete(socket);
      authorizedSockets.delete(socket);
    });
    const client = await authenticate(socket);
    if (socket.destroyed) return;
    if (!client) return rejectSocket(socket);
    // One more than MAX_CLIENTS, so that the first client past the limit receives the error.
    if (authorizedSockets.size > MAX_CLIENTS) return void socket.destroy();
    authorizedSockets.add(socket);
    serveClient(socket, client);
  };
  const server = createServer({ pauseOnConnect: true }, (socket) => void acceptSocket(socket));
  await once(server.listen({ host, port, backlog: MAX_CLIENTS }), 'listening');
  // A failed accept, as with EMFILE, affects only that connection.
  server.on('error', (error) => process.emitWarning(error));
  return {
    url: `tcp://${formatAddress({ host, port: (server.address() as AddressInfo).port })}`,
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}

/** Serves scamp's own protocol to the authorized clients on loopback. */
export function startLocalListener(
  address: Address,
  authenticate: Authenticator,
  events: ListenerEvents,
): Promise<Listener> {
  let lastId = 0;
  return listenForAuthorizedClients(address, authenticate, (socket, client) =>
    servePeer(socket, String(++lastId), client, events),
  );
}
