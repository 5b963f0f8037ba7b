import { randomInt } from 'node:crypto';
import type { Clock } from '../../base/clock.ts';
import { InputError, UnavailableError, asScampError } from '../../base/errors.ts';
import { escapeControlCharacters } from '../../base/text.ts';
import type { Bus, Stream } from '../link.ts';
import { SrpEndpoint } from '../srp/srp-endpoint.ts';
import { type Address, formatAddress } from './reconnecting-connection.ts';

export const MAX_CLIENTS = 64;

export interface ServedChannel {
  readonly channel: number;
  readonly lane?: number;
}

/** The board that a server exposes. An emulated Link with `channels` satisfies it. */
export interface ServedBoard {
  /** The board's register bus, which must be synchronous. */
  readonly bus: Bus;
  /** The SRP endpoint. Servers that share one endpoint also share its latched timeout and its `reset`. */
  readonly srp?: Pick<SrpEndpoint, 'handleRequest'>;
  /** The data streams to serve. Each is open while it has a client. */
  readonly channels?: readonly ServedChannel[];
  openStream?(channel: number, lane?: number): Promise<Stream>;
}

export interface ServerOptions {
  /** The listen address. The default is loopback, because none of these protocols has authentication. */
  readonly host?: string;
  /** The base port. The default is a random port at which all of the server's ports are free. */
  readonly port?: number;
  /** The port offset between consecutive lanes of a TCP bridge. The default is upstream's 512. */
  readonly laneStride?: number;
  /** The clock for the server's timers. The default is the wall clock. */
  readonly clock?: Clock;
  /** Called with the reason when a client is rejected or disconnected. */
  readonly onNotice?: (text: string) => void;
}

export interface BoardServer extends Address {
  /** The link URL that a client passes to `--link`. */
  readonly url: string;
  close(): Promise<void>;
}

export interface Listener {
  close(): Promise<void>;
}

/** Binds one port, or a pair, at an offset from the server's first port. */
export type Binder = (baseAddress: Address) => Promise<Listener>;

/** The range of random base ports. It is below the kernel's ephemeral port range. */
const RANDOM_PORT_RANGE = [20_000, 28_000] as const;
const MAX_BIND_ATTEMPTS = 30;

/** Binds all of a server's ports. If one bind fails, the other ports are released. */
export async function bindAllPorts(
  binders: readonly Binder[],
  options: ServerOptions,
  formatUrl: (address: string) => string,
): Promise<BoardServer> {
  for (let attempt = 1; ; attempt++) {
    const baseAddress = { host: options.host ?? '127.0.0.1', port: options.port || randomInt(...RANDOM_PORT_RANGE) };
    const listeners: Listener[] = [];
    const close = async (): Promise<void> => {
      await Promise.all(listeners.splice(0).map((listener) => listener.close()));
    };
    try {
      for (const bind of binders) listeners.push(await bind(baseAddress));
      return { ...baseAddress, url: formatUrl(formatAddress(baseAddress)), close };
    } catch (error) {
      await close();
      const { code, message, port = baseAddress.port } = error as NodeJS.ErrnoException & { port?: number };
      const addressText = escapeControlCharacters(formatAddress({ ...baseAddress, port }));
      if (code === 'ERR_SOCKET_BAD_PORT')
        throw new InputError(`Cannot serve from ${addressText}: the maximum port is 65535.`);
      if (code !== 'EADDRINUSE')
        throw new UnavailableError(`Cannot serve on ${addressText}: ${escapeControlCharacters(message)}.`);
      if (options.port || attempt === MAX_BIND_ATTEMPTS) {
        throw new UnavailableError(`Cannot serve on ${addressText}: the port is in use.`);
      }
    }
  }
}

/**
 * Creates an SRP request handler. It sends no reply for a failure that SRP cannot encode, such as a powered-off board.
 */
export function createSrpHandler(board: ServedBoard): (request: Uint8Array, flags: number) => Uint8Array | undefined {
  const endpoint = board.srp ?? new SrpEndpoint(board.bus);
  return (request, flags) => {
    try {
      return endpoint.handleRequest(request, flags);
    } catch (error) {
      asScampError(error);
      return undefined;
    }
  };
}
