import { InputError } from '../../tree/base/errors.ts';
import { formatHexWord, escapeControlCharacters } from '../../tree/base/text.ts';
import type { Node, NodeInfo } from '../../tree/model/index.ts';
import { formatBitRange, formatKind, listFieldTraits } from '../../tree/model/summary.ts';

const isRegister = ({ info }: Node): boolean => info.bit !== undefined;
const escapeMarkdown = (text: string): string => escapeControlCharacters(text).replace(/[\\`*_<>[\]|&#]/g, '\\$&');

function formatNotes(info: NodeInfo): string {
  const { description, units, enum: labels, effect, volatile } = info;
  const choices = Object.entries(labels ?? {}).map(([code, label]) => `${code} ${label}`);
  const extras = [units, effect, volatile && 'volatile', ...listFieldTraits(info), choices.join(', ')].filter(Boolean);
  return extras.length > 0 ? `${description} (${extras.join('; ')})` : description;
}

/** Returns a table for each device that has registers. */
export function formatMarkdown(nodes: readonly Node[]): string {
  const formatRow = (cells: readonly string[]): string => `| ${cells.map(escapeMarkdown).join(' | ')} |`;
  const formatRegister = ({ name, info }: Node): string => {
    const reset = info.reset === undefined ? '' : `0x${info.reset.toString(16)}`;
    return formatRow([
      name,
      formatHexWord(info.address!),
      formatBitRange(info),
      formatKind(info),
      reset,
      formatNotes(info),
    ]);
  };
  const sections = nodes
    .filter((node) => node.children.some(isRegister))
    .map(({ path, name, info, children }) =>
      [
        `## ${escapeMarkdown(path || name)}\n\n${escapeMarkdown(info.description)}\n`,
        formatRow(['Name', 'Address', 'Bits', 'Type', 'Reset', 'Description']),
        '|---|---|---|---|---|---|',
        ...children.filter(isRegister).map(formatRegister),
      ].join('\n'),
    );
  return [`# ${escapeMarkdown(nodes[0].name)}`, ...sections].join('\n\n');
}

const toCIdentifier = (text: string): string =>
  text
    .replace(/[^A-Za-z\d]+/g, '_')
    .replace(/_$/, '')
    .toUpperCase();

/** Converts a path. A name's leading underscore is kept, so that `_Data` and `Data` have different identifiers. */
const pathToCIdentifier = (path: string): string => path.split('.').map(toCIdentifier).join('_');

type Define = readonly [suffix: string, value: string | number];

/** Lists the macros that locate one bit range. A range that spans words, or is a packed array, has no mask. */
function listRangeDefines(address: number, bit: number, bits: number, hasMask = bit + bits <= 32): Define[] {
  const mask: Define[] = hasMask ? [['MASK', `${formatHexWord((2 ** bits - 1) * 2 ** bit)}u`]] : [];
  return [['ADDR', `${formatHexWord(address)}u`], ['SHIFT', bit], ['BITS', bits], ...mask];
}

function listPositionDefines({ address = 0, bit = 0, bits = 0, length, stride = bits, ranges }: NodeInfo): Define[] {
  if (length) return [...listRangeDefines(address, bit, bits, false), ['LENGTH', length], ['STRIDE_BITS', stride]];
  if (!ranges) return listRangeDefines(address, bit, bits);
  const rangeDefines = ranges.flatMap((range, index) =>
    listRangeDefines(address + range.offset, range.bit, range.bits).map(([suffix, value]): Define => [
      `RANGE${index}_${suffix}`,
      value,
    ]),
  );
  return [['BITS', bits], ['RANGE_COUNT', ranges.length], ...rangeDefines];
}

function listDefines(info: NodeInfo): Define[] {
  const defines = listPositionDefines(info);
  if (info.byteOrder === 'big') defines.push(['BIG_ENDIAN', 1]);
  if (info.bitOrder === 'reversed') defines.push(['REVERSED', 1]);
  if (info.value !== undefined) defines.push(['VALUE', `${formatHexWord(info.value)}u`]);
  return defines;
}

/** Formats the map as a C header. Proxied registers are omitted, since they are outside the board's address space. */
export function formatCHeader(nodes: readonly Node[]): string {
  const prefix = toCIdentifier(nodes[0].parent ? 'scamp' : nodes[0].name);
  const pathsByMacro = new Map<string, string>();
  const blocks = nodes
    .filter((node) => isRegister(node) && !node.info.viaProxy)
    .map(({ path, info }) => {
      const name = `${prefix}_${pathToCIdentifier(path)}`;
      const defines = listDefines(info).map(([suffix, value]) => {
        const macro = `${name}_${suffix}`;
        const owner = pathsByMacro.getOrInsert(macro, path);
        if (owner !== path) throw new InputError(`${owner} and ${path} both map to the C identifier ${macro}.`);
        return `#define ${macro} ${value}`;
      });
      return [
        `/* ${escapeControlCharacters(`${formatNotes(info)}; ${formatKind(info)}`).replace(/\*\/|\/\*|\?\?/g, (pair) => `${pair[0]} ${pair[1]}`)} */`,
        ...defines,
      ].join('\n');
    });
  return [`#ifndef ${prefix}_REGISTERS_H\n#define ${prefix}_REGISTERS_H`, ...blocks, '#endif'].join('\n\n');
}
