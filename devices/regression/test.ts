import type { Node } from '../../tree/model/index.ts';
import type { Checks } from './checks.ts';

export const REQUIREMENTS = ['timing', 'move', 'far', 'glitch', 'pins', 'events', 'xpm', 'destructive'] as const;
export type Requirement = (typeof REQUIREMENTS)[number];

export interface Test {
  readonly name: string;
  /** The board under test. If it is unresponsive, its first test fails and this test is skipped. */
  readonly board?: Node;
  readonly needs?: readonly Requirement[];
  /** Nodes that the test accesses. The test is skipped if any is in an absent block. */
  readonly nodes?: readonly Node[];
  /** Test duration in bench time. The test is skipped if the equivalent host time exceeds `bench.maxTestSeconds`. */
  readonly durationMs?: number;
  /** The skip reason, if it is known before the test runs. */
  readonly skip?: string | false;
  /** True if the test invalidates the encoder's home position, which makes it destructive. */
  readonly losesHome?: boolean;
  readonly run: (check: Checks) => Promise<unknown>;
}

/** Thrown by a test that detects at run time that it does not apply. */
export class Skipped extends Error {}

/** Prefixes `title` with the path of `node`, as in `Card.Lane[0]: title`. */
export const addTitlePrefix = (node: Node, title: string): string => `${node.path || node.name}: ${title}`;

/** Returns the devices under `node` that have a child named `child`. */
export const findDevicesWithChild = (node: Node, child: string): Node[] =>
  node.find(`**.${child}`, { everywhere: true }).map(({ parent }) => parent!);
