import { suggestName } from '../base/text.ts';
import { getWordCount } from '../model/codec.ts';
import { type Definition, type DeviceDefinition, type FieldDefinition, forEachMember } from '../model/definition.ts';
import type { Value } from '../model/value.ts';
import type { AddressSpace } from './address-space.ts';
import { RegisterField } from './register-field.ts';

/** A model's interface to one device of a map. Names may be paths: `RxStatus.LinkReady`, `Lane[2]`, `../partition`. */
export class Block {
  readonly definition: DeviceDefinition;
  readonly address: number;
  private readonly space: AddressSpace;
  private readonly parent: Block | undefined;
  private readonly bank: { readonly getSelector: () => RegisterField; readonly index: number } | undefined;
  private readonly fields = new Map<string, RegisterField>();

  /** @internal */
  constructor(space: AddressSpace, definition: DeviceDefinition, parent?: Block) {
    this.space = space;
    this.definition = definition;
    this.parent = parent;
    this.address = (parent?.address ?? 0) + definition.offset;
    const { bank } = definition;
    this.bank = bank ? { getSelector: () => parent!.getField(bank.selector), index: bank.index } : parent?.bank;
  }

  /** @internal Creates the words of this device and its descendants. */
  installWords(): void {
    forEachMember(this.definition, (_, member) => {
      if (member.kind === 'field') this.installField(member);
      else if (isUnproxiedDevice(member) && !member.link) new Block(this.space, member, this).installWords();
    });
  }

  has(name: string): boolean {
    const [, owner, last] = /^(?:(.*)\.)?(.*)$/.exec(name)!;
    return owner ? this.has(owner) && this.getBlock(owner).has(last) : this.findDefinition(name) !== undefined;
  }

  getBlock(path: string): Block {
    if (path.startsWith('../')) return this.parent!.getBlock(path.slice(3));
    const getChildBlock = (block: Block, name: string): Block =>
      new Block(this.space, block.getMember(name, 'device'), block);
    return path ? path.split('.').reduce(getChildBlock, this) : this;
  }

  /** The members of an array of devices: `Lane` returns `Lane[0]`, `Lane[1]`, … */
  getBlocks(name: string): Block[] {
    const blocks: Block[] = [];
    while (this.has(`${name}[${blocks.length}]`)) blocks.push(this.getBlock(`${name}[${blocks.length}]`));
    return blocks;
  }

  /**
   * Returns the named field. If it has a `selector`, `member` is the bank index, which defaults to the selected index.
   */
  getField(path: string, member?: number): RegisterField {
    const key = member === undefined ? path : `${path} ${member}`;
    let field = this.fields.get(key);
    if (!field) {
      const [, owner, name] = /^(.*[./])?(.*)$/.exec(path)!;
      const block = owner ? this.getBlock(owner.replace(/\.$/, '')) : this;
      this.fields.set(key, (field = block.bindField(block.getMember(name, 'field'), member)));
    }
    return field;
  }

  /** Adds a field that exists in the firmware but is omitted from the map. */
  add(definition: FieldDefinition<Value, unknown>): RegisterField {
    this.installField(definition);
    return this.bindField(definition);
  }

  get(name: string): number {
    return this.getField(name).get();
  }

  put(name: string, value: Value): void {
    this.getField(name).put(value);
  }

  setValueProvider(name: string, compute: () => Value): void {
    this.getField(name).setValueProvider(compute);
  }

  onWrite(name: string, listener: (written: number, previous: number) => void): void {
    this.getField(name).onWrite(listener);
  }

  onChange(name: string, listener: (written: number) => void): void {
    this.getField(name).onChange(listener);
  }

  onFire(name: string, listener: (written: number) => void): void {
    this.getField(name).onFire(listener);
  }

  /** Calls `synchronize` before each bus access to a word in or below this device. */
  beforeAccess(synchronize: () => void): void {
    forEachMember(this.definition, (_, member) => {
      if (isUnproxiedDevice(member)) new Block(this.space, member, this).beforeAccess(synchronize);
      if (member.kind !== 'field') return;
      for (const word of this.space.getWords(this.address + member.offset, getWordCount(member))) {
        if (word && !word.getHooks().beforeAccess.includes(synchronize)) word.getHooks().beforeAccess.push(synchronize);
      }
    });
  }

  /** Calls `initialize` now, and at each restart of the board after the registers are reset. */
  onPowerUp(initialize: () => void): void {
    this.space.powerUpCallbacks.push(initialize);
    initialize();
  }

  /**
   * Declares the address decoding of the `bytes` from this device's address. The registers repeat every `repeatsEvery`
   * bytes. With `acknowledgesAll`, an invalid access reads 0 or is ignored instead of returning a bus error.
   */
  addWindow(bytes: number, decoding: { repeatsEvery?: number; acknowledgesAll?: boolean }): void {
    this.space.windows.push({ start: this.address, bytes, ...decoding });
  }

  private installField(field: FieldDefinition): void {
    const { selector } = field;
    const getSelector = selector === undefined ? this.bank?.getSelector : () => this.getField(selector);
    this.space.installField(field, this.address + field.offset, getSelector && (() => getSelector().get()));
  }

  private bindField(field: FieldDefinition, member = this.bank?.index): RegisterField {
    const address = this.address + field.offset;
    return new RegisterField(field, address, this.space.getWords(address, getWordCount(field)), member);
  }

  private findDefinition(name: string): Definition | undefined {
    const [, array, index] = /^(.*)\[(\d+)\]$/.exec(name) ?? [];
    const { nodes } = this.definition;
    return (nodes[name] ?? (nodes[array] as Definition[] | undefined)?.[Number(index)]) as Definition | undefined;
  }

  private getMember<K extends 'field' | 'device'>(name: string, kind: K): Definition & { kind: K } {
    const member = this.findDefinition(name);
    if (member?.kind === kind) return member as Definition & { kind: K };
    throw new Error(
      `The map does not define the ${kind} ${name}. ${suggestName(name, Object.keys(this.definition.nodes))}`,
    );
  }
}

const isUnproxiedDevice = (member: Definition): member is DeviceDefinition => member.kind === 'device' && !member.via;
