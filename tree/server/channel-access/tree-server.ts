import { InputError } from '../../base/errors.ts';
import { quoteString } from '../../base/text.ts';
import type { Node } from '../../model/node.ts';
import { isReadable, isWritable, findMatches } from '../../model/uses.ts';
import type { Authenticator } from '../rpc/access-policy.ts';
import type { Environment } from './environment.ts';
import { type LogWrite, createNodeVariable } from './node-variable.ts';
import { type EpicsServer, serveChannelAccess } from './server.ts';

export interface EpicsOptions {
  readonly prefix: string;
  /** The paths to serve. By default every readable node is served. */
  readonly paths?: readonly string[];
  readonly writable?: readonly string[];
  readonly log?: LogWrite;
  readonly env?: Environment;
  readonly authenticate?: Authenticator;
}

/** Matches a colon outside brackets, since a name such as `Mask[3:0]` contains one. */
const PV_SEPARATOR = /:(?![^[]*\])/;

function findNode(root: Node, names: readonly string[]): Node | undefined {
  try {
    return names.reduce<Node | undefined>((parent, name) => parent?.child(name), root);
  } catch {
    // `child` throws for an element of an array that is not in registers.
    return undefined;
  }
}

/** Serves `App.Fmc.Position` as `PREFIX:App:Fmc:Position`. */
export function serveEpics(
  root: Node,
  { prefix, paths, writable = [], log = () => {}, env, authenticate }: EpicsOptions,
): Promise<EpicsServer> {
  if (!/^[\w:;<>[\]+-]{1,60}$/.test(prefix))
    throw new InputError(
      `The PV prefix must be 1 to 60 letters, digits or characters of _:;<>[]+-; received ${quoteString(prefix)}.`,
    );
  const acceptsPut = (node: Node): boolean => isWritable(node) || node.info.kind === 'command';
  // A wildcard does not make a node that requires a confirmation writable.
  const resolveWritableNodes = (path: string): Node[] => {
    if (path.includes('*'))
      return findMatches<Node>(root, path, (node) => isWritable(node) && !node.info.confirm, 'set');
    if (!acceptsPut(root.node(path))) throw root.node(path).createUsageError('set');
    return [root.node(path)];
  };
  const writableNodes = new Set(writable.flatMap(resolveWritableNodes));
  const selectedNodes = paths && new Set(root.select(paths));
  const namePrefix = `${prefix.replace(/:$/, '')}:`;
  return serveChannelAccess(
    (name) => {
      const node = name.startsWith(namePrefix)
        ? findNode(root, name.slice(namePrefix.length).split(PV_SEPARATOR))
        : undefined;
      if (!node || node.info.readChanges || node.info.viaProxy || node.info.unavailable) return undefined;
      const isServed = writableNodes.has(node) || (isReadable(node) && (selectedNodes?.has(node) ?? true));
      return isServed ? createNodeVariable(node, writableNodes.has(node) ? log : undefined) : undefined;
    },
    env,
    authenticate,
  );
}
