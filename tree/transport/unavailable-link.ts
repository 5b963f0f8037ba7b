import { type Clock, wallClock } from '../base/clock.ts';
import { LinkLostError, ScampError } from '../base/errors.ts';
import { ConnectionLifecycle } from './connection-lifecycle.ts';
import { LINK_CLOSED, type Link } from './link.ts';

/**
 * Creates a placeholder for a link that failed to open, with its status down for `reason`. With `retry`, it delegates
 * to the link once that opens.
 */
export function createUnavailableLink(reason: string, retry?: { clock: Clock; open: () => Promise<Link> }): Link {
  const lifecycle: ConnectionLifecycle<Link> = new ConnectionLifecycle(retry?.clock ?? wallClock, {
    open: (accept) => retry?.open().then(accept),
    release: (link) => link.close(),
    onConnected: (link) => status.follow(link.status),
    getFailureReason: (error) => (error instanceof ScampError ? error.reason : undefined),
  });
  const { status } = lifecycle;
  if (retry) lifecycle.reconnect(reason);
  else status.lose(reason);
  return {
    bus: {
      get maxWords() {
        return lifecycle.current?.bus.maxWords ?? 1024;
      },
      get depth() {
        return lifecycle.current?.bus.depth ?? 1;
      },
      read: (address, count, layout) => lifecycle.requireConnection().bus.read(address, count, layout),
      write: (address, words, posted) => lifecycle.requireConnection().bus.write(address, words, posted),
    },
    status,
    get openStream() {
      const link = lifecycle.current;
      return link ? link.openStream?.bind(link) : () => Promise.reject(status.error ?? new LinkLostError(LINK_CLOSED));
    },
    close: () => lifecycle.close(),
  };
}
