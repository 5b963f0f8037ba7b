import { InputError, RefusedError } from '../../tree/base/errors.ts';
import { quoteString, suggestName } from '../../tree/base/text.ts';
import { Block, QUEUE_DEPTH, type QueuedCommand } from './block.ts';
import { MEMORY_EDGES, isEvent } from './node-types.ts';
import {
  EPOCH_NS,
  QUEUE_NAMES,
  type Schedule,
  type ScheduleNode,
  THREAD_COUNTS,
  followEdge,
  isBlock,
  listPatterns,
  listStartedThreads,
} from './schedule.ts';

export const PREPARATION_NS = 1e6;
export const GRID_NS = 10_000;
/** Upper bound of the nodes that a finite schedule executes at one instant: a full queue of maximum-quantity flows, plus a margin. */
const MAX_STEPS_PER_INSTANT = 5e6;
const MAX_PENDING_TIMERS = 200_000;

export interface Message {
  readonly deadlineNs: number;
  readonly thread: number;
  readonly node: ScheduleNode;
  /** True if the message was generated after its deadline. */
  readonly late: boolean;
}

export class Thread {
  readonly cpu: number;
  readonly index: number;
  origin: ScheduleNode | undefined = undefined;
  /** The current node. Undefined while the thread is idle. */
  cursor: ScheduleNode | undefined = undefined;
  /** The start time of a pending start request. */
  startNs: number | undefined = undefined;
  timeSumNs = 0;
  deadlineNs = 0;
  messageCount = 0;

  constructor(cpu: number, index: number) {
    this.cpu = cpu;
    this.index = index;
  }
}

/** Runs a schedule. Processing takes no time, and time 0 is EPOCH_NS. */
export class DataMaster {
  nowNs = -PREPARATION_NS;
  /** Listeners that are called with each message at its deadline. */
  readonly listeners = new Set<(message: Message) => void>();
  /** Faults that would have occurred on the hardware. */
  readonly faults = new Set<string>();
  /** Enables skipping of wait-loop iterations. Tests set it to false to obtain the reference behavior. */
  skipsIterations = true;
  readonly schedule: Schedule;
  private readonly threads: Thread[] = [];
  private readonly blocks = new Map<ScheduleNode, Block>();
  /** Timers, sorted by due time. The entries before `firstTimerIndex` have fired. */
  private timers: { readonly dueNs: number; readonly action: () => void }[] = [];
  private firstTimerIndex = 0;
  private stepsInInstant = 0;

  constructor(schedule: Schedule) {
    this.schedule = schedule;
    for (const node of schedule.nodes.values()) {
      const edge = MEMORY_EDGES.find((type) => node.edges[type]);
      if (edge)
        throw new InputError(
          `${quoteString(node.name)} has a ${edge} edge. Memory edges can be checked, but not simulated.`,
        );
      if (isBlock(node)) this.blocks.set(node, new Block(node));
    }
  }

  getThread(cpu: number, index: number): Thread {
    const count = THREAD_COUNTS[this.schedule.dialect];
    if (index >= count) throw new InputError(`The thread index must be 0 to ${count - 1}; received ${index}.`);
    const existing = this.threads.find((thread) => thread.cpu === cpu && thread.index === index);
    return existing ?? this.threads[this.threads.push(new Thread(cpu, index)) - 1];
  }

  getBlock(node: ScheduleNode | undefined): Block | undefined {
    return node && this.blocks.get(node);
  }

  scheduleAction(dueNs: number, action: () => void): void {
    let index = this.timers.length;
    while (index > this.firstTimerIndex && this.timers[index - 1].dueNs > dueNs) index--;
    this.timers.splice(index, 0, { dueNs, action });
  }

  startPattern(pattern: string, startNs: number, index = 0): void {
    const entry = this.findPatternNode(pattern, 'patentry');
    Object.assign(this.getThread(entry.cpu, index), { origin: entry, startNs });
  }

