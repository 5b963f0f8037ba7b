import t from 'tap';
import { createFit } from '../../../../devices/encoder/absolute/polynomial-fit.ts';

async function evaluateFit(order, points, time) {
  const fit = await createFit(order, points.length);
  for (const point of points) fit.addPoint(...point);
  const results = new Uint32Array(1);
  fit.evaluatePolynomial(Float64Array.of(time), results, 0, 1);
  return results[0];
}

t.test('a cubic is reproduced from unevenly spaced points, with or without redundant points', async (t) => {
  const getValue = (time) => 1e6 + 2 * time ** 3 - 50 * time ** 2 + 7 * time;
  const points = [1, 9, 20, 29, 41, 50].map((time) => [time, getValue(time)]);
  t.equal(await evaluateFit(3, points.slice(2), 45), getValue(45));
  t.equal(await evaluateFit(3, points, 45), getValue(45));
});

t.test('a line follows a count that wraps', async (t) => {
  t.equal(
    await evaluateFit(
      1,
      [
        [0, 2 ** 32 - 10],
        [10, 10],
      ],
      7,
    ),
    4,
  );
});

t.test('a fit with more points than coefficients has the least squared error', async (t) => {
  const fit = await createFit(1, 3);
  const results = new Uint32Array(1);
  const values = [900, 0, 300, 0].map((value, time) => {
    fit.addPoint(time, value);
    fit.evaluatePolynomial(Float64Array.of(time), results, 0, 1);
    return results[0];
  });
  t.strictSame(values, [900, 0, 100, 100]);
});

for (const order of [0, 1]) {
  t.test(`a fit of order ${order} writes only the rows from start to end`, async (t) => {
    const fit = await createFit(order, order + 1);
    for (const time of [0, 1]) fit.addPoint(time, 7);
    const results = Uint32Array.of(1, 1, 1);
    fit.evaluatePolynomial(Float64Array.of(0, 1, 2), results, 1, 2);
    t.strictSame([...results], [1, 7, 1]);
  });
}
