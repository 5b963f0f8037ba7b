import type { Node } from '../../tree/model/index.ts';
import type { AbsentBlocks } from './absent-blocks.ts';
import type { Scale } from './scale.ts';
import type { Stimulus } from './stimulus.ts';
import type { Test } from './test.ts';

/** The part of the bench that a board's suite can use. */
export interface SuiteContext {
  readonly root: Node;
  readonly stimulus: Stimulus;
  readonly scale: Scale;
  readonly absent: AbsentBlocks;
  readonly seed: number;
  /** The XPM's application, if its readout groups are accessible. */
  readonly xpm: Node | undefined;
}

/** Returns the tests of one board. It must not access the board, since the bench is not locked yet. */
export type SuiteFactory = (board: Node, context: SuiteContext) => Test[];

export interface SuiteDefinition {
  /** If true, the suite runs after the `runs` suite instead of before it, so that `runs` reports readout faults first. */
  readonly usesRuns?: boolean;
  /** Loads the suite's factory. Called only when the suite is selected. */
  readonly load: () => Promise<SuiteFactory>;
}

declare module '../../tree/model/definition.ts' {
  interface BoardDefinition {
    /** Board-specific regression suites, keyed by the name that `scamp hil --suite` accepts. */
    readonly suites?: Readonly<Record<string, SuiteDefinition>>;
  }
}
