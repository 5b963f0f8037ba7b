import { QUEUE_NAMES, type ScheduleNode, followEdge } from './schedule.ts';

export const QUEUE_DEPTH = 4;

export interface QueuedCommand {
  readonly type: 'noop' | 'flow' | 'flush' | 'wait';
  readonly validNs: number;
  quantity: number;
  /** The destination of a flow, or the override destination of a flush. */
  readonly destination?: ScheduleNode;
  readonly permanent?: boolean;
  /** Whether a flush clears each queue, indexed by priority. */
  readonly flushes?: readonly boolean[];
  readonly waitNs?: number;
}

/** The run-time state of a block. */
export class Block {
  readonly node: ScheduleNode;
  /** The command queues, indexed by priority. */
  readonly queues: QueuedCommand[][] = QUEUE_NAMES.map(() => []);
  successor: ScheduleNode | undefined;
  /** The successor that the last execution selected. */
  next: ScheduleNode | undefined;
  periodNs = 0;

  constructor(node: ScheduleNode) {
    this.node = node;
    this.successor = followEdge(node, 'defdst');
  }

  hasQueue(priority: number): boolean {
    return this.node.values[QUEUE_NAMES[priority]] === 1n;
  }

  /** Executes at most one command. */
  executeCommand(nowNs: number): void {
    const queue = this.findReadyQueue(nowNs);
    this.next = this.successor;
    this.periodNs = this.node.tperiod;
    if (!queue) return;
    const [command] = queue;
    if (--command.quantity <= 0) queue.shift();
    if (command.quantity < 0) {
      if (this.queues.some((pending) => pending.length > 0)) this.next = this.node;
      return;
    }
    this.periodNs = command.waitNs ?? this.periodNs;
    command.flushes?.forEach((flushes, priority) => flushes && (this.queues[priority].length = 0));
    if (command.type !== 'flow' && !command.destination) return;
    this.next = command.destination;
    if (command.permanent) this.successor = this.next;
  }

  /** Skips the self-loop iterations from `nowNs` to `untilNs`, exclusive. Returns the skipped iteration count. */
  skipIterations(nowNs: number, untilNs: number): number {
    const { node } = this;
    const command = this.findReadyQueue(nowNs)?.[0];
    const isSelfLoop = command ? command.type === 'flow' && command.destination === node : this.successor === node;
    if (!isSelfLoop || node.type !== 'block' || node.tperiod === 0) return 0;
    const endNs = Math.min(untilNs, ...this.queues.map(([head]) => (head?.validNs > nowNs ? head.validNs : Infinity)));
    const iterationCount = Math.max(
      0,
      Math.min(Math.floor((endNs - nowNs) / node.tperiod) - 1, (command?.quantity ?? Infinity) - 1),
    );
    if (command) command.quantity -= iterationCount;
    return iterationCount;
  }

  private findReadyQueue(nowNs: number): QueuedCommand[] | undefined {
    return this.queues.findLast((queue) => queue.length > 0 && queue[0].validNs <= nowNs);
  }
}
