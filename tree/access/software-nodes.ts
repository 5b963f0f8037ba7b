import { convertCallbackError } from '../base/callbacks.ts';
import { asScampError } from '../base/errors.ts';
import { type MaybePromise, andThen } from '../base/maybe-promise.ts';
import { joinConfirmTexts } from '../model/confirmation.ts';
import type {
  CommandDefinition,
  DerivedDefinition,
  UnlinkedDefinition,
  ValueOptions,
  VariableDefinition,
} from '../model/definition.ts';
import type { NodeInfo } from '../model/info.ts';
import type { ExecOptions, Node, NodeReading } from '../model/node.ts';
import { isExcludedFromBulk } from '../model/paths.ts';
import type { Value, ValueType } from '../model/value.ts';
import type { DeviceNode } from './device-node.ts';
import { LocalNode } from './local-node.ts';
import { linkDefinition } from './node-linker.ts';
import { checkSoftwareWrite } from './write-guard.ts';

type SoftwareValue = ValueOptions & ValueType & Pick<NodeInfo, 'kind' | 'description'>;

function createValueInfo(value: SoftwareValue, device: DeviceNode): NodeInfo {
  const { kind, description, type, bits, enum: labels, min, max, length, units, format, counter, isFilePath } = value;
  const { indirect, viaProxy, unavailable } = device.info;
  const shape = { type, bits, enum: labels, min, max, length, units, format, counter, isFilePath };
  return {
    kind,
    description,
    ...shape,
    isNanUnknown: value.isNanUnknown,
    enumAliases: value.enumAliases,
    bulk: value.bulk,
    hidden: value.hidden,
    confirm: value.confirm,
    losesHome: value.losesHome,
    indirect,
    viaProxy,
    unavailable,
  };
}

/** A node whose definition may be unlinked. It is linked on first use or, unless it is validated, when the tree is complete. */
abstract class LinkableNode<D extends DerivedDefinition | CommandDefinition> extends LocalNode {
  private currentDefinition: D | UnlinkedDefinition;

  constructor(name: string, device: DeviceNode, definition: D | UnlinkedDefinition) {
    super(name, device);
    this.currentDefinition = definition;
    if (definition.kind === 'unlinked' && !definition.isValidated)
      device.tree.deferredChecks.addCheck(() => this.definition);
  }

  get definition(): D {
    const { currentDefinition } = this;
    if (currentDefinition.kind !== 'unlinked') return currentDefinition;
    return this.device.tree.deferredChecks.runWithChecks(
      () => (this.currentDefinition = linkDefinition(this, currentDefinition) as D),
    );
  }
}

export class DerivedNode extends LinkableNode<DerivedDefinition> {
  private resolvedInputs: LocalNode[] | undefined;

  get inputs(): readonly LocalNode[] {
    return (this.resolvedInputs ??= this.resolvePaths(this.definition.inputs));
  }

  /** The nodes that a write reads before it computes its assignments. */
  get writeInputs(): readonly LocalNode[] {
    return this.resolvePaths(this.definition.writeInputs ?? []);
  }

  /** The nodes that a write assigns. */
  get targets(): readonly LocalNode[] {
    const { write, inputs, targets = inputs } = this.definition;
    return write ? this.resolvePaths(targets) : [];
  }

  evaluateInputs(values: readonly unknown[]): Value {
    return this.definition.compute(...(values as never[]));
  }

  /** Computes the value from `readings`, one for each input. Its timestamp is that of the oldest reading. */
  computeValue(readings: readonly NodeReading[]): void {
    try {
      const failure = readings.find(({ error }) => error)?.error;
      if (failure) throw failure;
      const value = this.evaluateInputs(readings.map((reading) => reading.value));
      this.recordValue(value, Math.min(this.tree.clock.nowMs(), ...readings.map(({ timeMs }) => timeMs)));
    } catch (error) {
      this.recordFailure(convertCallbackError('Its compute callback', error).withLocation({ path: this.path }));
    }
  }

  getAssignments(value: Value, writeInputValues: readonly Value[] = []): [LocalNode, unknown][] {
    try {
      const assignments = Object.entries(this.definition.write!(value as never, ...(writeInputValues as never[])));
      return assignments.map(([path, input]) => [this.device.node(path) as LocalNode, input]);
    } catch (error) {
      throw asScampError(error).withLocation({ path: this.path });
    }
  }

  protected createInfo(): NodeInfo {
    const ownInfo = createValueInfo(this.definition, this.device);
    const infos = [ownInfo, ...this.inputs.map((input) => input.info)];
    const targetInfos = this.targets.map((target) => target.info);
    return {
      ...ownInfo,
      access: this.definition.write ? 'rw' : 'ro',
      confirm: ownInfo.confirm ?? joinConfirmTexts(targetInfos.map((info) => info.confirm)),
      losesHome: ownInfo.losesHome ?? targetInfos.find((info) => info.losesHome)?.losesHome,
      config: this.definition.config === true,
      indirect: infos.some((info) => info.indirect) || undefined,
      viaProxy: infos.some((info) => info.viaProxy) || undefined,
      bulk: this.inputs.some((input) => isExcludedFromBulk<Node>(input, this)) ? false : ownInfo.bulk,
      readChanges: infos.some((info) => info.readChanges) || undefined,
      unavailable: infos.find((info) => info.unavailable)?.unavailable,
    };
  }

  private resolvePaths(paths: readonly string[]): LocalNode[] {
    return paths.map((path) => this.device.node(path) as LocalNode);
  }
}

export class VariableNode extends LocalNode {
  readonly definition: VariableDefinition;
  private storedValue: Value | undefined;

  constructor(name: string, device: DeviceNode, definition: VariableDefinition) {
    super(name, device);
    this.definition = definition;
    this.storedValue = definition.initial;
  }

  override check(input: unknown): Value {
    const value = super.check(input);
    try {
      this.definition.validate?.(value as never);
    } catch (error) {
      throw asScampError(error).withLocation({ path: this.path });
    }
    return value;
  }

  /**
   * Calls the getter after all earlier writes complete. No lock is held, since the getter may wait for a stream or a
   * timer.
   */
  loadValue(): MaybePromise<Value> {
    const { definition, device } = this;
    const { get } = definition;
    if (!get) return device.lock.run(() => this.storedValue!, false);
    const started = device.lock.run(() => ({ value: get(device.createContext()) }), false);
    return andThen(started, ({ value }) => value);
  }

  async storeValue(value: Value): Promise<void> {
    await this.definition.set?.(this.device.createContext(), value as never);
    this.storedValue = value;
    this.recordValue(value, this.tree.clock.nowMs());
  }

  protected createInfo(): NodeInfo {
    const { access, config = access === 'rw' } = this.definition;
    const ownInfo = createValueInfo(this.definition, this.device);
    return { ...ownInfo, access, config: config && this.device.info.config !== false };
  }
}

export class CommandNode extends LinkableNode<CommandDefinition> {
  async runCommand(argument: Value | undefined, options: ExecOptions): Promise<Value | undefined> {
    const checked = checkSoftwareWrite(this, this.definition.resources);
    if (checked) await checked;
    return (await this.definition.run(this.device.createContext(options), argument as never)) ?? undefined;
  }

  protected createInfo(): NodeInfo {
    const { description, argument, hidden, confirm, losesHome } = this.definition;
    return {
      kind: 'command',
      description,
      argument,
      hidden,
      confirm,
      losesHome,
      unavailable: this.device.info.unavailable,
    };
  }
}
