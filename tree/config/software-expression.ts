// Converts between the values of nodes and those of expressions.
import { InputError, UnavailableError } from '../base/errors.ts';
import { formatWithSpecification } from '../expression/format.ts';
import type { Expression, ExpressionValue } from '../expression/index.ts';
import type { OperandType } from '../expression/type-check.ts';
import { isTruthy, toFloat, toNumeric } from '../expression/values.ts';
import { toRaw } from '../model/codec.ts';
import { coerce } from '../model/coerce.ts';
import type { Scalar, TypeName, Value, ValueType } from '../model/value.ts';

export type Variables = Record<string, ExpressionValue>;
/** A variable's type is undefined if it depends on the branch that ran. */
export type VariableTypes = ReadonlyMap<string, TypeName | undefined>;

const INVALID_CODE_PREFIX = 'INVALID: ';
const OPERAND_TYPES: Readonly<Record<TypeName, OperandType>> = {
  uint: 'integer',
  int: 'integer',
  enum: 'integer',
  float: 'float',
  fixed: 'float',
  bool: 'bool',
  string: 'string',
};

/** Checks the operations of `expression`, and returns its possible result types. `inputTypes` corresponds to its inputs. */
export function checkOperandTypes(
  expression: Expression,
  inputTypes: readonly ValueType[],
  variableTypes: VariableTypes = new Map(),
): OperandType[] {
  return expression.checkTypes(
    new Map(expression.inputs.map((path, index) => [path, OPERAND_TYPES[inputTypes[index].type]])),
    new Map(variableTypes.entries().map(([name, type]) => [name, type && OPERAND_TYPES[type]])),
  );
}

/** Converts a node's value to an operand. An enum gives its code. */
export function toOperand(type: ValueType, value: Value): ExpressionValue {
  const scalar = value as Scalar;
  if (type.type === 'uint' || type.type === 'int') return BigInt(scalar);
  if (type.type === 'float' || type.type === 'fixed') return Number(scalar);
  if (type.type !== 'enum') return scalar;
  const label = String(scalar);
  const isKnownLabel = Object.values(type.enum!).includes(label);
  return BigInt(isKnownLabel ? toRaw(type, label) : label.slice(INVALID_CODE_PREFIX.length));
}

/** Converts a result to the input of `set` or `exec`, which validates it. A bool counts as 0 or 1. */
export const toTargetInput = (result: ExpressionValue): ExpressionValue =>
  typeof result === 'boolean' ? BigInt(result) : result;

function toExactInteger(result: ExpressionValue): bigint {
  const numeric = toNumeric(result);
  if (typeof numeric === 'bigint' || Number.isInteger(numeric)) return BigInt(numeric);
  throw new InputError(`The result must be an integer; received ${numeric}. Convert it with int() or round().`);
}

/** Converts a result to the value of a derived node. `min` and `max` restrict only the values that are set. */
export function toNodeValue(type: ValueType, result: ExpressionValue): Value {
  if (type.type === 'bool') return isTruthy(result);
  if (type.type === 'string') return formatWithSpecification(result);
  if (type.type === 'float') return toFloat(result);
  if (type.type === 'enum' && typeof result === 'string') return coerce(type, result, 'The result');
  const integer = toExactInteger(result);
  if (type.type === 'enum') return type.enum![Number(integer)] ?? `${INVALID_CODE_PREFIX}${integer}`;
  const isWide = type.bits === undefined && !Number.isSafeInteger(Number(integer));
  if (isWide && (type.type === 'int' || integer > 0n)) return integer;
  return coerce({ type: type.type, bits: type.bits }, integer, 'The result');
}

/** Pairs each of `paths` with the operand for the corresponding element of `values`. */
export function createOperands(
  paths: readonly string[],
  types: readonly ValueType[],
  values: readonly Value[],
): Variables {
  return Object.fromEntries(paths.map((path, index) => [path, toOperand(types[index], values[index])]));
}

/** Runs `operation` on values that were read. Its failure is caused by the board's state, and not by the caller's input. */
export function computeFromReadings<T>(operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw error instanceof InputError ? new UnavailableError(error.reason) : error;
  }
}

export const isConstant = ({ inputs, variables }: Expression): boolean => inputs.length + variables.length === 0;