  /** Stops `pattern` when it next reaches its exit node. */
  stopPattern(pattern: string): void {
    this.sendCommand(this.findPatternNode(pattern, 'patexit'), 0, { type: 'flow', validNs: -Infinity, quantity: 1 });
  }

  abortPattern(pattern: string): void {
    for (const thread of this.threads) if (thread.cursor?.pattern === pattern) thread.cursor = undefined;
  }

  /** Enqueues a host command. Throws if the queue of `priority` is missing or full. */
  sendCommand(target: ScheduleNode, priority: number, command: QueuedCommand): void {
    const block = this.getBlock(target);
    if (!block?.hasQueue(priority))
      throw new InputError(`${quoteString(target.name)} is not a block with a ${QUEUE_NAMES[priority]}.`);
    if (block.queues[priority].length === QUEUE_DEPTH)
      throw new RefusedError(`The ${QUEUE_NAMES[priority]} of ${quoteString(target.name)} is full.`);
    block.queues[priority].push(command);
  }

  /** Simulates up to `untilNs`, exclusive. Returns false if `maxSteps` was reached first. */
  advanceTo(untilNs: number, maxSteps = Infinity): boolean {
    for (let steps = 0; steps < maxSteps; steps++) {
      this.processStartRequests();
      const thread = this.findEarliestThread();
      const timerNs = this.timers[this.firstTimerIndex]?.dueNs ?? Infinity;
      const threadNs = thread ? thread.deadlineNs - PREPARATION_NS : Infinity;
      const nextNs = Math.min(timerNs, threadNs);
      if (nextNs > this.nowNs) {
        this.nowNs = Math.max(this.nowNs, Math.min(nextNs, untilNs));
        this.stepsInInstant = 0;
      }
      if (nextNs >= untilNs) return true;
      if (timerNs <= threadNs) this.fireTimer();
      else this.stepThread(thread!, Math.min(timerNs, untilNs));
    }
    return false;
  }

  private findPatternNode(pattern: string, flag: 'patentry' | 'patexit'): ScheduleNode {
    const matches = [...this.schedule.nodes.values()].filter((node) => node.pattern === pattern && node.values[flag]);
    if (matches.length === 1) return matches[0];
    throw new InputError(
      `The pattern ${quoteString(pattern)} has ${matches.length} nodes with ${flag}. ${suggestName(
        pattern,
        listPatterns(this.schedule).filter((name) => name !== pattern),
      )}`,
    );
  }

  private findEarliestThread(excluded?: Thread): Thread | undefined {
    let earliest: Thread | undefined;
    for (const thread of this.threads)
      if (thread.cursor && thread !== excluded && !(earliest && earliest.deadlineNs <= thread.deadlineNs))
        earliest = thread;
    return earliest;
  }

  private fireTimer(): void {
    const { action } = this.timers[this.firstTimerIndex++];
    if (2 * this.firstTimerIndex > this.timers.length) {
      this.timers = this.timers.slice(this.firstTimerIndex);
      this.firstTimerIndex = 0;
    }
    action();
  }

  /** A CPU polls its start requests only while none of its threads is due. */
  private processStartRequests(): void {
    const starting = this.threads.filter(({ startNs, cpu }) => startNs !== undefined && !this.isCpuBusy(cpu));
    for (const thread of starting) {
      if (!thread.origin) this.faults.add(`Thread ${thread.index} of CPU ${thread.cpu} was started with no origin.`);
      thread.timeSumNs = thread.startNs!;
      thread.deadlineNs = thread.timeSumNs;
      thread.startNs = undefined;
      this.setCursor(thread, thread.origin);
    }
  }

  private isCpuBusy(cpu: number): boolean {
    return this.threads.some(
      (thread) => thread.cpu === cpu && thread.cursor && thread.deadlineNs <= this.nowNs + PREPARATION_NS,
    );
  }

