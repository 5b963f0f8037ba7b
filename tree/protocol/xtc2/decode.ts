// Checks and decodes datagrams. Checking allocates no objects, so that large files are scanned quickly.
import { escapeControlCharacters } from '../../base/text.ts';
import { MalformedDataError, toBytes, type Framing } from '../framing.ts';
import {
  DAMAGE,
  DATAGRAM,
  FIELD,
  FIELD_ARRAYS,
  FIELD_TYPES,
  MAX_RANK,
  MAX_DATAGRAM_BYTES,
  NAMES,
  NAME_BYTES,
  READ_ELEMENT,
  SERVICES,
  SHAPE_BYTES,
  XTC,
  XTC_TYPE,
  getDatagramSize,
  getElementSize,
  getElementCount,
  type Field,
  type Names,
  type Service,
  type Value,
} from './format.ts';

const MAX_NESTING_DEPTH = 64;
const NAMES_ID_MASK = 0xf_ffff;

const readType = (view: DataView, offset: number): number => view.getUint16(offset + XTC.type, true) & 0xfff;
const readExtent = (view: DataView, offset: number): number => view.getUint32(offset + XTC.extent, true);
const readNamesId = (view: DataView, offset: number): number =>
  view.getUint32(offset + XTC.source, true) & NAMES_ID_MASK;
export const readServiceId = (view: DataView, offset: number): number => view.getUint8(offset + DATAGRAM.env + 3) & 0xf;

export const xtc2Framing: Framing = {
  noun: 'datagram',
  headerBytes: DATAGRAM.bytes,
  getRecordSize(view, offset) {
    const bytes = getDatagramSize(view, offset);
    const type = readType(view, offset + DATAGRAM.root);
    if (type !== XTC_TYPE.Parent)
      throw new MalformedDataError(offset, `the datagram's root has type ${type}, not Parent`);
    if (readServiceId(view, offset) >= SERVICES.length) {
      throw new MalformedDataError(offset, `unknown transition id ${readServiceId(view, offset)}`);
    }
    if (bytes < DATAGRAM.bytes)
      throw new MalformedDataError(offset, `the extent is ${bytes - DATAGRAM.root}, below ${XTC.bytes}`);
    if (bytes > MAX_DATAGRAM_BYTES) {
      throw new MalformedDataError(
        offset,
        `the datagram size of ${bytes} bytes exceeds the limit of ${MAX_DATAGRAM_BYTES}`,
      );
    }
    return bytes;
  },
};

function readText(view: DataView, offset: number, length: number): string {
  const bytes = toBytes(view, offset, length);
  const end = bytes.indexOf(0);
  if (end < 0 && length > 0) throw new MalformedDataError(offset, 'a string has no NUL terminator');
  return bytes.toString('utf8', 0, end);
}

function decodeNames(view: DataView, xtc: number, extent: number): Names {
  const offset = xtc + XTC.bytes;
  const count = (extent - XTC.bytes - NAMES.bytes) / FIELD.bytes;
  if (count < 0 || !Number.isInteger(count)) {
    throw new MalformedDataError(xtc, `Names with an extent of ${extent} do not contain an integer number of fields`);
  }
  const fields = Array.from({ length: count }, (_, index): Field => {
    const field = offset + NAMES.bytes + index * FIELD.bytes;
    const code = view.getUint32(field + FIELD.type, true);
    const rank = view.getUint32(field + FIELD.rank, true);
    if (code >= FIELD_TYPES.length) throw new MalformedDataError(field + FIELD.type, `unknown field type ${code}`);
    if (rank > MAX_RANK) throw new MalformedDataError(field + FIELD.rank, `a rank of ${rank} exceeds ${MAX_RANK}`);
    return { name: readText(view, field + FIELD.name, NAME_BYTES), type: FIELD_TYPES[code], rank };
  });
  const version = view.getUint32(offset + NAMES.version, true);
  return {
    namesId: readNamesId(view, xtc),
    detName: readText(view, offset + NAMES.detName, NAME_BYTES),
    segment: view.getUint32(offset + NAMES.segment, true),
    detType: readText(view, offset + NAMES.detType, NAME_BYTES),
    detId: readText(view, offset + NAMES.detId, NAME_BYTES),
    alg: readText(view, offset + NAMES.alg, NAME_BYTES),
    version: [(version >> 16) & 0xff, (version >> 8) & 0xff, version & 0xff],
    fields,
  };
}

interface Declaration {
  readonly names: Names;
  readonly scalarBytes: number;
  readonly arrays: readonly { readonly rank: number; readonly elementBytes: number }[];
}

/** The byte offsets of one block's children. */
export interface DecodedBlock {
  names: Names;
  dataOffset: number;
  shapesOffset: number;
}

/**
 * Stateful decoder: after `decode`, its properties describe that datagram. It retains the Names of previous datagrams.
 */
export class DatagramDecoder {
  view: DataView = new DataView(new ArrayBuffer(0));
  service: Service = 'Configure';
  seconds = 0;
  nanoseconds = 0;
  env = 0;
  damage = 0;
  extent = 0;
  /** The Names that this datagram declares. */
  names: Names[] = [];
  blockCount = 0;
  /** Pool of reused block objects. The first `blockCount` entries describe the current datagram. */
  readonly blocks: DecodedBlock[] = [];
  private readonly declared = new Map<number, Declaration>();

