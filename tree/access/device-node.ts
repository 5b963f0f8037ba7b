import { InputError } from '../base/errors.ts';
import type { Context } from '../model/context.ts';
import { type Definition, type DeviceDefinition, type HealthCheck, forEachMember } from '../model/definition.ts';
import type { NodeInfo } from '../model/info.ts';
import type { ExecOptions, Node } from '../model/node.ts';
import { type Resources, WHOLE_BOARD } from '../model/resources.ts';
import type { Value } from '../model/value.ts';
import { BankSpace, NOT_EXCLUSIVE } from './bank.ts';
import type { Board } from './board.ts';
import { FieldNode } from './field-node.ts';
import type { LocalTree } from './local-tree.ts';
import { LocalNode } from './local-node.ts';
import type { Lock } from '../base/lock.ts';
import { CommandNode, DerivedNode, VariableNode } from './software-nodes.ts';
import { ProxySpace, Space } from './space.ts';

/** A device definition. `board` is set on the root of a board's map by `mountBoard`, and on each device that has a `link`. */
export interface MountedDefinition extends DeviceDefinition {
  readonly board?: Board;
}

export class DeviceNode extends LocalNode {
  declare readonly tree: LocalTree;
  readonly definition: MountedDefinition;
  readonly address: number;
  readonly space: Space | undefined;
  readonly devices: DeviceNode[] = [];
  /** Health checks that plugins added to those of the definition. */
  addedHealthChecks: readonly HealthCheck[] | undefined;
  private spacesBySelector: Map<string, Space> | undefined;

  constructor(name: string, parent: DeviceNode | undefined, tree: LocalTree, definition: MountedDefinition) {
    super(name, parent, tree);
    this.definition = definition;
    const { board, via, bank, offset } = definition;
    this.address = offset + (board || via ? 0 : (parent?.address ?? 0));
    if (definition.link && (!board || !parent))
      throw new InputError(`${name} has a "link", which is valid only on a device inside a board's map.`);
    this.space = board ? tree.spacesByBoard.getOrInsertComputed(board, () => new Space(board)) : parent?.space;
    if (via) this.space = new ProxySpace(this.space!, via, parent!.address, tree.clock);
    if (bank) this.space = new BankSpace(this.space!, () => parent!.node(bank.selector) as FieldNode, bank.index);
    board?.roots.push(this);
    if (bank) tree.bankedBoards.add(this.space!.board);
    forEachMember(definition, (memberName, member) => this.addMember(memberName, member));
  }

  get board(): Board | undefined {
    return this.space?.board;
  }

  /** Serializes the operations on this device's nodes. */
  get lock(): Lock {
    return this.board?.lock ?? this.tree.softwareLock;
  }

  /** The default resources of a write to a child node. */
  get resources(): Resources {
    return this.definition.resources ?? (this.parent ? this.device.resources : [WHOLE_BOARD]);
  }

  addMember(name: string, member: Definition): void {
    this.addChild(this.createNode(name, member));
  }

  /** This device and its descendant devices, in tree order. */
  listDevices(): DeviceNode[] {
    return [this, ...this.devices.flatMap((device) => device.listDevices())];
  }

  createContext({ signal: callerSignal, report = () => {} }: ExecOptions = {}): Context {
    const { tree, board } = this;
    const signal = callerSignal ? AbortSignal.any([callerSignal, tree.closing]) : tree.closing;
    return {
      device: this,
      board,
      boardOf: (node) => (node instanceof DeviceNode ? node.board : undefined),
      clock: tree.clock,
      signal,
      report,
      get: <T extends Value>(path: string) => this.node<T>(path).get(),
      set: (path, value) => this.node(path).set(value),
      exec: (path, argument) => this.node(path).exec(argument, { signal: callerSignal, report }),
      sleep: (delayMs) => {
        board?.options.trace?.({ op: 'sleep', seconds: delayMs / 1000 });
        return tree.clock.sleep(delayMs, signal);
      },
      onClose: (release) => void tree.closeCallbacks.push(release),
    };
  }

  protected createInfo(): NodeInfo {
    const { definition, board } = this;
    const { description, hidden, stub, bank, via } = definition;
    const parentInfo = this.parent?.info;
    return {
      kind: 'device',
      description,
      hidden,
      stub,
      bulk: definition.bulk,
      role: definition.role,
      stage: definition.stage ?? parentInfo?.stage,
      address: board && this.address,
      rootName: definition.link ? undefined : definition.board?.definition.rootName,
      addressSpace: board?.options.addressSpace,
      config: !(definition.config ?? !via) || parentInfo?.config === false ? false : undefined,
      longerInRogue: definition.longerInRogue,
      upstreamOnly: definition.upstreamOnly,
      omitted: definition.omitted,
      indirect: parentInfo?.indirect || definition.indirect || Boolean(bank || via) || undefined,
      viaProxy: parentInfo?.viaProxy || Boolean(via) || undefined,
      unavailable:
        (definition.link ? board?.options.unavailableReason : parentInfo?.unavailable) ??
        (board && this.getUnavailableReason(board)),
    };
  }

  private getUnavailableReason(board: Board): string | undefined {
    const { bank, via, unavailable } = this.definition;
    if (bank && !board.exclusive) return NOT_EXCLUSIVE;
    if ((bank || via) && board.readOnly)
      return 'Reading this node requires a register write, and the link is read-only.';
    return unavailable?.(board);
  }

  private createNode(name: string, member: Definition): Node {
    switch (member.kind) {
      case 'field': {
        const space = member.selector === undefined ? this.space! : this.getBankSpace(member.selector);
        const field = new FieldNode(name, this, member, space);
        space.layouts.addField(field);
        return field;
      }
      case 'derived':
        return new DerivedNode(name, this, member);
      case 'variable':
        return new VariableNode(name, this, member);
      case 'command':
        return new CommandNode(name, this, member);
      case 'unlinked':
        return member.nodeKind === 'derived'
          ? new DerivedNode(name, this, member)
          : new CommandNode(name, this, member);
      case 'device':
        this.devices.push(new DeviceNode(name, this, this.tree, member));
        return this.devices.at(-1)!;
    }
  }

  private getBankSpace(selector: string): Space {
    const spaces = (this.spacesBySelector ??= new Map());
    this.tree.bankedBoards.add(this.board!);
    return spaces.getOrInsertComputed(
      selector,
      () => new BankSpace(this.space!, () => this.node(selector) as FieldNode),
    );
  }
}
