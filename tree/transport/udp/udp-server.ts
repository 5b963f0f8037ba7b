import { InputError } from '../../base/errors.ts';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import { FRAME_START, type Receiver, getFrame } from '../link.ts';
import {
  type Binder,
  type BoardServer,
  type ServedBoard,
  bindAllPorts,
  createSrpHandler,
} from '../socket/served-board.ts';
import { SharedStream } from '../socket/shared-stream.ts';
import { DATAGRAM_LANE, createDatagramBinder } from './datagram-stream.ts';
import type { FrameConnection } from './frame-connection.ts';
import { RssiListener, type RssiServerOptions, type Session } from './rssi-listener.ts';

const REGISTER_DEST = 0;

/** Serves `udp://` as the ATCA XPM does: SRPv3 at destination 0 of the first port, and the data channels on the next. */
export async function serveUdp(board: ServedBoard, options: RssiServerOptions = {}): Promise<BoardServer> {
  const datagramChannel = board.channels?.find(({ lane }) => lane === DATAGRAM_LANE);
  const channels = board.channels?.filter((served) => served !== datagramChannel) ?? [];
  if (channels.some(({ lane }) => lane)) throw new InputError('RSSI has no lanes: serve a card on a TCP bridge.');
  const handleSrpRequest = createSrpHandler(board);
  const bindRegisterPort: Binder = (address) =>
    RssiListener.bind(address, options, (connection) => ({
      onFrame(frame, dest, flags) {
        const reply = dest === REGISTER_DEST ? handleSrpRequest(frame, flags) : undefined;
        return reply && connection.send(reply, dest, FRAME_START);
      },
    }));
  const bindDataPort: Binder = async ({ host, port }) => {
    const streams = new Map(channels.map((served) => [served.channel, new SharedStream(board, served, options)]));
    const listener = await RssiListener.bind({ host, port: port + 1 }, options, (connection) =>
      createDataSession(streams, connection),
    );
    return {
      async close() {
        await listener.close();
        for (const stream of streams.values()) await stream.idle;
      },
    };
  };
  const query = options.packetizer === 2 ? '?packetizer=2' : '';
  return bindAllPorts(
    [
      bindRegisterPort,
      ...(channels.length > 0 ? [bindDataPort] : []),
      ...(datagramChannel ? [createDatagramBinder(new SharedStream(board, datagramChannel, options))] : []),
    ],
    options,
    (address) => `udp://${address}${query}`,
  );
}

/**
 * Creates a client's data session. RSSI has no per-destination subscription, so the client receives the frames of all
 * destinations.
 */
function createDataSession(streams: ReadonlyMap<number, SharedStream>, connection: FrameConnection): Session {
  const unsubscribers = [...streams].map(([dest, stream]) => {
    const forwardBatch: Receiver = (batch) => {
      let backpressure: MaybePromise<void> = undefined;
      for (let index = 0; index < batch.count; index++) {
        backpressure = connection.send(getFrame(batch, index), dest, batch.flags[index]);
      }
      return backpressure;
    };
    stream.addReceiver(forwardBatch);
    return () => stream.removeReceiver(forwardBatch);
  });
  return {
    onFrame: (frame, dest, flags) => streams.get(dest)?.send(frame, flags),
    onEnd: () => unsubscribers.forEach((unsubscribe) => unsubscribe()),
  };
}
