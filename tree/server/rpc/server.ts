import { InputError, RefusedError, type ScampError, UnavailableError } from '../../base/errors.ts';
import { escapeControlCharacters } from '../../base/text.ts';
import type { Node } from '../../model/node.ts';
import { isLoopbackAddress } from '../../transport/tcp/peer-socket.ts';
import { AccessPolicy, type Authenticator } from './access-policy.ts';
import { startCurveListener } from './curve-listener.ts';
import type { PublicKey, SecretKey } from './keys.ts';
import { type Listener, type ListenerEvents, MAX_CLIENTS, type Peer } from './listener.ts';
import { startLocalListener } from './local-listener.ts';
import { PROTOCOL, type Request, describeTree, parseEndpoint, packError } from './messages.ts';
import { Session } from './session.ts';
import type { WriteEntry } from './write-log.ts';

/** Idle timeout after which a client's session is closed. */
const IDLE_TIMEOUT_SECONDS = 10;

export interface ServerOptions {
  readonly url: string;
  /** With a key, only the listed clients are authorized, and all traffic is encrypted. */
  readonly key?: SecretKey;
  readonly readers?: readonly PublicKey[];
  readonly writers?: readonly PublicKey[];
  /** Authorizes clients if there is no key. The default authorizes only the user of this process. */
  readonly authenticate?: Authenticator;
  readonly readOnly?: boolean;
  readonly log?: (entry: WriteEntry) => void;
}

export interface Server {
  readonly url: string;
  readonly getClientCount: () => number;
  close(): Promise<void>;
}

function parseRequest(frames: readonly Buffer[]): Request | undefined {
  try {
    const request = JSON.parse(frames[0].toString());
    return frames.length === 1 && Number.isSafeInteger(request.id) && typeof request.op === 'string'
      ? request
      : undefined;
  } catch {
    return undefined;
  }
}

class RequestRouter implements ListenerEvents {
  readonly sessions = new Map<string, Session>();
  private readonly root: Node;
  private readonly log: (entry: WriteEntry) => void;
  private description: string | undefined;

  constructor(root: Node, log: (entry: WriteEntry) => void) {
    this.root = root;
    this.log = log;
  }

  receiveMessage(peer: Peer, frames: readonly Buffer[]): void {
    const request = parseRequest(frames);
    const sendError = (error: ScampError): void =>
      peer.send(JSON.stringify({ id: request?.id ?? 0, error: packError(error) }));
    if (!request) return sendError(new InputError('A request must be one JSON object, with an "id" and an "op".'));
    const client = peer.getClient(request);
    if (!client) return sendError(new RefusedError('The client key is not authorized on this server.'));
    const session = this.getSession(peer);
    if (!session) return sendError(new UnavailableError(`The server has reached its limit of ${MAX_CLIENTS} clients.`));
    if (request.op !== 'describe') return void session.handleRequest(request, client);
    if (request.protocol !== PROTOCOL)
      return sendError(
        new UnavailableError(
          `The server requires protocol version ${PROTOCOL}; received ${JSON.stringify(request.protocol)}.`,
        ),
      );
    try {
      peer.send(`{"id":${request.id},"result":${(this.description ??= JSON.stringify(describeTree(this.root)))}}`);
    } catch (error) {
      sendError(new UnavailableError(`The server cannot describe its tree: ${String(error)}`));
    }
  }

  removePeer(id: string): void {
    this.sessions.get(id)?.end();
    this.sessions.delete(id);
  }

  /** Removes peers whose idle timeout has expired. Must be called once per second. */
  removeIdlePeers(timeoutSeconds: number): void {
    for (const [id, session] of this.sessions) if (++session.idleTicks > timeoutSeconds) this.removePeer(id);
  }

  private getSession(peer: Peer): Session | undefined {
    if (!this.sessions.has(peer.id) && this.sessions.size < MAX_CLIENTS)
      this.sessions.set(peer.id, new Session(this.root, (reply) => peer.send(JSON.stringify(reply)), this.log));
    return this.sessions.get(peer.id);
  }
}

async function startListener(options: ServerOptions, events: ListenerEvents): Promise<Listener> {
  const { url, key, readers = [], writers = [], readOnly } = options;
  const { address } = parseEndpoint(url);
  if (!key && !isLoopbackAddress(address.host)) {
    throw new InputError(
      `A server on the non-loopback host ${address.host} requires keys. Create them with \`scamp keygen\`, and pass --key with --allow-read or --allow-write.`,
    );
  }
  if (Boolean(key) !== readers.length + writers.length > 0)
    throw new InputError('--key requires --allow-read or --allow-write, and those options require --key.');
  try {
    if (key) return await startCurveListener({ url, key, readers, writers, readOnly }, events);
    const authenticate = options.authenticate ?? (await AccessPolicy.create({ readOnly })).authenticate;
    return await startLocalListener(address, authenticate, events);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = code === 'EADDRINUSE' ? 'Address already in use. Choose another port with --listen' : message;
    throw new UnavailableError(`Cannot serve on ${escapeControlCharacters(url)}: ${reason.replace(/\.$/, '')}.`);
  }
}

/** Serves a tree. A non-loopback address requires a key. */
export async function serveTree(root: Node, options: ServerOptions): Promise<Server> {
  const router = new RequestRouter(root, options.log ?? (() => {}));
  const listener = await startListener(options, router);
  const timer = setInterval(() => router.removeIdlePeers(IDLE_TIMEOUT_SECONDS), 1000);
  return {
    url: listener.url,
    getClientCount: () => router.sessions.size,
    async close() {
      clearInterval(timer);
      router.removeIdlePeers(0);
      await listener.close();
    },
  };
}
