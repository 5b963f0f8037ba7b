// Converts a node's description and readings to Channel Access's types.
import { toTimestamp } from '../../base/pulse-time.ts';
import { getValueWidth } from '../../model/bit-order.ts';
import { getValueRange } from '../../model/coerce.ts';
import type { NodeInfo } from '../../model/info.ts';
import type { NodeReading } from '../../model/node.ts';
import { type Scalar, type ValueType, MAX_NUMBER_BITS } from '../../model/value.ts';
import {
  Alarm,
  type AlarmLimits,
  Base,
  MAX_STATES,
  type Metadata,
  STATE_BYTES,
  STRING_BYTES,
  type Sample,
  Severity,
} from '../../protocol/channel-access/dbr.ts';

const LONG_STRING_BYTES = 4096;
const DEFAULT_PRECISION = 6;
const MAX_PRECISION = 17;

export const LONG_STRING: Metadata = { base: Base.char, count: LONG_STRING_BYTES };

/** Returns the served value type. A command without an argument is served as one bit, and a nonzero put runs it. */
const getValueType = (info: NodeInfo): ValueType =>
  info.kind === 'command' ? (info.argument ?? { type: 'uint', bits: 1 }) : { ...info, type: info.type ?? 'uint' };

/** Returns the alarm thresholds. An integer node with `alarm` set is in alarm whenever its value is nonzero. */
function getAlarmLimits({ alarm, type }: NodeInfo): AlarmLimits | undefined {
  if (!alarm || (type !== 'uint' && type !== 'int')) return undefined;
  const lowerLimit = type === 'int' ? -1 : undefined;
  return alarm === 'error' ? { hihi: 1, lolo: lowerLimit } : { high: 1, low: lowerLimit };
}

/** Creates PV metadata. Channel Access limits integers to 32 signed bits and strings to 39 bytes. */
export function createMetadata(info: NodeInfo): Metadata {
  const valueType = getValueType(info);
  const bits = getValueWidth(valueType) ?? MAX_NUMBER_BITS;
  const { type, length: count = 1, units, min, max, format } = valueType;
  const common = { count, units, description: info.description };
  const states = type === 'bool' ? ['False', 'True'] : type === 'enum' ? Object.values(valueType.enum ?? {}) : [];
  const isInteger = type === 'uint' || type === 'int';
  const maxCharacters = type === 'string' ? (valueType.bits ?? 0) / 8 : bits / 3 + 2;
  if (count === 1 && maxCharacters >= STRING_BYTES) return { ...common, ...LONG_STRING };
  if (
    states.length > 0 &&
    states.length <= MAX_STATES &&
    states.every((state) => Buffer.byteLength(state) < STATE_BYTES)
  )
    return { ...common, base: Base.enum, states };
  if (type === 'string' || type === 'enum' || (isInteger && bits > MAX_NUMBER_BITS))
    return { ...common, base: Base.string };
  const decimals = format?.startsWith('.') ? parseInt(format.slice(1)) : DEFAULT_PRECISION;
  const controlRange = getValueRange(valueType);
  return {
    ...common,
    base: isInteger && bits < (type === 'int' ? 33 : 32) ? Base.long : Base.double,
    precision: isInteger ? 0 : Math.min(decimals, MAX_PRECISION),
    // The range of a register's width is too wide for a plot, so displays autoscale unless the map declares a bound.
    displayRange: min === undefined && max === undefined ? undefined : controlRange,
    controlRange,
    alarmLimits: getAlarmLimits(info),
  };
}

function getAlarm({ node: { info }, value, error }: NodeReading): Pick<Sample, 'alarm' | 'severity'> {
  if (error) return { alarm: Alarm.comm, severity: Severity.invalid };
  const nonzero = info.alarm && [value].flat().find(Boolean);
  if (!nonzero) return { alarm: Alarm.none, severity: Severity.none };
  const isMajor = info.alarm === 'error';
  const severity = isMajor ? Severity.major : Severity.minor;
  if (!getAlarmLimits(info)) return { alarm: Alarm.state, severity };
  if (Number(nonzero) > 0) return { alarm: isMajor ? Alarm.hihi : Alarm.high, severity };
  return { alarm: isMajor ? Alarm.lolo : Alarm.low, severity };
}

export function createSample(reading: NodeReading, { base, states }: Metadata): Sample {
  const { node, value = base === Base.string ? '' : 0, error, timeMs } = reading;
  const convertElement = (element: Scalar): number | string => {
    if (base === Base.string) return String(element);
    return states && typeof element === 'string' ? states.indexOf(element) : Number(element);
  };
  const values =
    base === Base.char
      ? [...Buffer.from(typeof value === 'string' ? value : reading.display).subarray(0, LONG_STRING_BYTES - 1), 0]
      : [value].flat().map(convertElement);
  // The value was polled, so the timestamp has no pulse id.
  const timestamp = toTimestamp(Date.now() - (node.tree.clock.nowMs() - timeMs || 0));
  if (!states || !values.includes(-1)) return { ...timestamp, values, ...getAlarm(reading) };
  // The raw value of an enum has no label.
  return {
    ...timestamp,
    values: values.map((index) => Math.max(0, Number(index))),
    alarm: error ? Alarm.comm : Alarm.state,
    severity: Severity.invalid,
  };
}
