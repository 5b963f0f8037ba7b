// The derived values of a map: affine values, and expressions with their optional `write`.
import { InputError } from '../base/errors.ts';
import { parseExpression } from '../expression/index.ts';
import { coerce } from '../model/coerce.ts';
import { joinConfirmTexts } from '../model/confirmation.ts';
import type { DerivedDefinition, ValueOptions } from '../model/definition.ts';
import { createSpecError } from '../model/field-limits.ts';
import type { Value, ValueType } from '../model/value.ts';
import {
  checkOperandTypes,
  computeFromReadings,
  createOperands,
  isConstant,
  toNodeValue,
  toOperand,
  toTargetInput,
} from './software-expression.ts';
import { type References, isCommandDefinition, isWritableDefinition, withErrorLocation } from './software-scope.ts';
import { type TypeSpec, createValueType } from './software-type.ts';

/** Maximum bit width of an affine value's source field. A wider integer can overflow a double. */
const MAX_SCALED_BITS = 1023;

type DerivedOptions = Pick<
  ValueOptions,
  'hidden' | 'confirm' | 'losesHome' | 'bulk' | 'config' | 'units' | 'format' | 'min' | 'max'
>;

export interface AffineOptions extends DerivedOptions {
  readonly scale?: number;
  readonly add?: number;
}

export interface ExpressionOptions extends DerivedOptions, TypeSpec {
  /** The expression to assign to each path when the value is set. `value` is the value that is set. */
  readonly write?: Readonly<Record<string, string>>;
}

export type AffineSpec = AffineOptions & { readonly description?: string; readonly from: string };
export type ExpressionSpec = ExpressionOptions & { readonly description?: string; readonly expression: string };

export function createAffineValue(spec: AffineSpec, references: References): DerivedDefinition {
  const { from, scale = 1, add = 0, description = '', hidden, bulk, config, units, format, min, max } = spec;
  const source = withErrorLocation(spec, 'from', () => references.resolveInput(from));
  const isInteger = source.type === 'uint' || source.type === 'int';
  if (!(isInteger || source.type === 'fixed' || source.type === 'float') || !scale) {
    throw new InputError(
      `A derived value requires a readable numeric field and a nonzero scale; received ${from} and ${scale}.`,
    );
  }
  if ((source.bits ?? 0) > MAX_SCALED_BITS) {
    throw new InputError(
      `A derived value's field must have at most ${MAX_SCALED_BITS} bits; ${from} has ${source.bits}.`,
    );
  }
  const toSourceValue = (value: number): number | bigint => {
    const unscaled = (value - add) / scale;
    return isInteger && Number.isFinite(unscaled) ? BigInt(Math.round(unscaled)) : unscaled;
  };
  const isWritable = isWritableDefinition(source);
  if (isWritable) references.resolveTarget(from);
  return {
    kind: 'derived',
    type: 'float',
    description,
    hidden,
    bulk,
    config,
    units,
    format,
    min,
    max,
    confirm: joinConfirmTexts([spec.confirm, source.confirm]),
    losesHome: spec.losesHome || (isWritable ? source.losesHome : undefined),
    inputs: [from],
    compute: (raw: number) => Number(raw) * scale + add,
    write: isWritable ? (value: number) => ({ [from]: toSourceValue(value) }) : undefined,
  };
}

function createWriter(
  write: NonNullable<ExpressionSpec['write']>,
  type: ValueType,
  references: References,
): Pick<DerivedDefinition, 'write' | 'writeInputs' | 'targets'> {
  const assignments = Object.entries(write).map(([path, text]) =>
    withErrorLocation(write, path, () => {
      const target = references.resolveTarget(path);
      if (target.kind === 'command' || isCommandDefinition(target))
        throw new InputError(`${path} is a command, which "write" cannot run. Use a command with "steps".`);
      if (target.length !== undefined)
        throw new InputError(`${path} is an array: specify an element, such as ${path}[0].`);
      const expression = parseExpression(text, ['value']);
      if (isConstant(expression)) coerce(target, toTargetInput(expression.evaluate({})), path);
      return { path, expression };
    }),
  );
  const writeInputs = [...new Set(assignments.flatMap(({ expression }) => expression.inputs))];
  const inputTypes: ValueType[] = [];
  // These references are no dependencies: two values may each read the other when they are set.
  references.scope.deferCheck(() => {
    for (const { path, expression } of assignments) {
      withErrorLocation(write, path, () => {
        const types = expression.inputs.map((input) => references.resolveInput(input));
        checkOperandTypes(expression, types, new Map([['value', type.type]]));
        for (const [index, input] of expression.inputs.entries()) inputTypes[writeInputs.indexOf(input)] = types[index];
      });
    }
  });
  return {
    targets: Object.keys(write),
    writeInputs,
    write: (value: Value, ...inputValues: Value[]) => {
      const operands = createOperands(writeInputs, inputTypes, inputValues);
      const variables = { value: toOperand(type, value) };
      return Object.fromEntries(
        assignments.map(({ path, expression }) => [path, toTargetInput(expression.evaluate(operands, variables))]),
      );
    },
  };
}

export function createExpressionValue(spec: ExpressionSpec, name: string, references: References): DerivedDefinition {
  const { description = '', hidden, bulk, config, write } = spec;
  const type = createValueType(spec, name);
  const expression = withErrorLocation(spec, 'expression', () => parseExpression(spec.expression));
  const { inputs } = expression;
  const inputTypes = withErrorLocation(spec, 'expression', () => {
    if (isConstant(expression)) toNodeValue(type, expression.evaluate({}));
    const types = inputs.map((path) => references.resolveInput(path));
    const isAlwaysString = checkOperandTypes(expression, types).every((resultType) => resultType === 'string');
    if (isAlwaysString && ['float', 'uint', 'int'].includes(type.type))
      throw new InputError(`${name} has type ${type.type}, but its expression gives a string. Add "type: string".`);
    return types;
  });
  if (write && Object.keys(write).length === 0) throw createSpecError('write', `${name}: "write" must not be empty.`);
  const writer = write && createWriter(write, type, references);
  const confirmSources = [spec, ...references.targets];
  return {
    kind: 'derived',
    description,
    hidden,
    bulk,
    config,
    ...type,
    confirm: joinConfirmTexts(confirmSources.map(({ confirm }) => confirm)),
    losesHome: confirmSources.some(({ losesHome }) => losesHome) || undefined,
    inputs,
    compute: (...values: Value[]) =>
      computeFromReadings(() => toNodeValue(type, expression.evaluate(createOperands(inputs, inputTypes, values)))),
    ...writer,
  };
}
