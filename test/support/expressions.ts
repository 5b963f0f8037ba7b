import type { Test } from 'tap';
import { parseUserMap } from '../../tree/config/user-map.ts';
import { parseExpression } from '../../tree/expression/index.ts';
import { openMemoryBoard } from './memory-board.ts';

export const evaluateText = (text: string, values = {}) => parseExpression(text).evaluate(values);

/** Asserts each expression's result or, for a RegExp, its error message. */
export function assertResults(t: Test, cases: readonly (readonly [string, unknown])[]): void {
  for (const [text, expected] of cases) {
    const title = text.slice(0, 60);
    if (expected instanceof RegExp) t.throws(() => evaluateText(text), { kind: 'input', message: expected }, title);
    else t.equal(Object.is(evaluateText(text), expected), true, `${title} is ${String(expected).slice(0, 60)}`);
  }
}

/** Builds a map from the YAML of its nodes, one on each line. The first node is on line 3. */
export const parseNodes = (...lines: string[]) =>
  parseUserMap(`name: Top\nnodes:\n${lines.map((line) => `  ${line}\n`).join('')}`).map;

export const openNodes = (t: Test, lines: string[], options = {}) =>
  openMemoryBoard(t, parseNodes(...lines).nodes, options);
