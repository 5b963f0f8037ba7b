import { Matrix, solve } from 'ml-matrix';

/** The coefficients, lowest power first, of the polynomial of `order` with the least squared error at the points. */
export function solveLeastSquares(xs: readonly number[], ys: number[], order: number): number[] {
  const powers = xs.map((x) => Array.from({ length: order + 1 }, (_, power) => x ** power));
  return solve(new Matrix(powers), Matrix.columnVector(ys)).to1DArray();
}
