import { LinkLostError, UnavailableError } from '../../base/errors.ts';
import { LINK_CLOSED, type Stream } from '../link.ts';

/** The open streams of one link. Each has a single consumer, and all are closed with the link. */
export class OpenStreams {
  private readonly streams = new Map<string, Promise<Stream>>();
  private closed = false;

  /** Opens and registers a stream. `openStream` receives the callback to invoke when its stream closes. */
  async open(name: string, openStream: (onClose: () => void) => Promise<Stream>): Promise<Stream> {
    if (this.closed) throw new LinkLostError(LINK_CLOSED);
    if (this.streams.has(name)) throw new UnavailableError(`${name} of this link is already in use.`);
    const removeStream = (): void => {
      if (this.streams.get(name) === opening) this.streams.delete(name);
    };
    const opening = openStream(removeStream);
    this.streams.set(name, opening);
    opening.catch(removeStream);
    return opening;
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(
      [...this.streams.values()].map((opening) =>
        opening.then(
          (stream) => stream.close(),
          () => {},
        ),
      ),
    );
  }
}
