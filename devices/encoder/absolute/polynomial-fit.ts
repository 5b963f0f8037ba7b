type Solver = (xs: readonly number[], ys: number[], order: number) => number[];

/** The matrix library is loaded only for a fit with more points than coefficients. */
export async function createFit(order: number, points: number): Promise<PolynomialFit> {
  const solver = points > order + 1 ? (await import('./least-squares.ts')).solveLeastSquares : solveInterpolation;
  return new PolynomialFit(order, points, solver);
}

/** A least-squares polynomial through the latest points. Values are 32-bit counts. */
class PolynomialFit {
  readonly points: number;
  private readonly order: number;
  private readonly solver: Solver;
  private readonly times: number[] = [];
  private readonly values: number[] = [];
  /**
   * Coefficients in ascending order of power. The variable is `(time - last point's time) / span`, and the result is
   * relative to the last value.
   */
  private coefficients: number[] | undefined;

  constructor(order: number, points: number, solver: Solver) {
    this.solver = solver;
    this.order = order;
    this.points = points;
  }

  /** Removes all but the latest `count` points. */
  retainLatestPoints(count: number): void {
    while (this.times.length > count) {
      this.times.shift();
      this.values.shift();
    }
    this.coefficients = undefined;
  }

  addPoint(time: number, value: number): void {
    this.times.push(time);
    this.values.push(value);
    this.retainLatestPoints(this.points);
  }

  /** Sets `results[row]` to the rounded value at `times[row]`, for rows from `start` up to `end`. */
  evaluatePolynomial(times: Float64Array, results: Uint32Array, start: number, end: number): void {
    const lastTime = this.times.at(-1)!;
    const lastValue = this.values.at(-1)!;
    const scale = 1 / (lastTime - this.times[0] || 1);
    const coefficients = (this.coefficients ??= this.computeCoefficients(lastTime, lastValue, scale));
    if (coefficients.length === 2) {
      // Fast path for the default linear fit.
      const [intercept, slope] = coefficients;
      for (let row = start; row < end; row++) {
        results[row] = lastValue + Math.floor(slope * ((times[row] - lastTime) * scale) + intercept + 0.5);
      }
      return;
    }
    for (let row = start; row < end; row++) {
      const x = (times[row] - lastTime) * scale;
      let delta = 0;
      for (let power = coefficients.length - 1; power >= 0; power--) delta = delta * x + coefficients[power];
      results[row] = lastValue + Math.floor(delta + 0.5);
    }
  }

  private computeCoefficients(lastTime: number, lastValue: number, scale: number): number[] {
    const xs = this.times.map((time) => (time - lastTime) * scale);
    // Values are converted to 32-bit differences, so that the count may wrap between two points.
    const deltas = this.values.map((value) => (value - lastValue) | 0);
    return xs.length <= this.order + 1 ? solveInterpolation(xs, deltas) : this.solver(xs, deltas, this.order);
  }
}

export type { PolynomialFit };

/** The polynomial through every point (Björck and Pereyra). Sample times never repeat, so each packet requires a new solution. */
function solveInterpolation(xs: readonly number[], ys: readonly number[]): number[] {
  const terms = Array.from(ys);
  const last = xs.length - 1;
  for (let level = 1; level <= last; level++) {
    for (let i = last; i >= level; i--) terms[i] = (terms[i] - terms[i - 1]) / (xs[i] - xs[i - level]);
  }
  for (let level = last - 1; level >= 0; level--) {
    for (let i = level; i < last; i++) terms[i] -= xs[level] * terms[i + 1];
  }
  return terms;
}
