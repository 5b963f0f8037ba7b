import { isDeepStrictEqual } from 'node:util';
import { UnavailableError } from '../../../base/errors.ts';
import type { RogueConnection } from './connection.ts';
import { type FetchedDefinition, fetchDefinition, fetchRootDefinition } from './definitions.ts';
import type { RogueNode } from './nodes.ts';

export const TREE_CHANGED_HINT = 'Restart this program to load the new tree.';

interface Verification {
  readonly generation: number;
  readonly isUnchanged: Promise<boolean>;
}

/**
 * The loaded nodes. After a reconnection, each is compared with the server's definition before its next use, because
 * Rogue's reply to a write of a removed variable is the same as to a successful one.
 */
export class Catalog {
  private readonly connection: RogueConnection;
  private readonly verifications = new Map<RogueNode, Verification>();

  constructor(connection: RogueConnection) {
    this.connection = connection;
  }

  listNodes(): RogueNode[] {
    return [...this.verifications.keys()];
  }

  /** Adds a node whose definition was fetched on the current connection. */
  addNode(node: RogueNode): void {
    this.verifications.set(node, { generation: this.connection.generation, isUnchanged: Promise.resolve(true) });
  }

  /** Whether the connected server's definition of `node` equals the loaded definition. */
  isUnchanged(node: RogueNode): Promise<boolean> {
    if (node.arrayElement) return this.isUnchanged(node.arrayElement.array);
    const { generation } = this.connection;
    const previous = this.verifications.get(node)!;
    if (previous.generation === generation) return previous.isUnchanged;
    const isUnchanged = this.compareDefinition(node);
    this.verifications.set(node, { generation, isUnchanged });
    // A comparison that failed is repeated at the next use.
    isUnchanged.catch(() => this.verifications.set(node, previous));
    return isUnchanged;
  }

  async assertUnchanged(node: RogueNode): Promise<void> {
    if (!(await this.isUnchanged(node)))
      throw new UnavailableError(`Rogue restarted, and this node changed or was removed. ${TREE_CHANGED_HINT}`);
  }

  private async compareDefinition(node: RogueNode): Promise<boolean> {
    const fetched: FetchedDefinition | undefined = node.roguePath.includes('.')
      ? await fetchDefinition(this.connection, node.roguePath)
      : { definition: await fetchRootDefinition(this.connection), pollIntervalMs: 0 };
    node.pollIntervalMs = fetched?.pollIntervalMs ?? 0;
    return isDeepStrictEqual(fetched?.definition, node.definition);
  }
}
