// A simulator's bridge blocks the whole simulation on a frame that has no client, and aborts it after 30 s.
import { UnavailableError } from '../../base/errors.ts';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import { describeHolder, tryHostLock } from '../../base/host-lock.ts';
import type { Bus, Link, Receiver, Stream } from '../link.ts';
import { OpenStreams } from '../socket/open-streams.ts';

/** A stream that stays connected until the link closes, and discards frames while it has no consumer. */
class DrainedStream {
  private readonly stream: Stream;
  private receiver: Promise<Receiver | undefined> | undefined;

  constructor(stream: Stream) {
    this.stream = stream;
    stream.receive((batch) => this.receiver?.then((receiver) => receiver?.(batch)));
  }

  acquireStream(onClose: () => void): Stream {
    const { promise, resolve } = Promise.withResolvers<Receiver | undefined>();
    this.receiver = promise;
    return {
      status: this.stream.status,
      send: (frame, flags) => this.stream.send(frame, flags),
      receive: resolve,
      close: async () => {
        resolve(undefined);
        if (this.receiver === promise) this.receiver = undefined;
        onClose();
      },
    };
  }
}

/** Wraps a bus to track the calls that await a reply. */
function trackCalls(bus: Bus, pendingCalls: Set<Promise<unknown>>): Bus {
  const trackCall = <T>(call: MaybePromise<T>): Promise<T> => {
    const pending = Promise.resolve(call);
    pendingCalls.add(pending);
    return pending.finally(() => pendingCalls.delete(pending));
  };
  return {
    maxWords: bus.maxWords,
    depth: bus.depth,
    read: (address, count) => trackCall(bus.read(address, count)),
    write: (address, words, posted) => trackCall(bus.write(address, words, posted)),
  };
}

/**
 * Acquires the simulator's single-client lock. A bridge distributes frames round-robin among its clients, so a second
 * client would receive the first client's replies.
 */
async function lockSimulator(address: string): Promise<() => void> {
  const key = `simulator ${address.replace(/^localhost:/i, '127.0.0.1:')}`;
  const release = await tryHostLock(key);
  if (release) return release;
  throw new UnavailableError(
    `The simulator at ${address} accepts one client, and is in use by ${await describeHolder(key)}. ` +
      'Share it with `scamp serve`.',
  );
}

/** Opens a link to a simulator. The streams of `drainedChannels` are connected before the caller can access a register. */
export async function openSimulatorLink(
  address: string,
  drainedChannels: readonly number[],
  openBridge: () => Promise<Required<Omit<Link, 'readOnly'>>>,
): Promise<Link> {
  await using onFailure = new AsyncDisposableStack();
  onFailure.defer(await lockSimulator(address));
  const link = await openBridge();
  onFailure.defer(() => link.close());
  const drained = new Map<string, Promise<DrainedStream>>();
  const connectStream = (name: string, channel: number, lane: number): Promise<DrainedStream> =>
    drained.getOrInsertComputed(name, () => {
      const opening = link.openStream(channel, lane).then((stream) => new DrainedStream(stream));
      opening.catch(() => drained.delete(name));
      return opening;
    });
  const formatName = (channel: number, lane: number): string => `Lane ${lane}, channel ${channel}`;
  await Promise.all(drainedChannels.map((channel) => connectStream(formatName(channel, 0), channel, 0)));

  const resources = onFailure.move();
  const pendingCalls = new Set<Promise<unknown>>();
  const consumerStreams = new OpenStreams();
  return {
    bus: trackCalls(link.bus, pendingCalls),
    status: link.status,
    openStream(channel, lane = 0) {
      const name = formatName(channel, lane);
      return consumerStreams.open(name, async (onClose) =>
        (await connectStream(name, channel, lane)).acquireStream(onClose),
      );
    },
    async close() {
      await consumerStreams.close();
      await Promise.allSettled(pendingCalls);
      await resources.disposeAsync();
    },
  };
}