  /** Decodes a datagram that is entirely in `view` and has passed `xtc2Framing`. Throws MalformedDataError. */
  decode(view: DataView, offset: number): void {
    const root = offset + DATAGRAM.root;
    this.view = view;
    this.service = SERVICES[readServiceId(view, offset)];
    this.nanoseconds = view.getUint32(offset + DATAGRAM.nanoseconds, true);
    this.seconds = view.getUint32(offset + DATAGRAM.seconds, true);
    this.env = view.getUint32(offset + DATAGRAM.env, true);
    this.damage = view.getUint16(root + XTC.damage, true);
    this.extent = readExtent(view, root);
    this.blockCount = 0;
    if (this.names.length > 0) this.names = [];
    this.decodeChildren(root, root + this.extent, 1);
  }

  /** Returns the values in the order of the block's fields. 64-bit integers are bigints, and arrays are copied out. */
  readValues({ names, dataOffset, shapesOffset }: DecodedBlock): Value[] {
    const { view } = this;
    return names.fields.map(({ type, rank }) => {
      const offset = dataOffset;
      if (rank === 0) {
        dataOffset += getElementSize(type);
        return READ_ELEMENT[type](view, offset);
      }
      const shape = Array.from({ length: rank }, (_, axis) => view.getUint32(shapesOffset + 4 * axis, true));
      const bytes = getElementCount(shape) * getElementSize(type);
      shapesOffset += SHAPE_BYTES;
      dataOffset += bytes;
      if (type === 'CHARSTR') return readText(view, offset, bytes);
      return { shape, elements: new FIELD_ARRAYS[type](new Uint8Array(toBytes(view, offset, bytes)).buffer) };
    });
  }

  private findChildEnd(offset: number, parentEnd: number): number {
    if (parentEnd - offset < XTC.bytes)
      throw new MalformedDataError(
        offset,
        `${parentEnd - offset} trailing bytes in a container are too few for a child`,
      );
    const extent = readExtent(this.view, offset);
    if (extent < XTC.bytes) throw new MalformedDataError(offset, `the extent is ${extent}, below ${XTC.bytes}`);
    if (offset + extent > parentEnd) {
      throw new MalformedDataError(
        offset,
        `an extent of ${extent} overruns its parent by ${offset + extent - parentEnd} bytes`,
      );
    }
    return offset + extent;
  }

  private decodeChildren(parent: number, parentEnd: number, depth: number): void {
    const { view } = this;
    if (view.getUint16(parent + XTC.damage, true) & DAMAGE.Corrupted) return;
    if (depth > MAX_NESTING_DEPTH)
      throw new MalformedDataError(parent, `containers nest beyond the limit of ${MAX_NESTING_DEPTH}`);
    for (let offset = parent + XTC.bytes, end; offset < parentEnd; offset = end) {
      end = this.findChildEnd(offset, parentEnd);
      const type = readType(view, offset);
      if (type === XTC_TYPE.ShapesData) this.decodeBlock(offset, end);
      else if (type === XTC_TYPE.Parent) this.decodeChildren(offset, end, depth + 1);
      else if (type === XTC_TYPE.Names) this.declareNames(decodeNames(view, offset, end - offset));
      else throw new MalformedDataError(offset, `a Parent cannot contain a container of type ${type}`);
    }
  }

  private declareNames(names: Names): void {
    const sizes = names.fields.map(({ rank, type }) => ({ rank, elementBytes: getElementSize(type) }));
    const scalarBytes = sizes.reduce((sum, size) => sum + (size.rank === 0 ? size.elementBytes : 0), 0);
    this.declared.set(names.namesId, { names, scalarBytes, arrays: sizes.filter(({ rank }) => rank > 0) });
    this.names.push(names);
  }

  private decodeBlock(block: number, blockEnd: number): void {
    const { view } = this;
    const declared = this.declared.get(readNamesId(view, block));
    if (!declared)
      throw new MalformedDataError(
        block,
        `no Names with id 0x${readNamesId(view, block).toString(16)} have been declared`,
      );
    let dataOffset = 0;
    let dataBytes = 0;
    let shapesOffset = 0;
    let shapesBytes = 0;
    for (let offset = block + XTC.bytes, end; offset < blockEnd; offset = end) {
      end = this.findChildEnd(offset, blockEnd);
      const type = readType(view, offset);
      if (type === XTC_TYPE.Data && !dataOffset) {
        dataOffset = offset + XTC.bytes;
        dataBytes = end - dataOffset;
      } else if (type === XTC_TYPE.Shapes && !shapesOffset) {
        shapesOffset = offset + XTC.bytes;
        shapesBytes = end - shapesOffset;
      } else
        throw new MalformedDataError(
          offset,
          `a block must contain one Shapes and one Data; received a container of type ${type}`,
        );
    }
    const { names, arrays } = declared;
    if (shapesBytes < arrays.length * SHAPE_BYTES) {
      throw new MalformedDataError(
        block,
        `${escapeControlCharacters(names.detName)} has too few shapes for its ${arrays.length} arrays`,
      );
    }
    let requiredBytes = declared.scalarBytes;
    for (let index = 0; index < arrays.length; index++) {
      let bytes = arrays[index].elementBytes;
      for (let axis = 0; axis < arrays[index].rank; axis++) {
        bytes *= view.getUint32(shapesOffset + index * SHAPE_BYTES + 4 * axis, true);
      }
      requiredBytes += bytes;
    }
    if (requiredBytes > dataBytes) {
      throw new MalformedDataError(
        block,
        `${escapeControlCharacters(names.detName)} has ${dataBytes} bytes of data, and requires ${requiredBytes}`,
      );
    }
    const decoded = (this.blocks[this.blockCount++] ??= { names, dataOffset, shapesOffset });
    decoded.names = names;
    decoded.dataOffset = dataOffset;
    decoded.shapesOffset = shapesOffset;
  }
}
