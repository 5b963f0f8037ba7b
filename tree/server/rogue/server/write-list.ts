import { InputError, RefusedError } from '../../../base/errors.ts';
import { quoteString } from '../../../base/text.ts';
import type { Confirmer } from '../../../model/confirmation.ts';
import type { Node } from '../../../model/node.ts';
import { isWritable } from '../../../model/uses.ts';
import type { Client } from '../../rpc/access-policy.ts';

const hasEffect = (node: Node): boolean =>
  isWritable(node) || node.info.kind === 'command' || node.info.readChanges === true;

/** A text argument may name a file, or other nodes to write, so its command must be listed by its exact path. */
const isEligibleForWildcard = (node: Node): boolean =>
  hasEffect(node) && node.info.confirm === undefined && !node.info.isFilePath && node.info.argument?.type !== 'string';

/** The nodes that Rogue's clients may write, run, or read with a side effect. */
export class WriteList {
  private readonly nodes = new Set<Node>();

  /** Throws an InputError if one of `paths` selects nothing. Wildcards do not match `standardNodes`. */
  constructor(root: Node, standardNodes: Node, paths: readonly string[]) {
    for (const path of paths) {
      const nodes = path.includes('*') ? findEligibleNodes(root, path) : [resolveExactPath(root, standardNodes, path)];
      for (const node of nodes) this.nodes.add(node);
    }
  }

  /** An element of an array is included if it or the array is listed. */
  hasNode(node: Node): boolean {
    if (this.nodes.has(node)) return true;
    const array = node.parent?.child(node.name.replace(/\[\d+\]$/, ''));
    return array?.info.length !== undefined && this.nodes.has(array);
  }

  allowsWrite({ mayWrite }: Client, node: Node): boolean {
    return mayWrite && this.hasNode(node);
  }

  assertAllowed(client: Client, node: Node): void {
    if (this.allowsWrite(client, node)) return;
    const subject = node.info.readChanges ? `${node.path}, whose read has a side effect,` : node.path;
    throw new RefusedError(
      client.mayWrite
        ? `Refused: ${subject} is not in the server's --rogue-write list.`
        : `Refused: ${client.name} may only read this server.`,
    );
  }

  /** Returns a Confirmer that accepts only listed nodes, since the protocol cannot prompt. */
  createConfirmer(client: Client, root: Node): Confirmer {
    return async ({ path, loss }) => {
      if (!this.allowsWrite(client, root.node(path)))
        throw new RefusedError(`Refused: ${path} requires confirmation, so --rogue-write must list its path. ${loss}`);
    };
  }
}

function findEligibleNodes(root: Node, pattern: string): Node[] {
  const nodes = root.find(pattern).filter(isEligibleForWildcard);
  if (nodes.length > 0) return nodes;
  throw new InputError(
    `--rogue-write ${quoteString(pattern)} matches no writable node or command. Wildcards skip nodes that require ` +
      'confirmation, file names, commands with a text argument, and reads with a side effect: specify the full path.',
  );
}

function resolveExactPath(root: Node, standardNodes: Node, path: string): Node {
  const [firstName, ...names] = path.split('.');
  const hasRootPrefix = (firstName === root.name || firstName === 'root') && !root.child(firstName);
  const relativePath = hasRootPrefix ? names.join('.') : path;
  const node = root.child(relativePath) ?? standardNodes.child(relativePath) ?? root.node(relativePath);
  if (!hasEffect(node)) throw node.createUsageError('set');
  return node;
}
