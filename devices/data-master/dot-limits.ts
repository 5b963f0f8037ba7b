// A linear scan of DOT text that runs before Graphviz, whose time and memory grow with the edges that the text implies.
import { InputError } from '../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../tree/base/text.ts';

const DOT_LIMITS = { edges: 1_000_000, groupEdges: 100_000 };

/** Matches one token: a comment, a quoted string, an edge operator, a name, or any other character. */
const TOKEN = /(\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)|^#[^\n]*)|"[^"\\]*(?:\\[^][^"\\]*)*"?|->|--|[\w.\x80-\uffff]+|\S/gm;
/** Matches the control characters that Graphviz copies into its JSON output unescaped. */
const CONTROL_CHARACTER = /[^\P{Cc}\t\n\r\f\x7f-\x9f]/u;
const NAME_START = /[\w."\x80-\uffff]/;

/** Scanner state for one brace-delimited scope. */
interface Scope {
  readonly name: string | undefined;
  /** The count of node names in the scope, including duplicates, so the edge count is an upper bound. */
  nodeCount: number;
  /** The node counts of the current edge statement's latest operand, and of the previous operand. */
  operandSize: number;
  tailSize: number;
}

const createScope = (name?: string): Scope => ({ name, nodeCount: 0, operandSize: 0, tailSize: 0 });

/** Throws an InputError for a control character outside a comment, and for more edges than DOT_LIMITS allows. */
export function checkDotText(text: string, file: string): void {
  const throwErrorAtIndex = (index: number, reason: string): never => {
    const line = text.slice(0, index).split('\n').length;
    throw new InputError(`${escapeControlCharacters(file)}:${line}: ${reason}.`);
  };
  const hasControlCharacter = CONTROL_CHARACTER.test(text);
  const enclosingScopes: Scope[] = [];
  const subgraphSizes = new Map<string | undefined, number>();
  let scope = createScope();
  let subgraphName: string | undefined;
  let previous = '';
  /** The token before each open operand. It determines whether the operand continues an edge statement. */
  const operandPrefixes: string[] = [];
  let subgraphPrefix: string | undefined;
  let isInAttributes = false;
  let edgeCount = 0;
  let groupEdgeCount = 0;

  const addOperand = (size: number, prefix: string, index: number): void => {
    if (prefix !== ',') {
      scope.tailSize = prefix === '->' || prefix === '--' ? scope.operandSize : 0;
      scope.operandSize = 0;
    }
    scope.operandSize += size;
    scope.nodeCount += size;
    edgeCount += scope.tailSize * size;
    if (scope.tailSize > 1 && scope.operandSize > 1) groupEdgeCount += scope.tailSize * size;
    if (groupEdgeCount > DOT_LIMITS.groupEdges)
      throwErrorAtIndex(
        index,
        `edges between groups of nodes, as in {a b} -> {c d}, exceed the limit of ${DOT_LIMITS.groupEdges}`,
      );
    if (edgeCount > DOT_LIMITS.edges)
      throwErrorAtIndex(index, `the graph exceeds the limit of ${DOT_LIMITS.edges} edges`);
  };

  for (const { 0: token, 1: comment, index } of text.matchAll(TOKEN)) {
    if (comment) continue;
    const control = hasControlCharacter && CONTROL_CHARACTER.exec(token);
    if (control)
      throwErrorAtIndex(
        index + control.index,
        `the control character ${escapeControlCharacters(control[0])} is not allowed`,
      );
    if (token === '[' || token === ']') isInAttributes = token === '[';
    else if (isInAttributes) continue;
    else if (token === '{') {
      enclosingScopes.push(scope);
      operandPrefixes.push(subgraphPrefix ?? previous);
      scope = createScope(subgraphName);
      subgraphName = subgraphPrefix = undefined;
    } else if (token === '}') {
      // A named subgraph also has the nodes of its previous definitions.
      const size = scope.nodeCount + (subgraphSizes.get(scope.name) ?? 0);
      if (scope.name !== undefined) subgraphSizes.set(scope.name, size);
      scope = enclosingScopes.pop() ?? createScope();
      addOperand(size, operandPrefixes.pop() ?? '', index);
    } else if (token.length === 8 && token.toLowerCase() === 'subgraph') subgraphPrefix = previous;
    else if (subgraphPrefix !== undefined) subgraphName = token.replaceAll('"', '');
    // A port, or the second part of a concatenated string, is not another node.
    else if (NAME_START.test(token[0]) && previous !== ':' && previous !== '+') addOperand(1, previous, index);
    if (token !== '-') previous = token;
  }
}