  /** A block inherits the deadline of its predecessor. */
  private setCursor(thread: Thread, node: ScheduleNode | undefined): void {
    thread.cursor = node;
    if (node && isEvent(node.type)) thread.deadlineNs = thread.timeSumNs + node.toffs;
  }

  private stepThread(thread: Thread, idleUntilNs: number): void {
    const node = thread.cursor!;
    if (
      ++this.stepsInInstant > MAX_STEPS_PER_INSTANT ||
      this.timers.length - this.firstTimerIndex > MAX_PENDING_TIMERS
    ) {
      this.faults.add(
        `Thread ${thread.index} of CPU ${thread.cpu} was stopped at ${quoteString(node.name)}: its loop takes no time.`,
      );
      thread.cursor = undefined;
      thread.startNs = undefined;
      this.stepsInInstant = 0;
      return;
    }
    const block = this.blocks.get(node);
    if (!block) {
      this.executeEvent(node, thread);
      return this.setCursor(thread, followEdge(node, 'defdst'));
    }
    block.executeCommand(this.nowNs);
    thread.timeSumNs += block.periodNs;
    if (node.type === 'blockalign') thread.timeSumNs = Math.ceil(thread.timeSumNs / GRID_NS) * GRID_NS;
    if (block.next === node && this.skipsIterations && thread.timeSumNs - PREPARATION_NS > this.nowNs) {
      const nextThreadNs = (this.findEarliestThread(thread)?.deadlineNs ?? Infinity) - PREPARATION_NS;
      const isStarting = this.threads.some(({ startNs }) => startNs !== undefined);
      if (!isStarting)
        thread.timeSumNs +=
          node.tperiod * block.skipIterations(thread.timeSumNs - PREPARATION_NS, Math.min(idleUntilNs, nextThreadNs));
    }
    thread.deadlineNs = thread.timeSumNs;
    this.setCursor(thread, block.next);
  }

  private executeEvent(node: ScheduleNode, thread: Thread): void {
    const { type, values, cpu } = node;
    const target = this.getBlock(followEdge(node, 'target'));
    if (type === 'tmsg') {
      const message = {
        deadlineNs: thread.deadlineNs,
        thread: thread.index,
        node,
        late: thread.deadlineNs < this.nowNs,
      };
      thread.messageCount++;
      this.scheduleAction(Math.max(message.deadlineNs, this.nowNs), () =>
        this.listeners.forEach((listener) => listener(message)),
      );
    } else if (type === 'origin') this.getThread(cpu, Number(values.thread)).origin = followEdge(node, 'origindst');
    else if (type === 'startthread') {
      for (const index of listStartedThreads(node, this.schedule.dialect))
        this.getThread(cpu, index).startNs = thread.timeSumNs + Number(values.startoffs);
    } else if (target && type === 'switch') target.successor = followEdge(node, 'switchdst');
    else if (target) this.enqueueCommand(node, target, thread);
  }

  private enqueueCommand(node: ScheduleNode, target: Block, { timeSumNs }: Thread): void {
    const { values } = node;
    const queue = target.queues[Number(values.prio)];
    if (queue.length === QUEUE_DEPTH) {
      this.faults.add(
        `${quoteString(node.name)} wrote to a full queue of ${quoteString(target.node.name)}. The hardware does not check, and would overwrite a command.`,
      );
      return;
    }
    queue.push({
      type: node.type as QueuedCommand['type'],
      validNs: values.vabs ? Number(values.tvalid - EPOCH_NS) : timeSumNs + Number(values.tvalid),
      quantity: Number(values.qty ?? 1),
      destination: followEdge(node, 'flowdst') ?? followEdge(node, 'flushovr'),
      permanent: values.permanent === 1n,
      flushes: node.type === 'flush' ? QUEUE_NAMES.map((name) => values[name] === 1n) : undefined,
      waitNs: node.type === 'wait' ? Number(values.twait) : undefined,
    });
  }
}
