import type { FieldRange } from './codec.ts';
import type { NodeInfo } from './info.ts';

/** Returns text such as `uint16[4] rw`, `command` or `device`. */
export function formatKind({ kind, type, bits, length, access, encoding }: NodeInfo): string {
  if (kind === 'device' || kind === 'command') return kind;
  const width = type === 'bool' || type === 'enum' || type === 'string' ? '' : (bits ?? '');
  return `${encoding ?? `${type}${width}`}${length === undefined ? '' : `[${length}]`} ${access}`;
}

/** Returns text such as `15:8`, relative to the field's first word. A split field lists its least significant range first. */
export function formatBitRange({ bit, bits = 1, length = 1, stride = bits, ranges }: NodeInfo): string {
  if (bit === undefined) return '';
  if (!ranges) return formatBits(bit, (length - 1) * stride + bits);
  const formatRange = (range: FieldRange): string =>
    `${formatBits(range.bit, range.bits)}${range.offset ? ` at +0x${range.offset.toString(16)}` : ''}`;
  return ranges.map(formatRange).join(', ');
}

const formatBits = (bit: number, bits: number): string => (bits === 1 ? `${bit}` : `${bit + bits - 1}:${bit}`);

/** Lists the properties of a field's encoding and access that differ from the defaults. */
export function listFieldTraits({ byteOrder, bitOrder, value, bulk }: NodeInfo): string[] {
  return [
    byteOrder === 'big' && 'big-endian',
    bitOrder === 'reversed' && 'reversed bits',
    value !== undefined && `writes 0x${value.toString(16)}`,
    bulk === false && 'no bulk reads',
  ].filter((trait) => trait !== false);
}
