import { connect } from 'node:net';
import { ZmtpSocket } from '../../../transport/tcp/zmtp-socket.ts';

const MAX_MESSAGE_BYTES = 64 << 20;
const SUBSCRIBE_TO_ALL = Uint8Array.of(1);
const DELIMITER = new Uint8Array(0);

export interface SocketEvents {
  /** Called when both handshakes have completed. */
  onReady(): void;
  onReply(id: number, payload: Uint8Array): void;
  onPublication(payload: Uint8Array): void;
  onClose(reason: string): void;
}

export interface RogueSockets {
  sendRequest(id: number, payload: Uint8Array): void;
  close(): void;
}

export type SocketFactory = (events: SocketEvents) => RogueSockets;

/**
 * Opens a SUB socket to `basePort` and a DEALER socket to `basePort + 1`. Rogue's REP socket echoes the frames before the
 * delimiter, so the first frame carries the request id.
 */
export function openSockets(host: string, basePort: number, events: SocketEvents): RogueSockets {
  let readyCount = 0;
  const onReady = (): void => {
    if (++readyCount === 2) events.onReady();
  };
  const onClose = (reason: string): void => events.onClose(reason);
  const options = { maxMessageBytes: MAX_MESSAGE_BYTES };
  const subscriber: ZmtpSocket = new ZmtpSocket(
    connect(basePort, host),
    'SUB',
    {
      onReady() {
        void subscriber.send([SUBSCRIBE_TO_ALL]);
        onReady();
      },
      onMessage: ([payload]) => events.onPublication(payload),
      onClose,
    },
    options,
  );
  const dealer = new ZmtpSocket(
    connect(basePort + 1, host),
    'DEALER',
    { onReady, onMessage: (frames) => events.onReply(Number(frames[0].toString()), frames.at(-1)!), onClose },
    options,
  );
  return {
    sendRequest: (id, payload) => void dealer.send([Buffer.from(String(id)), DELIMITER, payload]),
    close() {
      subscriber.destroy();
      dealer.destroy();
    },
  };
}
