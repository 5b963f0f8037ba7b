// A client's socket: on loopback, or with CURVE keys.
import { type Socket, connect } from 'node:net';
import { InputError } from '../../base/errors.ts';
import { Lock } from '../../base/lock.ts';
import { findPeerSocket } from '../../transport/tcp/peer-socket.ts';
import { ZmtpSocket } from '../../transport/tcp/zmtp-socket.ts';
import { formatUser, getUserName, resolveId } from './accounts.ts';
import { readKey, createToken } from './keys.ts';
import { type Request, parseEndpoint, loadZeromq } from './messages.ts';

const CONNECT_RETRY_MS = 100;
const MAX_REPLY_BYTES = 1 << 28;
const ROOT_UID = 0;

export interface ChannelOptions {
  readonly url: string;
  readonly key?: string;
  readonly serverKey?: string;
  /** The name or uid that a server without keys must run as. The default is this process's user, or root. */
  readonly serverUser?: string;
}

export interface ChannelEvents {
  receiveText(text: string): void;
  /** Called when the channel becomes unusable. */
  onFailure(reason: string): void;
}

export interface Channel {
  /** Queues `text` until the channel is connected. */
  send(text: string): void;
  /** Closes the channel and discards queued messages. No further events are emitted. */
  close(): void;
}

export interface Connector {
  /** Client identification that is sent with each request. */
  readonly identity: Pick<Request, 'token' | 'pid'>;
  /** The hint in the error for a server timeout. */
  readonly timeoutHint: string;
  openChannel(events: ChannelEvents): Channel;
}

/** Returns an error message unless the server runs as one of `trustedUids`. */
async function verifyServer(socket: Socket, trustedUids: readonly (number | undefined)[]): Promise<string | undefined> {
  const peer = await findPeerSocket(socket);
  if (!peer)
    return 'Cannot identify the user of this server. A server on another host requires --key and --server-key.';
  if (trustedUids.includes(peer.uid)) return undefined;
  const name = await getUserName(peer.uid);
  return (
    `This server runs as ${formatUser(peer.uid, name)}, so no request was sent. ` +
    `If that is the expected user, add --server-user ${name ?? peer.uid}.`
  );
}

function openLocalChannel(url: string, trustedUids: readonly (number | undefined)[], events: ChannelEvents): Channel {
  const { address } = parseEndpoint(url);
  /** Messages queued until the server is verified; undefined after verification. */
  let queue: string[] | undefined = [];
  let socket: Socket;
  let connection: ZmtpSocket | undefined;
  let retryTimer: NodeJS.Timeout | undefined;
  let isClosed = false;
  const reportFailure = (reason: string): void => (isClosed ? undefined : events.onFailure(reason));
  const sendText = (text: string): void => void (queue ? queue.push(text) : connection?.send([Buffer.from(text)]));
  const flushSendQueue = async (): Promise<void> => {
    const reason = await verifyServer(socket, trustedUids);
    if (reason) return reportFailure(reason);
    const texts = queue ?? [];
    queue = undefined;
    texts.forEach(sendText);
  };
  const reportRejection = async (): Promise<void> => {
    const uid = process.geteuid?.() ?? NaN;
    reportFailure(
      `This server does not authorize ${formatUser(uid, await getUserName(uid))}. ` +
        'Its owner can authorize a Unix group with --allow-read-group or --allow-write-group.',
    );
  };
  const startHandshake = (): void => {
    socket.off('error', scheduleRetry);
    connection = new ZmtpSocket(
      socket,
      'DEALER',
      {
        onReady: () => void flushSendQueue(),
        onMessage: ([frame]) => (queue ? undefined : events.receiveText(frame.toString())),
        onRejected: () => void reportRejection(),
        onClose: (reason) =>
          reportFailure(
            queue
              ? `The handshake with the server failed: ${reason}. Check the port, and whether the server requires a key.`
              : `The connection to the server was lost: ${reason}. Check that \`scamp serve\` is running at that address.`,
          ),
      },
      { maxMessageBytes: MAX_REPLY_BYTES },
    );
  };
  const scheduleRetry = (): void =>
    void (retryTimer = isClosed ? undefined : setTimeout(connectSocket, CONNECT_RETRY_MS));
  const connectSocket = (): void => void (socket = connect(address, startHandshake).on('error', scheduleRetry));
  connectSocket();
  return {
    send: sendText,
    close() {
      isClosed = true;
      clearTimeout(retryTimer);
      (connection ?? socket).destroy();
    },
  };
}

async function createCurveConnector(url: string, keyFile: string, serverKeyFile: string): Promise<Connector> {
  const { endpoint, host } = parseEndpoint(url);
  const key = readKey(keyFile, 'secret');
  const curve = {
    curveServerKey: readKey(serverKeyFile, 'public').publicKey,
    curvePublicKey: key.publicKey,
    curveSecretKey: key.secretKey,
  };
  const { Dealer } = await loadZeromq();
  return {
    identity: { token: createToken(key) },
    timeoutHint: 'that --server-key is correct, and that the server lists the client key',
    openChannel(events) {
      const socket = new Dealer({ ...curve, linger: 0, immediate: true, ipv6: host.startsWith('[') });
      socket.connect(endpoint);
      const sendLock = new Lock();
      const receiveMessages = async (): Promise<void> => {
        for await (const [frame] of socket) events.receiveText(frame.toString());
      };
      void receiveMessages();
      return {
        send: (text) => void sendLock.enqueue(() => socket.send(text)).catch(() => {}),
        close: () => socket.close(),
      };
    },
  };
}

export async function createConnector({ url, key, serverKey, serverUser }: ChannelOptions): Promise<Connector> {
  if (key && serverKey) return createCurveConnector(url, key, serverKey);
  if (key || serverKey) throw new InputError('--key and --server-key must be used together.');
  const trustedUids =
    serverUser === undefined ? [process.geteuid?.(), ROOT_UID] : [await resolveId('user', serverUser)];
  return {
    identity: { pid: process.pid },
    timeoutHint: 'and whether the server requires a key',
    openChannel: (events) => openLocalChannel(url, trustedUids, events),
  };
}
