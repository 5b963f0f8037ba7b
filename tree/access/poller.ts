import { createFailureReporter, isolateCallback } from '../base/callbacks.ts';
import type { Cancel } from '../base/clock.ts';
import type { Node, NodeReading, Tree } from '../model/node.ts';

interface Watcher {
  readonly nodes: readonly Node[];
  readonly listener: (readings: NodeReading[]) => void;
}

/** Polls the watched nodes of one board at one period. Watchers share each read, and polls never overlap. */
export class Poller {
  private readonly tree: Tree;
  private readonly periodMs: number;
  private readonly watchers = new Set<Watcher>();
  /** New watchers, which get an initial poll without waiting for the next period. */
  private readonly pendingWatchers = new Set<Watcher>();
  private readonly reportFailure = createFailureReporter('A poll');
  private watchedNodes: readonly Node[] | undefined;
  private cancelTimer: Cancel | undefined;
  private isPolling = false;

  constructor(tree: Tree, periodMs: number) {
    this.tree = tree;
    this.periodMs = periodMs;
  }

  addWatcher(nodes: readonly Node[], listener: Watcher['listener']): Cancel {
    const watcher = { nodes, listener: isolateCallback('A watch listener', listener) };
    this.watchers.add(watcher);
    this.watchedNodes = undefined;
    if (this.pendingWatchers.size === 0) queueMicrotask(() => void this.runInitialPoll());
    this.pendingWatchers.add(watcher);
    return () => {
      this.watchers.delete(watcher);
      this.pendingWatchers.delete(watcher);
      this.watchedNodes = undefined;
      if (this.watchers.size === 0) this.stop();
    };
  }

  stop(): void {
    this.watchers.clear();
    this.pendingWatchers.clear();
    this.cancelTimer?.();
    this.cancelTimer = undefined;
  }

  private async runInitialPoll(): Promise<void> {
    const watchers = [...this.pendingWatchers];
    this.pendingWatchers.clear();
    await this.readAndNotifyWatchers(watchers, listUniqueNodes(watchers)).catch(this.reportFailure);
    if (!this.isPolling && !this.cancelTimer) this.schedulePoll(this.periodMs);
  }

  private schedulePoll(delayMs: number): void {
    if (this.watchers.size === 0) return;
    this.cancelTimer = this.tree.clock.host.after(delayMs, () => void this.poll(), { background: true });
  }

  private async poll(): Promise<void> {
    const startMs = this.tree.clock.host.nowMs();
    const watchers = [...this.watchers];
    this.cancelTimer = undefined;
    this.isPolling = true;
    try {
      await this.readAndNotifyWatchers(watchers, (this.watchedNodes ??= listUniqueNodes(watchers)));
    } catch (error) {
      this.reportFailure(error);
    } finally {
      this.isPolling = false;
      // Idle for at least a quarter of the period, so that a slow poll does not monopolize the link.
      this.schedulePoll(Math.max(this.periodMs / 4, startMs + this.periodMs - this.tree.clock.host.nowMs()));
    }
  }

  private async readAndNotifyWatchers(watchers: readonly Watcher[], nodes: readonly Node[]): Promise<void> {
    if (this.tree.clock.isSimulated) await this.tree.clock.synchronize();
    const readings = new Map((await this.tree.read(nodes)).map((reading) => [reading.node, reading]));
    for (const watcher of watchers) {
      if (this.watchers.has(watcher)) watcher.listener(watcher.nodes.map((node) => readings.get(node)!));
    }
  }
}

const listUniqueNodes = (watchers: readonly Watcher[]): Node[] => [...new Set(watchers.flatMap(({ nodes }) => nodes))];
