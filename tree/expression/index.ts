// Compiles an expression's syntax tree to closures. Its text is never run as code.
import { InputError } from '../base/errors.ts';
import { quoteString, suggestName } from '../base/text.ts';
import { FUNCTIONS } from './functions.ts';
import { BINARY_OPERATORS, COMPARISONS, type Comparison, UNARY_OPERATORS } from './operators.ts';
import { type SyntaxNode, checkDepth, parseSyntax } from './syntax.ts';
import { type OperandType, inferResultTypes } from './type-check.ts';
import { type ExpressionValue, isTruthy } from './values.ts';

export type { ExpressionValue } from './values.ts';

type NamedValues = Readonly<Record<string, ExpressionValue>>;
type NamedTypes = ReadonlyMap<string, OperandType | undefined>;
type Evaluator = (valuesByPath: NamedValues, variables: NamedValues) => ExpressionValue;
type NodeOfType<Type> = Extract<SyntaxNode, { type: Type }>;

export interface Expression {
  /** The distinct paths that the expression references, in order of appearance. */
  readonly inputs: readonly string[];
  /** The names in `variableNames` that the expression references. */
  readonly variables: readonly string[];
  /**
   * Evaluates the expression. Integers are `bigint`s, and floats are `number`s. An arithmetic error throws an
   * `InputError`.
   */
  readonly evaluate: (valuesByPath: NamedValues, variables?: NamedValues) => ExpressionValue;
  /**
   * Returns the possible types of the result. Throws an `InputError` if an operation cannot accept its operands' types.
   */
  readonly checkTypes: (typesByPath: NamedTypes, variableTypes?: NamedTypes) => OperandType[];
}

function getNamedValue(values: NamedValues, name: string): ExpressionValue {
  const value = Object.hasOwn(values, name) ? values[name] : undefined;
  if (value === undefined) throw new InputError(`The expression's input ${quoteString(name)} has no value.`);
  return value;
}

function formatReference(node: SyntaxNode, depth: number): string {
  checkDepth(depth);
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'MemberExpression' && !node.optional) {
    const { object, property, computed } = node;
    if (!computed && property.type === 'Identifier') return `${formatReference(object, depth + 1)}.${property.name}`;
    if (property.type === 'Literal' && typeof property.value === 'bigint')
      return `${formatReference(object, depth + 1)}[${property.value}]`;
  }
  throw new InputError("A reference must be Name, Device.Name, Name[2] with a constant index, or node('PATH').");
}

/** Returns the argument of a call of `node()`. */
function getNodePath(call: NodeOfType<'CallExpression'>): string {
  const [path] = call.arguments;
  if (call.arguments.length === 1 && path?.type === 'Literal' && typeof path.value === 'string') return path.value;
  throw new InputError('node() requires one argument, which must be a quoted path.');
}

class Compiler {
  readonly inputs = new Set<string>();
  readonly variables = new Set<string>();
  private readonly variableNames: readonly string[];

  constructor(variableNames: readonly string[]) {
    this.variableNames = variableNames;
  }

  compileNode(node: SyntaxNode, depth: number): Evaluator {
    checkDepth(depth);
    switch (node.type) {
      case 'Literal': {
        const { value } = node;
        if (value === null) throw new InputError('An expression cannot contain null.');
        return () => value;
      }
      case 'Group':
        return this.compileNode(node.expression, depth + 1);
      case 'UnaryExpression': {
        const compute = UNARY_OPERATORS[node.operator]!;
        const operand = this.compileNode(node.argument, depth + 1);
        return (values, variables) => compute(operand(values, variables));
      }
      case 'BinaryExpression':
        return this.compileBinary(node, depth + 1);
      case 'ConditionalExpression': {
        const test = this.compileNode(node.test, depth + 1);
        const consequent = this.compileNode(node.consequent, depth + 1);
        const alternate = this.compileNode(node.alternate, depth + 1);
        return (values, variables) => (isTruthy(test(values, variables)) ? consequent : alternate)(values, variables);
      }
      case 'CallExpression':
        return this.compileCall(node, depth + 1);
      default: {
        const name = formatReference(node, depth);
        if (!this.variableNames.includes(name)) return this.compileInput(name);
        this.variables.add(name);
        return (_, variables) => getNamedValue(variables, name);
      }
    }
  }

