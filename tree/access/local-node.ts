import { type ScampError, UnavailableError } from '../base/errors.ts';
import type { NodeInfo } from '../model/info.ts';
import { Node, type Tree } from '../model/node.ts';
import { isReadable, isWritable } from '../model/uses.ts';
import type { DeviceNode } from './device-node.ts';

/** A node of a tree in this process. */
export abstract class LocalNode extends Node {
  private cachedInfo: NodeInfo | undefined;

  constructor(name: string, parent: Node | undefined, tree: Tree = parent!.tree) {
    super(name, parent, tree);
  }

  /** The device that declares this node. */
  get device(): DeviceNode {
    return this.parent as DeviceNode;
  }

  /** The node's metadata. It is built lazily, since most nodes of a large tree are never accessed. */
  get info(): NodeInfo {
    return (this.cachedInfo ??= this.createInfo());
  }

  /** The error for `use`, or undefined if the node supports it. */
  getAccessError(use: 'get' | 'set' | 'exec'): ScampError | undefined {
    const { kind, unavailable } = this.info;
    const isSupported = use === 'get' ? isReadable(this) : use === 'set' ? isWritable(this) : kind === 'command';
    if (!isSupported) return this.createUsageError(use);
    return unavailable === undefined ? undefined : new UnavailableError(unavailable, { path: this.path });
  }

  protected abstract createInfo(): NodeInfo;
}
