import type { Client } from './access-policy.ts';
import type { Request } from './messages.ts';

export const MAX_CLIENTS = 1024;

/** The server side of one connection. */
export interface Peer {
  readonly id: string;
  /** Returns the client that sent the request, or undefined if the sender is not authorized. */
  getClient(request: Request): Client | undefined;
  /** Sends `text` to the peer without blocking. */
  send(text: string): void;
}

export interface ListenerEvents {
  receiveMessage(peer: Peer, frames: readonly Buffer[]): void;
  removePeer(id: string): void;
}

export interface Listener {
  readonly url: string;
  close(): Promise<void>;
}
