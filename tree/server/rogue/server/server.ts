import type { Socket } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { InputError, UnavailableError } from '../../../base/errors.ts';
import { formatSystemError } from '../../../base/files.ts';
import type { Node } from '../../../model/node.ts';
import type { Authenticator, Client } from '../../rpc/access-policy.ts';
import type { Listener } from '../../rpc/listener.ts';
import { listenForAuthorizedClients } from '../../rpc/local-listener.ts';
import type { WriteEntry } from '../../rpc/write-log.ts';
import { loadListedSettings } from './config-loader.ts';
import { serveRequests, serveUpdates } from './connections.ts';
import { dispatchRequest } from './dispatcher.ts';
import { NodeAccess } from './node-access.ts';
import { PollSelection } from './poll-selection.ts';
import { Publisher } from './publisher.ts';
import { PICKLE_FORMAT, TEXT_FORMAT } from './request.ts';
import { SelectionFile } from './selection-file.ts';
import { ServedTree } from './served-node.ts';
import { SystemLog, buildStandardNodes } from './standard-nodes.ts';
import { WriteList } from './write-list.ts';

const HOST = '127.0.0.1';
const MAX_BASE_PORT = 65_533;
/** The base ports that Rogue tries for port 0. */
const AUTOMATIC_PORTS = Array.from({ length: 25 }, (_, index) => 9099 + 4 * index);

export interface RogueServerOptions {
  /** The first of three consecutive ports. 0 selects free ports, as Rogue does. */
  readonly port: number;
  /** The paths and patterns that clients may write or run. */
  readonly writable?: readonly string[];
  readonly authenticate: Authenticator;
  readonly log: (entry: WriteEntry) => void;
  /** The version that `RogueVersion` reports. */
  readonly version: string;
  /** The directory in which the polled paths are saved. */
  readonly stateDirectory: string;
  /** Receives a diagnostic if the polled paths cannot be saved. */
  readonly report: (message: string) => void;
}

type ConnectionHandler = (socket: Socket, client: Client) => void;

const closeListeners = async (listeners: readonly Listener[]): Promise<void> =>
  void (await Promise.all(listeners.map((listener) => listener.close())));

/** Listens on consecutive ports, one for each handler, from the first of `basePorts` for which all are free. */
async function listenOnPorts(
  [port, ...otherPorts]: readonly number[],
  handlers: readonly ConnectionHandler[],
  authenticate: Authenticator,
): Promise<{ port: number; listeners: Listener[] }> {
  const listeners: Listener[] = [];
  try {
    for (const handler of handlers)
      listeners.push(
        await listenForAuthorizedClients({ host: HOST, port: port + listeners.length }, authenticate, handler),
      );
    return { port, listeners };
  } catch (error) {
    await closeListeners(listeners);
    if (otherPorts.length > 0) return listenOnPorts(otherPorts, handlers, authenticate);
    throw new UnavailableError(
      `Cannot serve Rogue's clients on port ${port + listeners.length}: ${formatSystemError(error)}. ` +
        `--rogue uses the ports ${port} to ${port + 2}, which must differ from the port of --listen.`,
    );
  }
}

/** Serves a tree on loopback with Rogue's protocol: updates, pickled requests and JSON requests. */
export async function serveRogue(root: Node, options: RogueServerOptions): Promise<Listener> {
  const { port: requestedPort, writable = [], authenticate, log, version, stateDirectory, report } = options;
  if (!Number.isInteger(requestedPort) || requestedPort < 0 || requestedPort > MAX_BASE_PORT)
    throw new InputError(
      `The port of --rogue must be an integer from 0 to ${MAX_BASE_PORT}; received ${requestedPort}.`,
    );
  const systemLog = new SystemLog();
  const standardNodes: Node = await buildStandardNodes(root, systemLog, version, (file) =>
    loadListedSettings(root, file, (node) => writeList.hasNode(node)),
  );
  const writeList = new WriteList(root, standardNodes, writable);
  const tree = new ServedTree(root, standardNodes);
  const selection = new PollSelection(tree, root.tree.clock.host);
  const publisher = new Publisher(tree, standardNodes, selection);
  const access = new NodeAccess(tree, writeList, publisher, (entry) => {
    log(entry);
    systemLog.addEntry(entry);
  });
  const handlers: ConnectionHandler[] = [
    (socket) => serveUpdates(socket, publisher),
    ...[PICKLE_FORMAT, TEXT_FORMAT].map(
      (format): ConnectionHandler =>
        (socket, client) =>
          serveRequests(socket, format, (request) => dispatchRequest(access, client, request)),
    ),
  ];
  const { port, listeners } = await listenOnPorts(
    requestedPort ? [requestedPort] : AUTOMATIC_PORTS,
    handlers,
    authenticate,
  );
  // Clients reconnect to a port, so the file does not depend on the rig.
  selection.restoreSelection(new SelectionFile(join(stateDirectory, `rogue-${hostname()}-${port}.json`), report));
  return {
    url: `rogue://${HOST}:${port}`,
    async close() {
      publisher.stop();
      await closeListeners(listeners);
      selection.close();
      await standardNodes.close();
    },
  };
}