  private compileInput(path: string): Evaluator {
    this.inputs.add(path);
    return (values) => getNamedValue(values, path);
  }

  private compileBinary(node: NodeOfType<'BinaryExpression'>, depth: number): Evaluator {
    const { operator } = node;
    if (operator in COMPARISONS) return this.compileComparisons(node, depth);
    const compute = BINARY_OPERATORS[operator];
    const isLogical = operator === '&&' || operator === '||';
    if (!isLogical) checkUnambiguousNegation(node);
    const left = this.compileNode(node.left, depth);
    const right = this.compileNode(node.right, depth);
    if (!isLogical) return (values, variables) => compute(left(values, variables), right(values, variables));
    return (values, variables) => {
      const leftValue = left(values, variables);
      return isTruthy(leftValue) === (operator === '||') ? leftValue : right(values, variables);
    };
  }

  /** Compiles a chain as Python does: `a < b < c` is `a < b && b < c`. */
  private compileComparisons(lastComparison: SyntaxNode, depth: number): Evaluator {
    const chain: NodeOfType<'BinaryExpression'>[] = [];
    let firstNode = lastComparison;
    while (firstNode.type === 'BinaryExpression' && firstNode.operator in COMPARISONS) {
      checkUnambiguousNegation(firstNode);
      chain.unshift(firstNode);
      firstNode = firstNode.left;
    }
    const first = this.compileNode(firstNode, depth);
    const comparisons = chain.map(({ operator, right }) => ({
      compare: COMPARISONS[operator] as Comparison,
      operand: this.compileNode(right, depth),
    }));
    return (values, variables) => {
      let left = first(values, variables);
      for (const { compare, operand } of comparisons) {
        const right = operand(values, variables);
        if (!compare(left, right)) return false;
        left = right;
      }
      return true;
    };
  }

  private compileCall(node: NodeOfType<'CallExpression'>, depth: number): Evaluator {
    const name = formatReference(node.callee, depth);
    const argumentCount = node.arguments.length;
    if (name === 'node') return this.compileInput(getNodePath(node));
    const definition = FUNCTIONS.get(name);
    if (!definition)
      throw new InputError(`Unknown function ${quoteString(name)}. ${suggestName(name, [...FUNCTIONS.keys()])}`);
    const { minArguments, maxArguments, compute } = definition;
    if (argumentCount < minArguments || argumentCount > maxArguments) {
      const upperBound =
        maxArguments === Infinity ? ' or more' : maxArguments > minArguments ? ` or ${maxArguments}` : '';
      throw new InputError(
        `The argument count of ${name}() must be ${minArguments}${upperBound}; received ${argumentCount}.`,
      );
    }
    const operands = node.arguments.map((argument) => this.compileNode(argument, depth));
    return (values, variables) => compute(...operands.map((operand) => operand(values, variables)));
  }
}

/** Rejects `!a == b`, which C and Python group differently. */
function checkUnambiguousNegation({ left, operator }: NodeOfType<'BinaryExpression'>): void {
  if (left.type === 'UnaryExpression' && left.operator === '!')
    throw new InputError(`"!a ${operator} b" is ambiguous: write "(!a) ${operator} b" or "!(a ${operator} b)".`);
}

/**
 * Parses `text`, or throws an `InputError`. A name in `variableNames` is a variable, and any other name is an input.
 */
export function parseExpression(text: string, variableNames: readonly string[] = []): Expression {
  const compiler = new Compiler(variableNames);
  const root = parseSyntax(text);
  const evaluator = compiler.compileNode(root, 1);
  return {
    inputs: [...compiler.inputs],
    variables: [...compiler.variables],
    evaluate: (valuesByPath, variables = {}) => evaluator(valuesByPath, variables),
    checkTypes: (typesByPath, variableTypes) =>
      inferResultTypes(root, (reference) => {
        if (reference.type === 'CallExpression') return typesByPath.get(getNodePath(reference));
        const name = formatReference(reference, 1);
        return (variableNames.includes(name) ? variableTypes : typesByPath)?.get(name);
      }),
  };
}
