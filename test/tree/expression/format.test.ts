import t from 'tap';
import { formatWithSpecification } from '../../../tree/expression/format.ts';

t.test('values are formatted as in Python', async (t) => {
  for (const [value, specification, expected] of [
    [255n, '#010x', '0x000000ff'],
    [-255n, '06X', '-000FF'],
    [5n, '+b', '+101'],
    [5n, '*^4', '*5**'],
    [true, '', 'True'],
    [true, 'd', '1'],
    [2.5, '.0f', '2'],
    [1e21, '.1f', '1000000000000000000000.0'],
    [9.996, '.2e', '1.00e+01'],
    [1e23, '.15e', '9.999999999999999e+22'],
    [0, '.0e', '0e+00'],
    [100_000, 'g', '100000'],
    [1e6, 'g', '1e+06'],
    [1, '', '1.0'],
    [-Infinity, 'f', '-inf'],
    [NaN, '5', '  nan'],
    ['ab', '4s', 'ab  '],
    [1n, '1000', '1'.padStart(1000)],
  ])
    t.equal(formatWithSpecification(value, specification), expected);
});

t.test('a specification that does not apply to the value is rejected', async (t) => {
  for (const [value, specification] of [
    [1n, 'q'],
    [1n, 's'],
    ['a', 'd'],
    [1n, '.2d'],
    [1n, '1001'],
    [1n, 8n],
  ])
    t.throws(() => formatWithSpecification(value, specification), /Cannot format/);
  t.throws(() => formatWithSpecification(1.5, 'x'), /Expected an integer/);
});
