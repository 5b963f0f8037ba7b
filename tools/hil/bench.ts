import type { SuiteDefinition } from '../../devices/regression/suite.ts';
import { DeviceNode } from '../../tree/access/device-node.ts';
import type { TraceEntry } from '../../tree/access/index.ts';
import { InputError } from '../../tree/base/errors.ts';
import type { Rig } from '../../tree/config/rig.ts';
import type { BoardReport, Node } from '../../tree/model/index.ts';
import type { OpenOptions } from '../api/open-options.ts';
import { open } from '../api/open.ts';
import { getRegistry } from '../api/registry.ts';
import { loadRig } from '../api/targets.ts';
import { openTraceFile } from '../api/trace-file.ts';
import { AbsentBlocks } from '../../devices/regression/absent-blocks.ts';
import { Scale, UNSCALED, measureSpeed } from '../../devices/regression/scale.ts';
import { type Stimulus, loadStimulus } from '../../devices/regression/stimulus.ts';
import type { Requirement } from '../../devices/regression/test.ts';
import { collectSuites } from './plugin-suites.ts';

const MAX_RECENT_OPERATIONS = 8;

export interface BenchOptions {
  readonly target: OpenOptions;
  /** Also run tests that lose the home position or reset a link. Emulated and simulated boards imply it. */
  readonly destructive?: boolean;
  /** True if the boards were just programmed, so that writable fields are also expected to hold their reset values. */
  readonly fresh?: boolean;
  /** A trace file to replay instead of accessing the boards. */
  readonly replay?: string;
  readonly signal?: AbortSignal;
}

export interface BenchBoard extends BoardReport {
  readonly node: Node;
  readonly isUnresponsive: boolean;
  readonly suites: ReadonlyMap<string, SuiteDefinition>;
}

async function createBenchBoard(root: Node, report: BoardReport): Promise<BenchBoard> {
  const node = root.node(report.path);
  const registry = getRegistry(root);
  // A server sends only the type of its board, not the definition.
  const definition =
    node instanceof DeviceNode ? node.board?.definition : await registry.boards.findEntry(report.type)?.load();
  return {
    ...report,
    node,
    isUnresponsive: report.findings.some(({ category, severity }) => category === 'link' && severity === 'error'),
    suites: collectSuites(registry, node, report.type, definition?.suites),
  };
}

/** Records bus operations, for failure reports and for `--trace`. */
class BusLog {
  recent: TraceEntry[] = [];
  /** A trace contains no events, so tests that require events are not traced. */
  isMuted = false;
  file: ReturnType<typeof openTraceFile> | undefined;

  readonly recordEntry = (entry: TraceEntry): void => {
    if (this.recent.push(entry) > MAX_RECENT_OPERATIONS) this.recent.shift();
    if (!this.isMuted) this.file?.trace(entry);
  };
}

function createReplayTarget(target: OpenOptions, rig: Rig, file: string): OpenOptions {
  const getDefaultExclusive = (link = target.sim ? 'sim:' : ''): true | undefined =>
    link.startsWith('sim:') || undefined;
  const rest = { ...target, sim: undefined, faults: undefined };
  if (target.board)
    return {
      ...rest,
      link: `replay:${file}`,
      exclusive: target.exclusive ?? getDefaultExclusive(target.link as string),
    };
  const boards = Object.entries(rig.boards).map(([name, board]) => [
    name,
    { exclusive: getDefaultExclusive(board.link), ...board, links: undefined, link: `replay:${file}?board=${name}` },
  ]);
  return { ...rest, rig: { ...rig, boards: Object.fromEntries(boards), absoluteEncoder: undefined } };
}

/** An open rig under test, and the test requirements that it satisfies. */
export class Bench {
  readonly log = new BusLog();
  readonly options: BenchOptions;
  rig: Rig = { boards: {} };
  root!: Node;
  boards: BenchBoard[] = [];
  stimulus: Stimulus = {};
  absent!: AbsentBlocks;
  scale!: Scale;
  /** Cleanup callback that `acquireBench` sets and `release` calls. */
  onRelease: (() => Promise<void>) | undefined;
  private closing: Promise<void> | undefined;

  private constructor(options: BenchOptions) {
    this.options = options;
  }

