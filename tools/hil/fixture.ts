import { InputError } from '../../tree/base/errors.ts';
import type { Node } from '../../tree/model/index.ts';
import type { OpenOptions } from '../api/open-options.ts';
import type { BenchOptions } from './bench.ts';
import type { Checks } from '../../devices/regression/checks.ts';
import type { Stimulus } from '../../devices/regression/stimulus.ts';
import type { Requirement } from '../../devices/regression/test.ts';

/** The part of a tap or node:test test that the fixture uses. */
export interface Teardown {
  after(action: () => Promise<void>): unknown;
}

export interface Fixture {
  readonly root: Node;
  readonly stimulus: Stimulus;
  readonly check: Checks;
  /** Returns the reason that a requirement is unmet, or undefined. For a test's `skip` option. */
  readonly lacks: (...needs: Requirement[]) => string | undefined;
}

/** Acquires the bench that `scamp hil` specifies, or else `target`, and restores it when the test ends. */
export async function benchFixture(test: Teardown, target?: OpenOptions): Promise<Fixture> {
  const [{ Bench }, { Checks }, { acquireBench }, { BENCH_VARIABLE }, { checkRequirements }] = await Promise.all([
    import('./bench.ts'),
    import('../../devices/regression/checks.ts'),
    import('./guard.ts'),
    import('./tap-file.ts'),
    import('./user-tests.ts'),
  ]);
  const benchJson = process.env[BENCH_VARIABLE];
  if (!benchJson && !target) throw new InputError('Run this file with `scamp hil`, or pass a target to benchFixture.');
  const bench = await Bench.open(benchJson ? (JSON.parse(benchJson) as BenchOptions) : { target: target! });
  await acquireBench(bench, { resetsRunControl: true }).catch((error) =>
    bench.close().then(() => Promise.reject(error)),
  );
  const handleInterrupt = (): void => void closeFixture().finally(() => process.exit(130));
  const closeFixture = (): Promise<void> =>
    bench.close().finally(() => handlers.forEach(([name, handler]) => process.off(name, handler)));
  // `scamp hil` forwards SIGHUP as SIGINT, unless it runs under nohup.
  const handlers = Object.entries({
    SIGINT: handleInterrupt,
    SIGTERM: handleInterrupt,
    SIGHUP: benchJson ? () => {} : handleInterrupt,
  });
  for (const [name, handler] of handlers) process.on(name, handler);
  test.after(closeFixture);
  await bench.stimulus.open?.();
  const lacks = (...needs: Requirement[]): string | undefined =>
    checkRequirements(needs, 'lacks')
      .map((requirement) => bench.findMissingRequirement(requirement))
      .find(Boolean);
  return { root: bench.root, stimulus: bench.stimulus, check: new Checks(bench), lacks };
}
