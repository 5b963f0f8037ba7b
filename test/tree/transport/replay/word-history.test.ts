import t from 'tap';
import { WordHistory } from '../../../../tree/transport/replay/word-history.ts';

const history = new WordHistory([
  { op: 'write', address: 0, words: [9] },
  { op: 'read', address: 0, words: [1, 2], isAuxiliary: true },
  { op: 'write', address: 8, words: [9] },
  { op: 'read', address: 4, words: [3], isAuxiliary: true },
]);

for (const [behavior, position, expected] of [
  ['before its first read, a word has its first value, and a word that was never read is 0', 0, [1, 2, 0]],
  ['a word keeps its value until a later read', 1, [1, 2, 0]],
  ['an auxiliary read does not advance the position', 2, [1, 3, 0]],
]) {
  t.test(behavior, async (t) => t.strictSame([...history.getWords(0, 3, position)], expected));
}
