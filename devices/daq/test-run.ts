import type { Consumer } from './readout/events.ts';
import { OUTPUT_DIRECTORY_PATH } from './request.ts';
import { readEvents } from './scripts.ts';
import { readSettings } from './settings.ts';
import type { Cancel } from '../../tree/base/clock.ts';
import type { Node } from '../../tree/model/index.ts';
import type { Checks } from '../regression/checks.ts';

export interface RunSettings {
  readonly rate: string;
  readonly slowUpdateHz?: number;
  readonly collision?: string;
}

/** Returns the names of the boards that participate in a run. */
export const listSources = (root: Node): string[] =>
  (root.child('RunControl')?.children ?? []).filter(({ info }) => info.role === 'run-source').map(({ name }) => name);

/** A run that a regression test controls. */
export class TestRun {
  readonly control: Node;
  private readonly check: Checks;
  private readonly cleanups: Cancel[] = [];

  private constructor(check: Checks) {
    this.check = check;
    this.control = check.root.node('RunControl');
  }

  /** Configures the rig, runs `operation`, and then resets run control and restores its settings. */
  static async withConfiguredRun(
    check: Checks,
    settings: RunSettings,
    operation: (run: TestRun) => Promise<void>,
  ): Promise<void> {
    const run = new TestRun(check);
    const { rate, slowUpdateHz = 0, collision = 'auto' } = settings;
    const previousSettings = await readSettings(check.root);
    try {
      // Test runs must not be recorded in the experiment's output directory.
      await check.root.node(OUTPUT_DIRECTORY_PATH).set('');
      await run.control.find('Group[*].Rate')[0].set(rate);
      await run.control.setAll({ SlowUpdate: slowUpdateHz, Collision: collision });
      if (check.transitionTimeoutMs) await run.control.node('TimeoutMs').set(check.transitionTimeoutMs);
      await run.execCommand('Configure');
      await operation(run);
    } finally {
      for (const cancel of run.cleanups) cancel();
      await run.control
        .node('GoTo')
        .exec('reset')
        .catch(() => run.control.node('Transition').exec('reset'))
        .finally(() => check.root.setAll(previousSettings));
    }
  }

  execCommand(command: string, argument?: unknown): Promise<unknown> {
    return this.control.node(command).exec(argument, { signal: this.check.signal });
  }

  readCount(path: string): Promise<number> {
    return this.control.node<number>(path).get();
  }

  async addConsumer(source: string, consumer: Consumer): Promise<void> {
    this.cleanups.push(await readEvents(this.check.root, source, consumer));
  }

  /** Stops consuming the events of `source` until the returned function is called. */
  async stallReader(source: string): Promise<Cancel> {
    const { promise: released, resolve: release } = Promise.withResolvers<void>();
    this.cleanups.push(release);
    await this.addConsumer(source, { events: () => released });
    return release;
  }
}
