// Expression trees from a trace: their types, their simplification, and the merging of branches.
import { isDeepStrictEqual } from 'node:util';

export type Scalar = bigint | number | boolean | string;
export type TermType = 'uint' | 'int' | 'float' | 'bool' | 'string';

export interface Constant {
  readonly kind: 'constant';
  readonly value: Scalar;
}

/** An input of an expression. `text` is its reference, and `path` is undefined for an argument. */
export interface Input {
  readonly kind: 'input';
  readonly text: string;
  readonly type: TermType;
  readonly path?: string;
  /** Index of an element of a packed array. */
  readonly index?: number;
}

/** `operator` is an operator or function of scamp's expressions, or `?:`. */
export interface Operation {
  readonly kind: 'operation';
  readonly operator: string;
  readonly operands: readonly Term[];
}

export type Term = Constant | Input | Operation;

const COMPARISONS = new Set('== != < <= > >='.split(' '));
const FLOAT_OPERATORS = new Set('/ float sqrt exp log log2 log10'.split(' '));
const INTEGER_OPERATORS = new Set('int floor ceil signed ~'.split(' '));
const SIGN_PRESERVING_OPERATORS = new Set('+ * floorDiv % << >> & | ^ ** min max abs ?:'.split(' '));

export const createConstant = (value: Scalar): Constant => ({ kind: 'constant', value });

export const isIntegerType = (type: TermType): boolean => type === 'uint' || type === 'int';

export function getScalarType(value: Scalar): TermType {
  if (typeof value === 'bigint') return value < 0n ? 'int' : 'uint';
  return typeof value === 'number' ? 'float' : typeof value === 'boolean' ? 'bool' : 'string';
}

/** Returns the type that can represent every value of `term`. An integer is `uint` only if it cannot be negative. */
export function inferType(term: Term): TermType {
  if (term.kind !== 'operation') return term.kind === 'input' ? term.type : getScalarType(term.value);
  const { operator, operands } = term;
  if (COMPARISONS.has(operator) || operator === 'bool' || operator === 'isFinite') return 'bool';
  if (FLOAT_OPERATORS.has(operator)) return 'float';
  if (INTEGER_OPERATORS.has(operator) || (operator === 'round' && operands.length === 1)) return 'int';
  const types = operands.slice(operator === '?:' ? 1 : 0).map(inferType);
  if (operator === 'format' || types.includes('string')) return 'string';
  if (types.includes('float') || (operator === '**' && types[1] === 'int')) return 'float';
  if (['?:', '&', '|', '^'].includes(operator) && types.every((type) => type === 'bool')) return 'bool';
  if (operator === '&' && types.includes('uint')) return 'uint';
  return SIGN_PRESERVING_OPERATORS.has(operator) && !types.includes('int') ? 'uint' : 'int';
}

/** Returns the operands of `term` if its operator is `operator`, and otherwise an empty array. */
export const matchOperands = (term: Term | undefined, operator: string): readonly (Term | undefined)[] =>
  term?.kind === 'operation' && term.operator === operator ? term.operands : [];

export const matchInteger = (term: Term | undefined): bigint | undefined =>
  term?.kind === 'constant' && typeof term.value === 'bigint' ? term.value : undefined;

/** Matches `operand & mask`, where `mask` is the low `bits` bits. */
export function matchLowBits(term: Term): { operand: Term; bits: number } | undefined {
  const [operand, maskTerm] = matchOperands(term, '&');
  const mask = matchInteger(maskTerm) ?? 0n;
  return operand && mask > 0n && (mask & (mask + 1n)) === 0n ? { operand, bits: mask.toString(2).length } : undefined;
}

/** Creates an operation, or returns its operand if the operation has no effect. */
export function createOperation(operator: string, ...operands: Term[]): Term {
  const [left, right] = operands;
  const type = inferType(left);
  const isRedundantCast = operator === type || (operator === 'int' && type === 'uint');
  const isRedundantZero =
    isIntegerType(type) && ['<<', '>>', '|', '+'].includes(operator) && matchInteger(right) === 0n;
  if ((isRedundantCast && operands.length === 1) || isRedundantZero) return left;
  if (operator === '+' && left.kind === 'constant' && left.value === '') return right;
  return { kind: 'operation', operator, operands };
}

/** Matches the two's complement conversion `(x & signBit) != 0 ? x - 2 * signBit : x` of a masked `x`. */
function matchSignExtension(condition: Term, whenTrue: Term, whenFalse: Term): Term | undefined {
  const bits = BigInt(matchLowBits(whenFalse)?.bits ?? 0);
  if (!bits) return undefined;
  const signBit = createOperation('&', whenFalse, createConstant(1n << (bits - 1n)));
  const isSignTest = [signBit, createOperation('!=', signBit, createConstant(0n))].some((test) =>
    isDeepStrictEqual(condition, test),
  );
  return isSignTest && isDeepStrictEqual(whenTrue, createOperation('-', whenFalse, createConstant(1n << bits)))
    ? createOperation('signed', whenFalse, createConstant(bits))
    : undefined;
}

/** Returns `condition ? whenTrue : whenFalse`, with the conditional moved to the smallest operand that differs. */
export function mergeBranches(condition: Term, whenTrue: Term, whenFalse: Term): Term {
  if (isDeepStrictEqual(whenTrue, whenFalse)) return whenTrue;
  if (isDeepStrictEqual([whenTrue, whenFalse], [createConstant(true), createConstant(false)]))
    return createOperation('bool', condition);
  const signExtension = matchSignExtension(condition, whenTrue, whenFalse);
  if (signExtension) return signExtension;
  if (
    whenTrue.kind === 'operation' &&
    matchOperands(whenFalse, whenTrue.operator).length === whenTrue.operands.length
  ) {
    const { operator, operands } = whenTrue;
    const others = (whenFalse as Operation).operands;
    const differenceCount = operands.filter((operand, index) => !isDeepStrictEqual(operand, others[index])).length;
    if (differenceCount === 1)
      return createOperation(
        operator,
        ...operands.map((operand, index) => mergeBranches(condition, operand, others[index])),
      );
  }
  return createOperation('?:', condition, whenTrue, whenFalse);
}
