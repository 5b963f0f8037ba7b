import { InputError } from '../../../base/errors.ts';
import type { NodeInfo } from '../../../model/info.ts';
import { Node, type Tree } from '../../../model/node.ts';
import { isWritable } from '../../../model/uses.ts';
import type { Value } from '../../../model/value.ts';
import type { Definition, FetchedDefinition } from './definitions.ts';
import { coerceToRogueType } from './values.ts';

/** Number of children that are fetched at once. It bounds the polling latency while a large device loads. */
const CHILDREN_PER_BATCH = 256;

/** A tree that fetches the children of its devices. */
export interface NodeSource extends Tree {
  fetchChild(device: RogueNode, name: string): Promise<RogueNode>;
}

/**
 * A node of a Rogue tree. A device throws on an access to a child that is not loaded, so it never appears incomplete.
 */
export class RogueNode extends Node {
  readonly info: NodeInfo;
  readonly definition: Definition;
  /** The path in requests, which starts with the name of Rogue's root. */
  readonly roguePath: string;
  /** The parent array and the element index. Set only for an array element. */
  arrayElement: { readonly array: RogueNode; readonly index: number } | undefined;
  pollIntervalMs: number;
  private readonly unloadedNames: Set<string>;
  private pendingLoads: Map<string, Promise<void>> | undefined;
  private orderedChildren: readonly Node[] | undefined;

  constructor(name: string, parent: Node | undefined, tree: NodeSource, roguePath: string, fetched: FetchedDefinition) {
    super(name, parent, tree);
    this.definition = fetched.definition;
    this.info = fetched.definition.info;
    this.roguePath = roguePath;
    this.pollIntervalMs = fetched.pollIntervalMs;
    this.unloadedNames = new Set(this.childNames);
  }

  override get childNames(): readonly string[] {
    return this.definition.childNames ?? [];
  }

  override get loadedChildren(): readonly Node[] {
    return (this.orderedChildren ??= this.childNames.flatMap((name) => super.child(name) ?? []));
  }

  override get children(): readonly Node[] {
    this.assertChildrenLoaded();
    return this.loadedChildren;
  }

  override child(name: string): Node | undefined {
    if (this.unloadedNames.has(name) || this.unloadedNames.has(name.replace(/\[\d+\]$/, '')))
      this.assertChildrenLoaded();
    return super.child(name);
  }

  override values(): readonly Node[] {
    this.assertChildrenLoaded();
    return super.values();
  }

  override check(input: unknown): Value {
    if (!isWritable(this)) throw this.createUsageError('set');
    return coerceToRogueType(this.definition.type!, input, this.path);
  }

  override async loadChildren(names = this.childNames): Promise<void> {
    const missingNames = names.filter((name) => this.unloadedNames.has(name));
    for (let start = 0; start < missingNames.length; start += CHILDREN_PER_BATCH)
      await Promise.all(missingNames.slice(start, start + CHILDREN_PER_BATCH).map((name) => this.loadChild(name)));
  }

  private async loadChild(name: string): Promise<void> {
    if (!this.unloadedNames.has(name)) return;
    const pendingLoads = (this.pendingLoads ??= new Map());
    await pendingLoads.getOrInsertComputed(name, async () => {
      try {
        this.addChild(await (this.tree as NodeSource).fetchChild(this, name));
        this.unloadedNames.delete(name);
        this.orderedChildren = undefined;
      } finally {
        pendingLoads.delete(name);
      }
    });
  }

  private assertChildrenLoaded(): void {
    if (this.unloadedNames.size > 0)
      throw new InputError(`The children of ${this.path || this.name} have not been loaded from Rogue yet.`);
  }
}
