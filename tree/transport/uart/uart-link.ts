import { UnavailableError } from '../../base/errors.ts';
import { ConnectionLifecycle } from '../connection-lifecycle.ts';
import { LINK_CLOSED, type Link } from '../link.ts';
import { UartBus } from './uart-bus.ts';
import { UartLine, type UartLineOptions } from './uart-line.ts';

/** An open serial or USB port. After a disconnection, a new channel replaces it. */
export interface ByteChannel {
  /** Sends `bytes` in one write. A failure is reported through `onLost`. */
  send(bytes: Buffer): void;
  /** Closes the port. The returned promise never rejects. */
  close(): Promise<void>;
}

/** Channel callbacks, which are called only after the opener's promise has settled. */
export interface ChannelEvents {
  readonly onData: (bytes: Buffer) => void;
  readonly onLost: (reason: string) => void;
}

export type ChannelOpener = (events: ChannelEvents) => Promise<ByteChannel>;

/** Opens a link that uses surf's UART protocol over a byte channel. A lost channel is reopened with backoff. */
export async function openUartLink(openChannel: ChannelOpener, options: UartLineOptions): Promise<Link> {
  const lifecycle: ConnectionLifecycle<ByteChannel> = new ConnectionLifecycle(options.clock, {
    async open(accept, signal) {
      const channel = await openChannel({
        onData: (bytes) => signal.aborted || line.receiveText(bytes.toString('latin1')),
        onLost: (reason) => signal.aborted || lifecycle.reconnect(reason),
      });
      accept(channel);
    },
    release: (channel) => channel.close(),
    onConnected: () => status.regain(),
    getFailureReason: (error) => (error instanceof UnavailableError ? error.reason : undefined),
  });
  const { status } = lifecycle;
  const line = new UartLine((text) => lifecycle.requireConnection().send(Buffer.from(text, 'latin1')), options);

  await lifecycle.connect();
  return {
    bus: new UartBus(line, status),
    status,
    close() {
      const closing = lifecycle.close();
      status.lose(LINK_CLOSED);
      return closing;
    },
  };
}
