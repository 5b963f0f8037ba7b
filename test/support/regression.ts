import { runRegression } from '../../tools/hil/regression.ts';

/** Runs the regression in this process, and returns its report. */
export async function runSuites(target, options = {}) {
  const report = { properties: {}, results: [] };
  const defaults = { files: [], repeat: 1, onStart() {}, onResult() {} };
  await runRegression({ ...defaults, signal: new AbortController().signal, target, ...options }, report);
  return report;
}

export const getNames = ({ results }, outcome) =>
  results.filter((result) => result.outcome === outcome).map(({ name }) => name);

/** Returns the message of each test with this outcome, by the test's name. */
export const getMessages = ({ results }, outcome) =>
  Object.fromEntries(
    results.filter((result) => result.outcome === outcome).map(({ name, message }) => [name, message]),
  );
