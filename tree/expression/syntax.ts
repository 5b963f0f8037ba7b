// Adapts jsep's JavaScript grammar to Python's precedence and literals.
import jsep from 'jsep';
import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import { EXPRESSION_LIMITS, type ExpressionValue } from './values.ts';

export type SyntaxNode =
  | { type: 'Literal'; value: ExpressionValue | null }
  | { type: 'Identifier'; name: string }
  | { type: 'Group'; expression: SyntaxNode }
  | { type: 'MemberExpression'; object: SyntaxNode; property: SyntaxNode; computed: boolean; optional?: boolean }
  | { type: 'CallExpression'; callee: SyntaxNode; arguments: SyntaxNode[] }
  | { type: 'UnaryExpression'; operator: string; argument: SyntaxNode }
  | { type: 'BinaryExpression'; operator: string; left: SyntaxNode; right: SyntaxNode }
  | { type: 'ConditionalExpression'; test: SyntaxNode; consequent: SyntaxNode; alternate: SyntaxNode }
  | { type: 'ArrayExpression' | 'ThisExpression' };

/** The members of jsep's parser class that `Parser` uses. jsep's type declarations omit the class. */
interface JsepParser {
  index: number;
  readonly expr: string;
  readonly char: string;
  gobbleSpaces(): void;
  gobbleExpression(): SyntaxNode | false;
  gobbleToken(): SyntaxNode | false;
}

const { Jsep } = jsep as unknown as { Jsep: new (text: string) => JsepParser };

const NUMBER_PATTERN =
  /(?:(?<integer>0x[\da-f]+|0b[01]+|0|[1-9]\d*)|(?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[-+]?\d+)?)(?![\w.])/iy;

// In Python, all comparisons have one precedence, below that of the bitwise operators.
for (const operator of ['==', '!=', '<', '<=', '>', '>=']) jsep.addBinaryOp(operator, 2.5);
for (const operator of ['??', '===', '!==', '>>>']) jsep.removeBinaryOp(operator);

export function checkDepth(depth: number): void {
  if (depth > EXPRESSION_LIMITS.depth)
    throw new InputError(`An expression must have at most ${EXPRESSION_LIMITS.depth} levels.`);
}

class Parser extends Jsep {
  private expressionDepth = 0;
  private tokenDepth = 0;

  parseText(): SyntaxNode {
    const node = this.requireNode(this.gobbleExpression());
    if (this.char) this.throwError(`Unexpected ${quoteString(this.char)}`);
    return node;
  }

  throwError(message: string): never {
    throw new InputError(`${message} at character ${this.index + 1} of the expression.`);
  }

  override gobbleExpression(): SyntaxNode | false {
    checkDepth(++this.expressionDepth);
    const node = super.gobbleExpression();
    this.expressionDepth--;
    return node;
  }

  /** Parses `**` as part of its left operand, so that `-2 ** 2` is `-(2 ** 2)`. */
  override gobbleToken(): SyntaxNode | false {
    checkDepth(++this.tokenDepth);
    let node = super.gobbleToken();
    if (node && this.skipText('**'))
      node = { type: 'BinaryExpression', operator: '**', left: node, right: this.requireNode(this.gobbleToken()) };
    this.tokenDepth--;
    return node;
  }

  gobbleNumericLiteral(): SyntaxNode {
    NUMBER_PATTERN.lastIndex = this.index;
    const match = NUMBER_PATTERN.exec(this.expr) ?? this.throwError('Invalid number');
    this.index = NUMBER_PATTERN.lastIndex;
    return { type: 'Literal', value: match.groups?.integer ? BigInt(match[0]) : Number(match[0]) };
  }

  /** Keeps parentheses in the tree, since `(a < b) < c` differs from the chain `a < b < c`. */
  gobbleGroup(): SyntaxNode {
    this.index++;
    const expression = this.requireNode(this.gobbleExpression());
    if (!this.skipText(')')) this.throwError('Expected ")"');
    return { type: 'Group', expression };
  }

  /** Requires the commas between arguments, which are optional in jsep. */
  gobbleArguments(terminatorCode: number): SyntaxNode[] {
    const terminator = String.fromCodePoint(terminatorCode);
    const nodes: SyntaxNode[] = [];
    while (!this.skipText(terminator)) {
      if (nodes.length && !this.skipText(',')) this.throwError(`Expected "," or "${terminator}"`);
      nodes.push(this.requireNode(this.gobbleExpression()));
    }
    return nodes;
  }

  private requireNode(node: SyntaxNode | false): SyntaxNode {
    return node || this.throwError('Expected a value');
  }

  private skipText(text: string): boolean {
    this.gobbleSpaces();
    if (!this.expr.startsWith(text, this.index)) return false;
    this.index += text.length;
    return true;
  }
}

export function parseSyntax(text: string): SyntaxNode {
  const limit = EXPRESSION_LIMITS.length;
  if (text.length > limit)
    throw new InputError(`An expression must have at most ${limit} characters; received ${text.length}.`);
  return new Parser(text).parseText();
}
