import { encodeFrame, decodeFrameFlags } from '../../protocol/tcp-bridge.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/zmtp.ts';
import { FRAME_START, type LinkOptions, type Stream } from '../link.ts';
import { ReceiveQueue } from '../socket/receive-queue.ts';
import { type Address, checkFrameSize } from '../socket/reconnecting-connection.ts';
import { connectBridge } from './bridge-connection.ts';

/** Maximum frame size: the message size limit, minus 4 bytes for the three header parts. */
const MAX_FRAME_BYTES = MAX_MESSAGE_BYTES - 4;

/** Opens a client stream to one stream bridge. Throws synchronously if the port is out of range. */
export function openBridgeStream(address: Address, options: LinkOptions, onClose?: () => void): Promise<Stream> {
  const receiveQueue = new ReceiveQueue(() => connector.current?.incoming.resume());
  const connector = connectBridge(address, options, {
    onMessage(message) {
      const flags = decodeFrameFlags(message);
      if (flags !== undefined) receiveQueue.addFrame(message[3], flags);
    },
    onDrained() {
      receiveQueue.deliverFrames();
      if (receiveQueue.isFull) connector.current?.incoming.pause();
    },
  });
  const stream: Stream = {
    status: connector.status,
    send(frame, flags = FRAME_START) {
      checkFrameSize(frame, MAX_FRAME_BYTES);
      return connector.requireConnection().outgoing.send(encodeFrame(frame, flags));
    },
    receive: (receiver) => receiveQueue.setReceiver(receiver),
    async close() {
      receiveQueue.setReceiver(undefined);
      await connector.close();
      onClose?.();
    },
  };
  return connector.start().then(() => stream);
}