  static async open(options: BenchOptions): Promise<Bench> {
    const bench = new Bench(options);
    const { target, replay } = options;
    if (!target.board) bench.rig = await loadRig(target);
    const trace = target.server ? undefined : bench.log.recordEntry;
    if (replay && target.trace) throw new InputError('--trace cannot be combined with --replay.');
    if (typeof target.trace === 'string') bench.log.file = openTraceFile(target.trace, target.overwrite);
    try {
      const root = await open({ ...(replay ? createReplayTarget(target, bench.rig, replay) : target), trace });
      bench.root = root;
      bench.absent = new AbsentBlocks(root, bench.rig.bench?.absent);
      bench.stimulus = await loadStimulus(root, bench.rig.bench?.stimulus, replay !== undefined);
      const reports = (await root.boards()).filter(({ type }) => type !== 'sim');
      bench.boards = await Promise.all(reports.map((report) => createBenchBoard(root, report)));
      bench.scale = new Scale(await bench.getSpeed(), bench.rig.bench?.maxTestSeconds);
      return bench;
    } catch (error) {
      await bench.close().catch(() => {});
      throw error;
    }
  }

  get seed(): number {
    return this.options.target.seed ?? 1;
  }

  get isEmulated(): boolean {
    return this.boards.every(({ emulated }) => emulated);
  }

  get isSimulated(): boolean {
    return this.root.tree.clock.isSimulated;
  }

  /** Transition timeout override, or undefined on a simulator or if the user has configured a timeout. */
  get transitionTimeoutMs(): number | undefined {
    const configured = this.options.target.transitionTimeout ?? this.rig.runControl?.transitionTimeout;
    return this.isSimulated || configured !== undefined ? undefined : UNSCALED.transitionTimeoutMs;
  }

  private async getSpeed(): Promise<number> {
    const declaredSpeed = this.rig.bench?.speed;
    if (declaredSpeed === undefined) {
      // A simulator that does not respond cannot report its time. The first test reports the failure.
      return this.boards.some(({ isUnresponsive }) => isUnresponsive)
        ? 1
        : measureSpeed(this.root.tree.clock, this.options.signal);
    }
    if (declaredSpeed === 1 || this.isSimulated || this.isEmulated || this.options.replay) return declaredSpeed;
    throw new InputError(
      `bench.speed is ${declaredSpeed}, but the boards run in real time. Remove it, or add simulator=true to the link.`,
    );
  }

  /** The XPM's application, if its readout groups are accessible. */
  get xpm(): Node | undefined {
    const app = this.boards
      .flatMap(({ node }) => node.children)
      .find(({ info }) => info.role === 'xpm')
      ?.child('XpmApp');
    return !app || app.node('Group[0]').info.unavailable || this.absent.getSkipReason([app]) ? undefined : app;
  }

  /** Returns the reason that the bench does not meet `requirement`, or undefined. */
  findMissingRequirement(requirement: Requirement): string | undefined {
    const { stimulus, options } = this;
    const hasTiming = (this.rig.bench?.timing ?? 'none') !== 'none';
    const hasHardware = this.boards.some(({ emulated, simulated }) => !emulated && !simulated);
    const reasons: Record<Requirement, string | false> = {
      timing: !hasTiming && 'the bench has no timing (bench.timing)',
      move: !stimulus.step && 'no stimulus moves the encoder (bench.stimulus)',
      far: !(stimulus.longestStep! >= 2 ** 31 - 1) && 'the stimulus cannot step to the end of the range',
      glitch: !stimulus.glitch && 'the stimulus cannot change A and B together',
      pins: !stimulus.hold && 'the stimulus cannot drive E, P and Q',
      xpm: !this.xpm && 'the bench has no exclusive XPM',
      destructive: !options.destructive && hasHardware && 'it is destructive (--destructive)',
      events:
        (options.replay !== undefined && 'a trace contains no events') ||
        (options.target.server !== undefined && 'events are not available through a server') ||
        this.absent.getSkipReason(this.boards.map(({ node }) => node)) ||
        (!this.root.child('RunControl') && 'no board participates in a run') ||
        (!hasTiming && 'the bench has no timing (bench.timing)') ||
        (this.rig.bench?.timing === 'fibre' && !this.xpm && 'the bench has no exclusive XPM'),
    };
    return reasons[requirement] || undefined;
  }

  /** Reverts `acquireBench`, at most once. The links stay open. */
  async release(): Promise<void> {
    const { onRelease } = this;
    this.onRelease = undefined;
    await onRelease?.();
  }

  /** Releases the bench, and closes the links and the trace file. Each step runs even if a previous one fails. */
  close(): Promise<void> {
    this.closing ??= this.release()
      // `root` is unset if `open` failed.
      .finally(() => this.root?.close())
      .finally(() => this.log.file?.close());
    return this.closing;
  }
}
