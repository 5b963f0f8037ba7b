import { Checks } from '../../../../devices/regression/checks.ts';
import { Bench } from '../../../../tools/hil/bench.ts';

/** Opens an emulated bench, which is closed when the test ends. */
export async function openBench(t, target = {}) {
  const bench = await Bench.open({ target: { sim: true, ...target } });
  t.after(() => bench.close());
  return bench;
}

export const findTest = (tests, title) => tests.find(({ name }) => name.includes(title));

/** Runs the first of `tests` whose name contains `title`, and returns its measurements. */
export async function runTest(bench, tests, title) {
  const check = new Checks(bench);
  await findTest(tests, title).run(check);
  return check.measurements;
}
