// Builds the definitions of a user map from its validated specs.
import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import { checkDeviceLink } from '../model/address-spaces.ts';
import { createAxiLiteProxy } from '../model/axi-lite-proxy.ts';
import { getWordCount } from '../model/codec.ts';
import { type Definition, type DeviceDefinition, type FieldDefinition, forEachMember } from '../model/definition.ts';
import { SpecError } from '../model/field-limits.ts';
import { times } from '../model/index.ts';
import { checkIndexedName } from '../model/node-names.ts';
import type { MapReferences } from './map-references.ts';
import { InvalidReferenceError, MapScope, PLACEHOLDER } from './map-scope.ts';
import { DEVICE_OPTION_KEYS, type MapFile, type NodeSpec, getContentKey, getDeviceKeys } from './map-spec.ts';
import { isCommandDefinition } from './software-scope.ts';
import { FIELD_KEYS, createField } from './user-field.ts';
import { createLazySoftwareNode, createSoftwareNode, getSoftwareKeys } from './user-software.ts';

export class MapBuilder {
  /** The spec of each field and device that the map declares, for the address checks. Empty if `file.isValidBoard`. */
  readonly specs = new Map<Definition, NodeSpec>();
  private readonly file: MapFile;
  private readonly references: MapReferences;
  /** The definition of each self-contained device that is shared, for each inherited value of `safe`. */
  private readonly sharedDevices = new Map<NodeSpec, Map<boolean | undefined, DeviceDefinition>>();
  /** The steps that run after every device and field exists. */
  private readonly finalizers: (() => void)[] = [];

  constructor(file: MapFile, references: MapReferences) {
    this.file = file;
    this.references = references;
  }

  /** Builds the map's devices and fields, and then its software nodes, which may refer to any other node. */
  buildRoot(name: string): DeviceDefinition {
    const map = this.buildDevice(this.file.data, name, undefined);
    for (const finalize of this.finalizers) finalize();
    return map;
  }

  private captureProblem(spec: NodeSpec, operation: () => unknown, key?: string): void {
    try {
      operation();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (error instanceof InvalidReferenceError) return;
      if (error instanceof SpecError) this.file.reportProblem(error.owner ?? spec, error.key, error.message);
      else this.file.reportProblem(spec, key, error.message);
    }
  }

  private buildDevice(spec: NodeSpec, name: string, safe: boolean | undefined, parent?: MapScope): DeviceDefinition {
    const content = this.buildContent(spec, name, spec.safe ?? safe, parent);
    const { hooks, omitted, proxy, link, offset = 0 } = spec;
    const options = Object.fromEntries(DEVICE_OPTION_KEYS.flatMap((key) => (key in spec ? [[key, spec[key]]] : [])));
    this.captureProblem(spec, () => checkDeviceLink({ ...spec, via: proxy }, name), 'link');
    if (proxy && spec.bank) this.file.reportProblem(spec, 'proxy', `${name} is a bank, and so cannot have "proxy".`);
    if (hooks) this.finalizers.push(() => this.checkHooks(hooks, content, name));
    if (omitted && !this.file.isValidBoard) this.checkOmittedNames(omitted, content, name);
    return {
      ...content,
      ...options,
      ...(hooks && { hooks: { ...content.hooks, ...hooks } }),
      ...(omitted && { omitted: { ...content.omitted, ...omitted } }),
      ...(proxy && { via: createAxiLiteProxy(proxy.offset), config: spec.config ?? content.config ?? true }),
      ...(link !== undefined && { link }),
      offset,
    };
  }

  /** Returns the device that the `nodes`, `block` or `include` key of `spec` defines. */
  private buildContent(spec: NodeSpec, name: string, safe: boolean | undefined, parent?: MapScope): DeviceDefinition {
    if (spec.nodes) return this.buildChildren(spec.nodes, safe, parent);
    const target = this.references.targets.get(spec);
    if (!target) return this.references.registeredBlocks.get(spec)!;
    return this.buildSharedDevice(target, spec.block ?? name, safe, parent);
  }

  /** As `buildDevice`, but builds a self-contained `spec` only once. */
  private buildSharedDevice(
    spec: NodeSpec,
    name: string,
    safe: boolean | undefined,
    parent?: MapScope,
  ): DeviceDefinition {
    const buildDefinition = (): DeviceDefinition => this.buildDevice(spec, name, safe, parent);
    if (!this.references.isSelfContained(spec)) return buildDefinition();
    return this.sharedDevices.getOrInsert(spec, new Map()).getOrInsertComputed(safe, buildDefinition);
  }

