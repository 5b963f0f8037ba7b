import { once } from 'node:events';
import { type Server, type Socket, createServer } from 'node:net';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import type { Message } from '../../protocol/zmtp.ts';
import type { Address } from '../socket/reconnecting-connection.ts';
import { type Listener, MAX_CLIENTS, type ServerOptions } from '../socket/served-board.ts';
import { findSocketOwner } from './socket-owner.ts';
import { CLIENT_PROPERTY, ZmtpSocket } from './zmtp-socket.ts';

const KEEP_ALIVE_MS = 10_000;

export interface Session {
  /** The client's next message is not read until the returned promise resolves. */
  onMessage(message: Message): MaybePromise<void>;
  onEnd?(): void;
}

/** Starts a client's session. `send` transmits to that client only. */
export type SessionStarter = (send: (parts: readonly Uint8Array[]) => MaybePromise<void>) => Session;

interface ClientSocket {
  readonly type: 'PULL' | 'PUSH';
  readonly zmtp: ZmtpSocket;
  /** The client's identity, once known. */
  client?: string;
  pairedSocket?: ClientSocket;
  session?: Session;
}

/**
 * Listens on the two ports of a bridge. The protocol does not associate a request connection with its reply connection.
 * A scamp client sends the same id on both; any other client is identified by its process id, or else by its host.
 */
export class BridgeListener implements Listener {
  private readonly startSession: SessionStarter;
  private readonly onNotice: ServerOptions['onNotice'];
  private readonly servers: Server[] = [];
  /** The client sockets, in the order in which they were accepted. */
  private readonly clientSockets = new Set<ClientSocket>();

  private constructor(startSession: SessionStarter, options: ServerOptions) {
    this.startSession = startSession;
    this.onNotice = options.onNotice;
  }

  static async bind({ host, port }: Address, options: ServerOptions, startSession: SessionStarter): Promise<Listener> {
    const listener = new BridgeListener(startSession, options);
    try {
      await listener.listen({ host, port: port + 1 }, 'PUSH');
      await listener.listen({ host, port }, 'PULL');
    } catch (error) {
      await listener.close();
      throw error;
    }
    return listener;
  }

  async close(): Promise<void> {
    const closing = this.servers.splice(0).map((server) => once(server.close(), 'close'));
    for (const clientSocket of this.clientSockets) this.closeSocket(clientSocket);
    await Promise.all(closing);
  }

  private async listen(address: Address, type: ClientSocket['type']): Promise<void> {
    const keepAlive = { keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS };
    const server = createServer(keepAlive, (socket) => this.acceptSocket(socket, type));
    server.maxConnections = MAX_CLIENTS;
    server.on('drop', () =>
      this.onNotice?.(`Rejected a client: port ${address.port} has the maximum of ${MAX_CLIENTS} connections.`),
    );
    await once(server.listen(address), 'listening');
    this.servers.push(server);
  }

  private acceptSocket(socket: Socket, type: ClientSocket['type']): void {
    const zmtp = new ZmtpSocket(socket, type, {
      onReady: (properties) => {
        zmtp.pause();
        const name = properties.get(CLIENT_PROPERTY);
        const host = `host ${socket.remoteAddress}`;
        if (name) this.pairSocket(clientSocket, `scamp ${name}`);
        else void findSocketOwner(socket).then((pid) => this.pairSocket(clientSocket, pid ? `process ${pid}` : host));
      },
      onMessage: (message) => {
        const handling = clientSocket.session?.onMessage(message);
        if (!(handling instanceof Promise)) return;
        zmtp.pause();
        void handling.then(() => zmtp.resume());
      },
      onClose: () => this.closeSocket(clientSocket),
    });
    const clientSocket: ClientSocket = { type, zmtp };
    this.clientSockets.add(clientSocket);
  }

  private pairSocket(clientSocket: ClientSocket, client: string): void {
    if (!this.clientSockets.has(clientSocket)) return;
    const sameClientSockets = [...this.clientSockets].filter((other) => other.client === client);
    if (client.startsWith('host') && sameClientSockets.some((other) => other.type === clientSocket.type)) {
      this.onNotice?.(
        `Rejected a second client on ${client}: replies cannot be routed between two unidentified clients.`,
      );
      return this.closeSocket(clientSocket);
    }
    clientSocket.client = client;
    const pairedSocket = sameClientSockets.find((other) => other.type !== clientSocket.type && !other.pairedSocket);
    // Reading detects a disconnection. Requests remain paused until the reply socket is paired.
    if (clientSocket.type === 'PUSH') clientSocket.zmtp.resume();
    if (!pairedSocket || !this.clientSockets.has(clientSocket)) return;
    clientSocket.pairedSocket = pairedSocket;
    pairedSocket.pairedSocket = clientSocket;
    const requests = clientSocket.type === 'PULL' ? clientSocket : pairedSocket;
    const replies = clientSocket.type === 'PULL' ? pairedSocket : clientSocket;
    requests.session = this.startSession((parts) => replies.zmtp.send(parts));
    requests.zmtp.resume();
  }

  private closeSocket(clientSocket: ClientSocket): void {
    if (!this.clientSockets.delete(clientSocket)) return;
    clientSocket.zmtp.destroy();
    clientSocket.session?.onEnd?.();
    if (clientSocket.type === 'PULL' && clientSocket.pairedSocket) this.closeSocket(clientSocket.pairedSocket);
    // A disconnecting client may still have a posted write in flight.
    else void clientSocket.pairedSocket?.zmtp.end();
  }
}
