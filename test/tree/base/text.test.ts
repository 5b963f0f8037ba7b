import t from 'tap';
import {
  escapeControlCharacters,
  escapeXmlText,
  formatList,
  quoteString,
  suggestName,
} from '../../../tree/base/text.ts';

const MAX_QUOTED_LENGTH = 60;
const MAX_LISTED_NAMES = 12;

t.test('control, separator and bidirectional characters are escaped', async (t) => {
  t.equal(escapeControlCharacters('é\x1b\u2028\u202e'), 'é\\u001b\\u2028\\u202e');
  t.equal(escapeXmlText('&lt;\n'), '&amp;lt;\\u000a');
});

t.test('quoteString truncates after 60 characters', async (t) => {
  const text = 'a'.repeat(MAX_QUOTED_LENGTH);
  t.equal(quoteString(text), `"${text}"`);
  t.equal(quoteString(`${text}b`), `"${text}..."`);
});

t.test('formatList puts the conjunction before the last item', async (t) => {
  t.strictSame(
    [[], ['a'], ['a', 'b'], ['a', 'b', 'c']].map((items) => formatList(items)),
    ['', 'a', 'a or b', 'a, b or c'],
  );
});

t.test('suggestName returns the first of the nearest names within 2 edits', async (t) => {
  t.equal(suggestName('count', ['Cout', 'Coun', 'Cnt']), 'Did you mean "Cout"?');
  t.equal(suggestName('count', ['Cnt']), 'Did you mean "Cnt"?');
  t.equal(suggestName('counts', ['Xnts']), 'Choose from Xnts.');
});

t.test('suggestName does not suggest a name that has no character in common', async (t) => {
  t.equal(suggestName('ab', ['xy']), 'Choose from xy.');
});

t.test('suggestName lists at most 12 names', async (t) => {
  const names = Array.from({ length: MAX_LISTED_NAMES + 1 }, (_, index) => `N${index}`);
  t.match(suggestName('other', names.slice(0, -1)), /N10 or N11\.$/);
  t.match(suggestName('other', names), /N11 or 1 more\.$/);
  t.equal(suggestName('other', []), 'No names are defined.');
});