  private buildChildren(
    nodes: NonNullable<NodeSpec['nodes']>,
    safe: boolean | undefined,
    parent?: MapScope,
  ): DeviceDefinition {
    const scope = new MapScope(parent);
    const { members } = scope;
    for (const name of Object.keys(nodes)) {
      const child = nodes[name];
      members[name] = PLACEHOLDER;
      const createMember = (): void =>
        this.captureProblem(child, () => (members[name] = this.buildMember(child, name, scope, safe)));
      if (!getContentKey(child) && getSoftwareKeys(child)) scope.deferMember(name, createMember);
      else createMember();
    }
    this.finalizers.push(() => {
      scope.createDeferredMembers();
      if (this.file.isValidBoard) return;
      for (const [name, child] of Object.entries(nodes)) {
        this.captureProblem(child, () => checkIndexedName(name, members));
        if (child.bank)
          this.captureProblem(child, () => checkBank(scope.resolveField(child.bank!), child, name), 'bank');
      }
    });
    return { kind: 'device', description: '', offset: 0, nodes: members };
  }

  private buildMember(
    spec: NodeSpec,
    name: string,
    scope: MapScope,
    safe: boolean | undefined,
  ): Definition | Definition[] {
    const deviceKeys = getDeviceKeys(spec);
    const softwareKeys = deviceKeys ? undefined : getSoftwareKeys(spec);
    const { isValidBoard } = this.file;
    if (!isValidBoard) this.checkKeys(spec, name, deviceKeys ?? softwareKeys ?? FIELD_KEYS);
    if (softwareKeys) {
      return (isValidBoard ? createLazySoftwareNode : createSoftwareNode)(spec, name, {
        resolveDefinition: (path) => scope.resolveDefinition(path),
        deferCheck: (check) => void this.finalizers.push(() => this.captureProblem(spec, check)),
      });
    }
    const template = deviceKeys
      ? isValidBoard
        ? this.buildSharedDevice(spec, name, safe, scope)
        : this.buildDevice(spec, name, safe, scope)
      : createField(safe === undefined ? spec : { safe, ...spec }, name, isValidBoard);
    const { count, bank, stride = template.kind === 'field' ? 4 * getWordCount(template) : undefined } = spec;
    if (!isValidBoard) this.specs.set(template, spec);
    if (count === undefined && spec.stride !== undefined)
      throw new InputError(`${name} has a "stride", but no "count".`);
    if (count === undefined) return template;
    if (!bank && stride === undefined && count > 1)
      throw new InputError(`${name} has a "count", and so requires a "stride".`);
    return times(count, (index) => {
      const element = bank
        ? { ...template, bank: { selector: bank, index } }
        : { ...template, offset: template.offset + index * (stride ?? 0) };
      if (!isValidBoard) this.specs.set(element, spec);
      return element;
    });
  }

  private checkKeys(spec: NodeSpec, name: string, allowedKeys: readonly string[]): void {
    for (const key of Object.keys(spec).filter((candidate) => !allowedKeys.includes(candidate))) {
      const kindText = allowedKeys === FIELD_KEYS ? 'is a field' : `has "${allowedKeys[0]}"`;
      this.file.reportProblem(spec, key, `${name} ${kindText}, and so cannot have "${key}".`);
    }
  }

  private checkHooks(hooks: NonNullable<NodeSpec['hooks']>, { nodes }: DeviceDefinition, name: string): void {
    for (const [hook, commandName] of Object.entries(hooks)) {
      const member = Object.hasOwn(nodes, commandName) ? nodes[commandName] : [];
      const isCommand = 'kind' in member && isCommandDefinition(member);
      if (!isCommand && member !== PLACEHOLDER)
        this.file.reportProblem(hooks, hook, `${name} has no command ${quoteString(commandName)}.`);
    }
  }

  private checkOmittedNames(omitted: NonNullable<NodeSpec['omitted']>, content: DeviceDefinition, name: string): void {
    const childNames = new Set(Object.keys(content.nodes));
    forEachMember(content, (childName) => childNames.add(childName));
    for (const childName of childNames.intersection(new Set(Object.keys(omitted))))
      this.file.reportProblem(omitted, childName, `${name} has ${childName}, so "omitted" cannot list it.`);
  }
}

function checkBank(selector: FieldDefinition, { count = 0, stride }: NodeSpec, name: string): void {
  if (count < 2 || stride)
    throw new InputError(
      `${name} is a bank: it requires a "count" of 2 or more, and no "stride"; received count ${count}, stride ${stride ?? 'none'}.`,
    );
  const isValidSelector = selector.access === 'rw' && !selector.length && getWordCount(selector) === 1;
  if (!isValidSelector || count > 2 ** selector.bits)
    throw new InputError(`The selector of ${name} must be a read-write field that can represent ${count - 1}.`);
}
