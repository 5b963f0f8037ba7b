// Rejects an operation that fails for every value of its operands' types. It runs each operation on sample values.
import { InputError } from '../base/errors.ts';
import { FUNCTIONS } from './functions.ts';
import { BINARY_OPERATORS, COMPARISONS, UNARY_OPERATORS } from './operators.ts';
import type { SyntaxNode } from './syntax.ts';
import { type ExpressionValue, OperandTypeError } from './values.ts';

export type OperandType = 'integer' | 'float' | 'bool' | 'string';
/** Values that represent every type that a subexpression can have. */
type Samples = readonly ExpressionValue[];
/** Returns the type of a reference, or undefined if it is not known. */
type ReferenceTypeResolver = (reference: SyntaxNode) => OperandType | undefined;

/**
 * Sample values by type. The integers have both signs, since the sign of an exponent determines the type of a power.
 */
const SAMPLES: Readonly<Record<OperandType, Samples>> = { integer: [2n, -2n], float: [2], bool: [true], string: ['2'] };
const ALL_SAMPLES = Object.values(SAMPLES).flat();

function getOperandType(value: ExpressionValue): OperandType {
  if (typeof value === 'bigint') return 'integer';
  if (typeof value === 'number') return 'float';
  return typeof value === 'boolean' ? 'bool' : 'string';
}

const listTypes = (samples: Samples): OperandType[] => [...new Set(samples.map(getOperandType))];
const widenSamples = (samples: Samples): Samples => listTypes(samples).flatMap((type) => SAMPLES[type]);

function applyToSamples(
  name: string,
  compute: (...values: ExpressionValue[]) => ExpressionValue,
  operands: readonly Samples[],
): Samples {
  const argumentLists = operands.reduce<Samples[]>(
    (lists, samples) => lists.flatMap((list) => samples.map((sample) => [...list, sample])),
    [[]],
  );
  const results = argumentLists.flatMap((values) => {
    try {
      return [compute(...values)];
    } catch (error) {
      // Any other error depends on the sample's value, so the result's type is not known.
      return error instanceof OperandTypeError ? [] : ALL_SAMPLES;
    }
  });
  if (results.length > 0) return widenSamples(results);
  const typeNames = operands.map((samples) => listTypes(samples).join(' or ')).join(', ');
  throw new InputError(
    `${name} does not accept the operand types (${typeNames}). Convert an operand with int(), round() or format(), or declare its "type".`,
  );
}

function inferSamples(node: SyntaxNode, resolveType: ReferenceTypeResolver): Samples {
  const inferChild = (child: SyntaxNode): Samples => inferSamples(child, resolveType);
  if (node.type === 'Literal') return [node.value!];
  if (node.type === 'Group') return inferChild(node.expression);
  if (node.type === 'UnaryExpression')
    return applyToSamples(`"${node.operator}"`, UNARY_OPERATORS[node.operator], [inferChild(node.argument)]);
  if (node.type === 'ConditionalExpression') {
    inferChild(node.test);
    return widenSamples([node.consequent, node.alternate].flatMap(inferChild));
  }
  if (node.type === 'BinaryExpression') {
    const { operator, left, right } = node;
    const operands = [inferChild(left), inferChild(right)];
    if (operator === '&&' || operator === '||') return widenSamples(operands.flat());
    // In the chain `a < b < c`, the left operand of the second comparison is `b`.
    if (operator in COMPARISONS && left.type === 'BinaryExpression' && left.operator in COMPARISONS)
      return SAMPLES.bool;
    return applyToSamples(`"${operator}"`, COMPARISONS[operator] ?? BINARY_OPERATORS[operator], operands);
  }
  if (node.type === 'CallExpression' && node.callee.type === 'Identifier' && node.callee.name !== 'node') {
    const { name } = node.callee;
    const operands = node.arguments.map(inferChild);
    if (name === 'min' || name === 'max') return widenSamples(operands.flat());
    return applyToSamples(`${name}()`, FUNCTIONS.get(name)!.compute, operands);
  }
  const type = resolveType(node);
  return type ? SAMPLES[type] : ALL_SAMPLES;
}

/** Returns the types that the result of `root` can have. `root` must have compiled without an error. */
export const inferResultTypes = (root: SyntaxNode, resolveType: ReferenceTypeResolver): OperandType[] =>
  listTypes(inferSamples(root, resolveType));
