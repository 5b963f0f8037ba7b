// Frames as raw datagrams, sent to the source address of the last datagram received. The ATCA XPM uses this for its
// status.
import { once } from 'node:events';
import { UnavailableError } from '../../base/errors.ts';
import { formatSystemError } from '../../base/files.ts';
import { FRAME_START, LinkStatus, type Receiver, type Stream, getFrame } from '../link.ts';
import { ReceiveQueue } from '../socket/receive-queue.ts';
import type { Address } from '../socket/reconnecting-connection.ts';
import type { Binder } from '../socket/served-board.ts';
import type { SharedStream } from '../socket/shared-stream.ts';
import { bindUdpSocket, createUdpSocket } from './udp-socket.ts';

export const DATAGRAM_LANE = 1;
/** Offset of the datagram port from the register port: 8197 for registers on 8193. */
export const DATAGRAM_PORT_OFFSET = 4;
const KEEP_ALIVE = new Uint8Array(4);
/** Interval between keep-alive datagrams, which restore the board's destination address after a restart. */
const KEEP_ALIVE_INTERVAL_MS = 2000;

export async function openDatagramStream({ host, port }: Address, onClose: () => void): Promise<Stream> {
  const socket = createUdpSocket(host);
  const receiveQueue = new ReceiveQueue(() => {});
  socket.connect(port, host);
  await once(socket, 'connect').catch((error) => {
    socket.close();
    throw new UnavailableError(`Cannot reach ${host}: ${formatSystemError(error)}.`);
  });
  // A refused connection results in a read timeout, which the reader reports.
  socket
    .on('error', () => {})
    .on('message', (datagram) => {
      if (!receiveQueue.isFull) receiveQueue.addFrame(datagram, FRAME_START);
      receiveQueue.deliverFrames();
    });
  socket.send(KEEP_ALIVE);
  const keepAliveTimer = setInterval(() => socket.send(KEEP_ALIVE), KEEP_ALIVE_INTERVAL_MS);
  let closed: Promise<unknown> | undefined;
  return {
    status: new LinkStatus(),
    send: (frame) => socket.send(frame),
    receive: (receiver) => receiveQueue.setReceiver(receiver),
    async close() {
      clearInterval(keepAliveTimer);
      onClose();
      await (closed ??= once(socket.close(), 'close'));
    },
  };
}

export const createDatagramBinder =
  (stream: SharedStream): Binder =>
  async ({ host, port }) => {
    const socket = await bindUdpSocket(host, port + DATAGRAM_PORT_OFFSET);
    let client: { address: string; port: number } | undefined;
    const forwardBatch: Receiver = (batch) => {
      for (let index = 0; index < batch.count; index++)
        socket.send(getFrame(batch, index).slice(), client!.port, client!.address);
    };
    socket.on('message', (_, sender) => {
      if (!client) stream.addReceiver(forwardBatch);
      client = sender;
    });
    return {
      async close() {
        stream.removeReceiver(forwardBatch);
        await Promise.all([once(socket.close(), 'close'), stream.idle]);
      },
    };
  };
