// Rogue's VariableValue: a value with its text and its alarm state.
import { formatValue } from '../../../model/display.ts';
import type { NodeReading } from '../../../model/node.ts';
import { isReadable } from '../../../model/uses.ts';
import type { Scalar, Value, ValueType } from '../../../model/value.ts';
import { PyGlobal, PyObject } from '../../../protocol/pickle/index.ts';
import { UNLABELED_TEXT, getDisp, getEnumLabels } from './properties.ts';
import { createDict, toPythonValue } from './python-values.ts';
import type { ServedNode } from './served-node.ts';

const VARIABLE_VALUE = new PyGlobal('pyrogue._Variable', 'VariableValue');

export type Sample = Pick<NodeReading, 'value' | 'error'>;

export interface AlarmState {
  readonly status: string;
  /** One of the four severities that PyDM's plugin accepts. Rogue has none for an invalid value. */
  readonly severity: 'None' | 'Good' | 'AlarmMinor' | 'AlarmMajor';
}

const INVALID_STATE: AlarmState = { status: 'AlarmInvalid', severity: 'AlarmMajor' };

/** Returns a value of the right type for a node that has none, since PyDM selects its signal by the value's type. */
function createPlaceholder({ type, length, enum: labels = {} }: ValueType): Value {
  const placeholders: Record<ValueType['type'], Scalar> = {
    uint: 0,
    int: 0,
    bool: false,
    enum: Object.values(labels)[0],
    fixed: NaN,
    float: NaN,
    string: '',
  };
  return length === undefined ? placeholders[type] : Array.from({ length }, () => placeholders[type]);
}

const isUnlabeled = ({ type, enum: labels = {} }: ValueType, value: Value | undefined): boolean =>
  type === 'enum' && typeof value === 'string' && !Object.values(labels).includes(value);

export function getAlarmState({ node, valueType }: ServedNode, { value, error }: Sample): AlarmState {
  const { alarm } = node.info;
  if (error || (value === undefined && isReadable(node)) || isUnlabeled(valueType, value)) return INVALID_STATE;
  if (!alarm) return { status: 'None', severity: 'None' };
  if (![value].flat().some(Boolean)) return { status: 'Good', severity: 'Good' };
  return alarm === 'error'
    ? { status: 'AlarmHiHi', severity: 'AlarmMajor' }
    : { status: 'AlarmHigh', severity: 'AlarmMinor' };
}

function formatSample({ node }: ServedNode, type: ValueType, { value, error }: Sample): string {
  const text = formatDisp(type, value ?? createPlaceholder(type));
  // PyDM looks up the text of a writable enum among its labels, and raises an exception for any other text.
  if (getDisp(type) === 'enum' && node.info.access !== 'ro') return isUnlabeled(type, value) ? UNLABELED_TEXT : text;
  if (value === undefined) return isReadable(node) ? 'unknown' : '';
  return error ? `${text} (stale)` : text;
}

/** Formats a value for `getDisp`. A string is not escaped, so that `setDisp` restores it. */
export const formatDisp = (type: ValueType, value: Value): string =>
  typeof value === 'string' ? value : formatValue(type, value);

/** Returns the VariableValue for a path that the previous server polled, and that this tree lacks. */
export function createRemovedValue(): PyObject {
  const state = { value: NaN, valueDisp: 'unknown', disp: '{}', enum: null, updated: false, ...INVALID_STATE };
  return new PyObject(VARIABLE_VALUE, [], createDict(state), true);
}

/** `type` differs from the node's type for one element of an array. */
export function createVariableValue(served: ServedNode, sample: Sample, type = served.valueType): PyObject {
  const state = createDict({
    value: toPythonValue(type, sample.value ?? createPlaceholder(type)),
    valueDisp: formatSample(served, type, sample),
    disp: getDisp(type),
    enum: getEnumLabels(type),
    updated: false,
    ...getAlarmState(served, sample),
  });
  return new PyObject(VARIABLE_VALUE, [], state, true);
}
