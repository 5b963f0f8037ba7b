import type { Scalar, Term } from './term.ts';

/**
 * For each operator, the operators that need no parentheses in its left operand. All others are parenthesized for
 * readability.
 */
const UNPARENTHESIZED_LEFT_OPERATORS: Readonly<Record<string, readonly string[]>> = {
  '+': ['+', '-', '*', '/'],
  '-': ['+', '-', '*', '/'],
  '*': ['*', '/'],
  '/': ['*', '/'],
  '|': ['|'],
};
const BITWISE_OPERATORS = new Set(['&', '|', '^']);

const isFunctionName = (operator: string): boolean => /^[a-z]/.test(operator);

function formatConstant(value: Scalar, isMask: boolean): string {
  if (typeof value === 'string') return /^[ -&(-[\]-~]*$/.test(value) ? `'${value}'` : JSON.stringify(value);
  if (typeof value !== 'number')
    return isMask && typeof value === 'bigint' && value > 9n ? `0x${value.toString(16)}` : `${value}`;
  if (!Number.isFinite(value)) return `float('${`${value}`.toLowerCase().replace('infinity', 'inf')}')`;
  return /[.e]/.test(`${value}`) ? `${value}` : `${value}.0`;
}

function formatOperand(term: Term, parentOperator: string, isLeft = false): string {
  const text =
    term.kind === 'constant' ? formatConstant(term.value, BITWISE_OPERATORS.has(parentOperator)) : formatTerm(term);
  if (term.kind !== 'operation') return text.startsWith('-') ? `(${text})` : text;
  const isLeftAssociative = isLeft && UNPARENTHESIZED_LEFT_OPERATORS[parentOperator]?.includes(term.operator);
  return isFunctionName(term.operator) || isLeftAssociative ? text : `(${text})`;
}

/** Formats `term` in the syntax of a map's `expression`. */
export function formatTerm(term: Term): string {
  if (term.kind !== 'operation') return term.kind === 'input' ? term.text : formatConstant(term.value, false);
  const { operator, operands } = term;
  if (isFunctionName(operator)) return `${operator}(${operands.map(formatTerm).join(', ')})`;
  const [first, second, third] = operands.map((operand, index) =>
    formatOperand(operand, operator, index === 0 && operands.length > 1),
  );
  if (operator === '?:') return `${first} ? ${second} : ${third}`;
  return second === undefined ? `${operator}${first}` : `${first} ${operator} ${second}`;
}

/** Formats a reference to the node at the relative `path`. */
export function formatReference(path: string): string {
  const isPlain = /^[a-z_]\w*(\[\d+\]|\.[a-z_]\w*)*$/i.test(path);
  return isPlain && !/^(value|argument|true|false|null|this)\b/.test(path)
    ? path
    : `node(${formatConstant(path, false)})`;
}
