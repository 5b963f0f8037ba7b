import { InputError } from '../../../base/errors.ts';
import type { Node } from '../../../model/node.ts';
import { createMissingChildError } from '../../../model/paths.ts';
import { quoteString } from '../../../base/text.ts';
import type { ValueType } from '../../../model/value.ts';

const MAX_PATH_LENGTH = 1024;

/** A node at its Rogue path. */
export class ServedNode {
  readonly node: Node;
  readonly parent: ServedNode | undefined;
  /** The dotted path, starting with the root's name. */
  readonly path: string;
  /** The argument of `Tree.read` for this node. It is reused, since the tree caches its read plan by array identity. */
  readonly readList: readonly Node[];

  constructor(node: Node, parent?: ServedNode) {
    this.node = node;
    this.parent = parent;
    this.path = parent ? `${parent.path}.${node.name}` : node.name;
    this.readList = [node];
  }

  /** The type of the value or, for a command, of its argument. A command without an argument has an int in Rogue. */
  get valueType(): ValueType {
    const { info } = this.node;
    return info.kind === 'command' ? (info.argument ?? { type: 'int' }) : (info as ValueType);
  }
}

/** A tree as Rogue's clients see it: with Rogue's standard nodes on the root, and `ReadDevice` on every device. */
export class ServedTree {
  readonly root: ServedNode;
  private readonly standardNodes: Node;
  private readonly nodesByPath = new Map<string, ServedNode>();

  /** A child of `root` takes precedence over the child of `standardNodes` with the same name. */
  constructor(root: Node, standardNodes: Node) {
    this.root = new ServedNode(root);
    this.standardNodes = standardNodes;
    this.nodesByPath.set('root', this.root).set(root.name, this.root);
  }

  isStandardNode(node: Node): boolean {
    return node.parent === this.standardNodes;
  }

  isReadDevice({ node }: ServedNode): boolean {
    return this.isStandardNode(node) && (node.name === 'ReadDevice' || node.name === 'ReadAll');
  }

  listChildren(parent: ServedNode): ServedNode[] {
    const names = new Set([...parent.node.children, ...this.listStandardNodes(parent)].map(({ name }) => name));
    return Array.from(names, (name) => this.getChild(parent, name));
  }

  /** Returns the child `name`, which may be an element of a register array. Throws an InputError if there is none. */
  getChild(parent: ServedNode, name: string): ServedNode {
    return this.nodesByPath.getOrInsertComputed(`${parent.path}.${name}`, () => {
      const node = parent.node.child(name) ?? this.listStandardNodes(parent).find((child) => child.name === name);
      if (!node) throw createMissingChildError(parent.node, name);
      return new ServedNode(node, parent);
    });
  }

  /** Resolves a path that starts with the root's name or `root`. Throws an InputError if it names no node. */
  resolvePath(path: string): ServedNode {
    const cached = this.nodesByPath.get(path);
    if (cached) return cached;
    if (path.length > MAX_PATH_LENGTH)
      throw new InputError(`A path must have at most ${MAX_PATH_LENGTH} characters; received ${path.length}.`);
    const [rootName, ...names] = path.split('.');
    if (rootName !== 'root' && rootName !== this.root.path)
      throw new InputError(`A path must start with "${this.root.path}" or "root"; received ${quoteString(path)}.`);
    return names.reduce((parent, name) => this.getChild(parent, name), this.root);
  }

  /** Returns the ServedNode of a node of the tree, or of a standard node. */
  getServedNode(node: Node): ServedNode {
    return node.parent ? this.getChild(this.getServedNode(node.parent), node.name) : this.root;
  }

  private listStandardNodes(parent: ServedNode): readonly Node[] {
    if (parent === this.root) return this.standardNodes.children;
    return parent.node.info.kind === 'device' ? [this.standardNodes.node('ReadDevice')] : [];
  }
}
