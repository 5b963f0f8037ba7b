// The server's ZeroMQ sockets. Each connection is served independently, so a long command delays only its own client.
import type { Socket } from 'node:net';
import { convertCallbackError } from '../../../base/callbacks.ts';
import type { Cancel } from '../../../base/clock.ts';
import type { Message } from '../../../protocol/zmtp.ts';
import { ZmtpSocket } from '../../../transport/tcp/zmtp-socket.ts';
import type { Publisher } from './publisher.ts';
import type { Request, RequestFormat } from './request.ts';

const MAX_REQUEST_BYTES = 4 << 20;
/** The number of unanswered requests at which the server stops reading from a connection. */
const MAX_PENDING_REQUESTS = 16;

export function serveRequests(socket: Socket, format: RequestFormat, dispatch: (request: Request) => unknown): void {
  let pendingCount = 0;
  const handleMessage = async (frames: Message): Promise<void> => {
    if (++pendingCount === MAX_PENDING_REQUESTS) connection.pause();
    let reply: Uint8Array;
    try {
      reply = format.encodeResult(await dispatch(format.decodeRequest(frames[frames.length - 1])));
    } catch (error) {
      reply = format.encodeError(convertCallbackError('The server', error).message);
    }
    // The frames before the request are its envelope, by which the client matches the reply.
    const drained = connection.send((frames as readonly Uint8Array[]).with(-1, reply));
    if (drained) await drained;
    if (pendingCount-- === MAX_PENDING_REQUESTS) connection.resume();
  };
  const connection = new ZmtpSocket(
    socket,
    'REP',
    { onReady() {}, onMessage: (frames) => void handleMessage(frames), onClose() {} },
    { maxMessageBytes: MAX_REQUEST_BYTES },
  );
  connection.resume();
}

/** Sends every update. Rogue's messages have no topic, so the subscriber's filters are ignored. */
export function serveUpdates(socket: Socket, publisher: Publisher): void {
  let removeSubscriber: Cancel | undefined;
  const connection: ZmtpSocket = new ZmtpSocket(
    socket,
    'PUB',
    {
      onReady: () => (removeSubscriber = publisher.addSubscriber((message) => connection.send([message]))),
      onClose: () => removeSubscriber?.(),
    },
    { maxMessageBytes: MAX_REQUEST_BYTES },
  );
  connection.resume();
}
