// Checks the address range and the overlaps of a user map's fields.
import { InputError } from '../base/errors.ts';
import { formatHexWord } from '../base/text.ts';
import { getLinkKey } from '../model/address-spaces.ts';
import { PROXY_BYTES, getAxiLiteProxyOffset } from '../model/axi-lite-proxy.ts';
import { getWordCount, packBits } from '../model/codec.ts';
import { type Definition, type DeviceDefinition, type FieldDefinition, forEachMember } from '../model/definition.ts';
import { MAX_FIELD_WORDS } from '../model/field-limits.ts';
import { STRUCTURE_LIMITS, createNodeLimitError } from './map-references.ts';
import type { MapFile, NodeSpec } from './map-spec.ts';

const ADDRESS_SPACE_BYTES = 2 ** 32;

/** The bits of one word that a field occupies. */
interface Reservation {
  readonly mask: number;
  readonly path: string;
  readonly access: string;
  /** The path of the registered block that contains the field, if any. */
  readonly block: string | undefined;
  readonly previous: Reservation | undefined;
}

/** The bus of a link, or the bus behind a proxy. */
class Bus {
  readonly reservations = new Map<number, Reservation>();
  readonly busesByProxyAddress = new Map<number, Bus>();
}

interface Position {
  readonly bus: Bus;
  readonly base: number;
  readonly prefix: string;
  /** The spec of the nearest device that the map declares. */
  readonly spec: NodeSpec;
  readonly specPath: string;
}

export class AddressChecker {
  private readonly file: MapFile;
  private readonly specs: ReadonlyMap<Definition, NodeSpec>;
  /** The paths of the registered blocks with a reported overlap. Each is reported once. */
  private readonly overlappingBlocks = new Set<string>();
  private readonly busesByLink = new Map<string, Bus>();
  private remainingNodes: number = STRUCTURE_LIMITS.nodes;
  private remainingWords: number = MAX_FIELD_WORDS;

  /** `specs` has the spec of each definition that the map declares, and so of none inside a registered block. */
  constructor(file: MapFile, specs: ReadonlyMap<Definition, NodeSpec>) {
    this.file = file;
    this.specs = specs;
  }

  checkMap(map: DeviceDefinition): void {
    const spec = this.file.data;
    this.file.captureProblem(spec, undefined, () =>
      this.checkDevice(map, { bus: new Bus(), base: 0, prefix: '', spec, specPath: '' }),
    );
  }

  private checkDevice(definition: DeviceDefinition, position: Position): void {
    forEachMember(definition, (name, member) => {
      if (--this.remainingNodes < 0) throw createNodeLimitError();
      if (member.kind === 'field') this.reserveBits(member, position.prefix + name, position);
      else if (member.kind === 'device' && !member.bank?.index)
        this.checkDevice(member, this.getDevicePosition(member, position.prefix + name, position));
    });
  }

  private getDevicePosition(definition: DeviceDefinition, path: string, parent: Position): Position {
    const spec = this.specs.get(definition) ?? parent.spec;
    const names = { prefix: `${path}.`, spec, specPath: this.specs.has(definition) ? path : parent.specPath };
    if (definition.link) {
      const bus = this.busesByLink.getOrInsertComputed(getLinkKey(definition.link), () => new Bus());
      return { bus, base: definition.offset, ...names };
    }
    if (!definition.via) return { bus: parent.bus, base: parent.base + definition.offset, ...names };
    const proxyOffset = getAxiLiteProxyOffset(definition.via);
    if (proxyOffset === undefined) return { bus: new Bus(), base: definition.offset, ...names };
    const proxyAddress = parent.base + proxyOffset;
    if (proxyAddress < 0 || proxyAddress + PROXY_BYTES > ADDRESS_SPACE_BYTES)
      this.file.reportProblem(spec, 'proxy', `The proxy of ${path} is outside the 32-bit address space.`);
    const bus = parent.bus.busesByProxyAddress.getOrInsertComputed(proxyAddress, () => new Bus());
    return { bus, base: definition.offset, ...names };
  }

  private reserveBits(field: FieldDefinition, path: string, { bus, base, spec: deviceSpec, specPath }: Position): void {
    const fieldSpec = this.specs.get(field);
    const spec = fieldSpec ?? deviceSpec;
    const address = base + field.offset;
    const wordCount = getWordCount(field);
    if ((this.remainingWords -= wordCount) < 0)
      throw new InputError(`A map must have at most ${MAX_FIELD_WORDS} words.`);
    if (address + 4 * wordCount > ADDRESS_SPACE_BYTES)
      return this.file.reportProblem(spec, 'offset', `${path} exceeds the 32-bit address space.`);
    if (spec.overlap || (!fieldSpec && this.overlappingBlocks.has(specPath))) return;
    const { access } = field;
    const block = fieldSpec ? undefined : specPath;
    for (const { index, mask } of packBits(field, 0)) {
      const wordAddress = address + 4 * index;
      const reservation = { mask, path, access, block, previous: bus.reservations.get(wordAddress) };
      const conflict = findConflict(reservation);
      if (conflict) {
        const hint =
          block !== undefined && conflict.block !== undefined
            ? 'Check the offsets of the blocks.'
            : 'If that is intended, set overlap: true on one of them.';
        const message = `${path} overlaps ${conflict.path} at ${formatHexWord(wordAddress)}. ${hint}`;
        if (block !== undefined) this.overlappingBlocks.add(block);
        return this.file.reportProblem(spec, undefined, message);
      }
      bus.reservations.set(wordAddress, reservation);
    }
  }
}

/** Returns the earliest reservation of the word that conflicts with the given one. */
function findConflict({ mask, access, block, previous }: Reservation): Reservation | undefined {
  let conflict: Reservation | undefined;
  for (let other = previous; other; other = other.previous) {
    // A read-only field and a write-only field may share bits, and so may the fields of one registered block.
    const isReadWritePair = other.access !== access && other.access !== 'rw' && access !== 'rw';
    if (other.mask & mask && !isReadWritePair && (block === undefined || other.block !== block)) conflict = other;
  }
  return conflict;
}
