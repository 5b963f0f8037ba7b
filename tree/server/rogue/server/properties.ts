// The metadata of a node, under the names of Rogue's properties.
import { getValueWidth } from '../../../model/bit-order.ts';
import { getValueRange } from '../../../model/coerce.ts';
import { getDisplayFormat } from '../../../model/display.ts';
import type { NodeInfo } from '../../../model/info.ts';
import { isInBulkRead } from '../../../model/paths.ts';
import { isReadable } from '../../../model/uses.ts';
import { type ValueType, MAX_NUMBER_BITS } from '../../../model/value.ts';
import { PyGlobal } from '../../../protocol/pickle/index.ts';
import type { ServedNode } from './served-node.ts';

const DEFAULT_PRECISION = 8n;
const BOOL_LABELS = new Map([
  [false, 'False'],
  [true, 'True'],
]);

const PYTHON_TYPE_NAMES = {
  uint: 'int',
  int: 'int',
  enum: 'int',
  bool: 'bool',
  float: 'float',
  fixed: 'float',
  string: 'str',
};

/** The text of a writable enum whose code has no label. PyDM raises an exception for a text that `enum` lacks. */
export const UNLABELED_TEXT = '(unlabeled)';

/** Returns null for an array, since Rogue's `enum` describes a scalar. */
export function getEnumLabels({ type, length, enum: labels = {} }: ValueType): Map<bigint | boolean, string> | null {
  if (length !== undefined) return null;
  if (type === 'bool') return BOOL_LABELS;
  return type === 'enum' ? new Map(Object.entries(labels).map(([code, label]) => [BigInt(code), label])) : null;
}

/** Returns the labels of a writable node. If the hardware can hold other codes, UNLABELED_TEXT has an invalid code. */
function getWritableLabels({ node: { info }, valueType }: ServedNode): ReturnType<typeof getEnumLabels> {
  const labels = getEnumLabels(valueType);
  if (!labels || valueType.type !== 'enum' || (info.kind !== 'field' && info.kind !== 'derived')) return labels;
  if (labels.size >= 2 ** (valueType.bits ?? Infinity)) return labels;
  return labels.set(BigInt(Math.min(0, ...labels.keys().map(Number)) - 1), UNLABELED_TEXT);
}

/** Returns Rogue's `disp`: a Python format string, or `enum` for a scalar with labels. */
export function getDisp(type: ValueType): string {
  if (type.type === 'bool' || type.type === 'enum') return type.length === undefined ? 'enum' : '{}';
  const format = type.type === 'string' ? 'repr' : getDisplayFormat(type);
  if (format === 'repr') return '{}';
  return format.endsWith('x') ? `{:#${format}}` : `{:${format}}`;
}

/** Returns Rogue's `typeStr`. PyDM converts its input to an integer if the result contains `Int` or is `int`. */
function getTypeName(type: ValueType): string {
  const { bits, length, fraction, signed } = type;
  const registerNames = {
    uint: `UInt${bits}`,
    int: `Int${bits}`,
    enum: `UInt${bits}`,
    bool: 'Bool',
    float: bits === 64 ? 'Double64' : `Float${bits}`,
    fixed: `${signed ? '' : 'U'}Fixed_${bits}_${fraction}`,
    string: `String(${(bits ?? 0) / 8})`,
  };
  if (length === undefined) return (bits === undefined ? PYTHON_TYPE_NAMES : registerNames)[type.type];
  // As in Rogue, an array has numpy's lowercase name. PyDM would pass its text to int() if the name contained `Int`.
  const isIntegerRegister = bits !== undefined && PYTHON_TYPE_NAMES[type.type] === 'int';
  return `${isIntegerRegister ? registerNames[type.type].toLowerCase() : PYTHON_TYPE_NAMES[type.type]}(${length},)`;
}

function getPrecision({ type, format }: ValueType): bigint {
  if (type !== 'float' && type !== 'fixed') return 0n;
  return format?.startsWith('.') ? BigInt(parseInt(format.slice(1))) : DEFAULT_PRECISION;
}

/** Returns the bounds that `set` accepts. A bound that is only the limit of a float or of a wide integer is None. */
function getBounds(type: ValueType): Record<'minimum' | 'maximum', bigint | number | null> {
  const isInteger = type.type === 'uint' || type.type === 'int';
  const hasExactRange = (isInteger || type.type === 'fixed') && (getValueWidth(type) ?? Infinity) <= MAX_NUMBER_BITS;
  const { min, max } = hasExactRange ? getValueRange(type) : type;
  const convertBound = (bound: number | undefined): bigint | number | null =>
    bound !== undefined && isInteger && Number.isInteger(bound) ? BigInt(bound) : (bound ?? null);
  return { minimum: convertBound(min), maximum: convertBound(max) };
}

function getLocation({ node, parent }: ServedNode): Record<'address' | 'offset', bigint> {
  const { address = 0 } = node.info;
  return { address: BigInt(address), offset: BigInt(Math.max(0, address - (parent?.node.info.address ?? 0))) };
}

function getBitLayout({ bit = 0, bits = 1, ranges, length, stride = bits }: NodeInfo): object {
  const totalBits = length === undefined ? bits : length * stride;
  return {
    bitOffset: ranges?.map((range) => BigInt(8 * range.offset + range.bit)) ?? [BigInt(bit)],
    bitSize: ranges?.map((range) => BigInt(range.bits)) ?? [BigInt(totalBits)],
    valueBits: BigInt(bits),
    numValues: BigInt(length ?? 0),
  };
}

/** A value that the client may not write is `RO`, so that PyDM disables its input widgets. */
function getMode({ kind, access }: NodeInfo, isWriteAllowed: boolean): string {
  if (kind === 'command') return 'WO';
  return isWriteAllowed && access ? access.toUpperCase() : 'RO';
}

/** Whether a client's bulk read may include the node. Rogue has the flag only for variables, so a device's is inherited. */
function isBulkReadable({ node }: ServedNode): boolean {
  const ancestors = [node];
  for (let { parent } = node; parent; parent = parent.parent) ancestors.unshift(parent);
  const [root, ...descendants] = ancestors;
  return isReadable(node) && descendants.every((descendant) => isInBulkRead(descendant, root));
}

/** Returns the properties that require no hardware access. */
export function getProperties(served: ServedNode, isWriteAllowed: boolean): Record<string, unknown> {
  const { info } = served.node;
  if (info.kind === 'device') return { ...getLocation(served), ...(!served.parent && { running: true }) };
  const type = served.valueType;
  const mode = getMode(info, isWriteAllowed);
  const labels = mode === 'RO' ? getEnumLabels(type) : getWritableLabels(served);
  return {
    mode,
    typeStr: getTypeName(type),
    nativeType: new PyGlobal('builtins', type.length === undefined ? PYTHON_TYPE_NAMES[type.type] : 'list'),
    enum: labels,
    revEnum: labels && new Map(Array.from(labels, ([code, label]) => [label, code])),
    disp: getDisp(type),
    precision: getPrecision(type),
    units: type.units ?? null,
    ...getBounds(type),
    updateNotify: true,
    bulkEn: isBulkReadable(served),
    hasAlarm: info.alarm !== undefined,
    lowWarning: null,
    highWarning: null,
    lowAlarm: null,
    highAlarm: null,
    // A client must not substitute an update for a read: only selected nodes are polled, and an update may be stale.
    pollInterval: 0,
    ...(info.kind === 'command' && { arg: info.argument !== undefined, retTypeStr: null }),
    ...(info.kind === 'field' && {
      ...getLocation(served),
      ...getBitLayout(info),
    }),
  };
}
