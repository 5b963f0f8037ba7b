import t from 'tap';
import { isAsciiTerminal, renderPlot } from '../../../tree/base/plot.ts';

const OPTIONS = { columns: 6, rows: 3, ascii: true };
const RAMP = [
  [0, 0],
  [1, 2],
] as const;

t.test('points are joined by a line, and the range labels the first and last row', async (t) => {
  t.strictSame(renderPlot(RAMP, OPTIONS), ['2 |  *', '  | *', '0 |*']);
});

t.test('a Braille cell has 2 by 4 dots', async (t) => {
  t.strictSame(renderPlot(RAMP, { columns: 4, rows: 1, ascii: false }), ['2 │⡜']);
});

t.test('a single point is centered vertically', async (t) => {
  t.strictSame(renderPlot([[5, 1]], OPTIONS), ['1 |', '  |*', '1 |']);
});

t.test('the plot is empty without a finite point or a row', async (t) => {
  t.strictSame(renderPlot([[0, NaN]], OPTIONS), []);
  t.strictSame(renderPlot(RAMP, { ...OPTIONS, rows: 0 }), []);
});

t.test('a label has 6 significant digits, or 10 from one million', async (t) => {
  const lines = renderPlot(
    [
      [0, 1.23456789],
      [1, 1_234_567.891],
    ],
    OPTIONS,
  );
  t.strictSame(
    lines.map((line) => line.split('|')[0].trim()),
    ['1234567.891', '', '1.23457'],
  );
});

t.test('the first nonempty locale variable selects the character set', async (t) => {
  const environments = [
    {},
    { LANG: 'C.utf8' },
    { LC_CTYPE: 'C.UTF-8', LANG: 'C' },
    { LC_ALL: 'C', LC_CTYPE: 'C.UTF-8' },
  ];
  t.strictSame(
    environments.map((environment) => isAsciiTerminal(environment)),
    [true, false, false, true],
  );
});
