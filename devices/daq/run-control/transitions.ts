// The sequence of board accesses for each transition.
import { isDeepStrictEqual } from 'node:util';
import { waitWithTimeout } from '../../../tree/base/deadline.ts';
import { ExpectationError, RefusedError, UnavailableError, asScampError } from '../../../tree/base/errors.ts';
import { formatList } from '../../../tree/base/text.ts';
import type { Context, Node } from '../../../tree/model/index.ts';
import { MIN_ALIGNMENT_BUCKETS, TICK_NS, bucketsToNs } from '../../timing/buckets.ts';
import { MessageMode, Transition, type TransitionName } from '../../timing/transitions.ts';
import type { Detector } from '../detector.ts';
import type { Layout } from '../layout.ts';
import type { Plan } from './plan.ts';
import { selectCollisionPolicy } from './slow-updates.ts';
import { type SourceListener, Sources } from './sources.ts';
import type { Policy } from './states.ts';
import type { TriggerMaster } from './trigger-master.ts';

/**
 * Latency from message insertion to arrival at a receiver. A message sent within this time of a group reset would be
 * lost.
 */
const PIPELINE_MS = bucketsToNs(MIN_ALIGNMENT_BUCKETS + 12) / 1e6;
const PIPELINE_MARGIN_MS = 0.88;
/** Consumer timeout on a simulator. Consumers run in host time, to which the transition timeout does not apply. */
const SIMULATOR_CONSUMER_TIMEOUT_MS = 12_500;

export class Hardware {
  readonly sources: Sources;
  readonly master: TriggerMaster;
  receivers: Detector[] = [];
  plan!: Plan;
  timeoutMs = 0;
  /** The collision policy of the last Configure, and the reason if that policy is not merge. */
  policy: Policy | undefined;
  policyNote = '';
  private readonly context: Context;
  private readonly layout: Layout;
  readonly root: Node;
  /** True while a Disable is queued in the XPM until dead time ends. A queued Disable must not be sent again. */
  private isDisableQueued = false;
  /** The time at which the last transition was sent. */
  private lastActivityMs: number | undefined;

  constructor(context: Context, layout: Layout, master: TriggerMaster) {
    this.context = context;
    this.layout = layout;
    this.root = context.device.parent!;
    this.sources = new Sources(context.clock);
    this.master = master;
  }

  /** Checks that every board is reachable, writable and linked. Writes no register. */
  async runRollcall(plan: Plan): Promise<void> {
    const { layout, root } = this;
    this.plan = plan;
    for (const path of [...(layout.xpm ? [layout.xpm] : []), ...layout.receivers.map((receiver) => receiver.path)]) {
      const [{ findings, readOnly }] = await root.node(path).boards();
      const linkFault = findings.find(({ category, severity }) => category === 'link' && severity === 'error');
      if (linkFault) throw new UnavailableError(linkFault.message, { path });
      if (readOnly) throw new RefusedError('The board was opened read-only.', { path });
    }
    this.receivers = await Promise.all(
      layout.receivers.map((receiver) => receiver.definition.load(root.node(receiver.path), receiver)),
    );
    for (const receiver of this.receivers) await receiver.findPort(!layout.xpm);
  }

  async allocateGroups(listener: SourceListener): Promise<void> {
    const boards = this.receivers.map(({ board }) => this.context.boardOf(board)!);
    await this.sources.close();
    await this.sources.open(this.plan, this.receivers, boards, listener);
    await this.master.allocateGroups(this.plan);
  }

  async deallocateGroups(): Promise<void> {
    await this.master.deallocateGroups(this.plan);
    await this.sources.close();
  }

  async connect(): Promise<void> {
    const bindings = [];
    for (const [index, receiver] of this.receivers.entries()) {
      const { name, group } = receiver.layout;
      bindings.push({
        name,
        group,
        port: await receiver.findPort(!this.layout.xpm),
        id: await receiver.setLinkId(index),
      });
    }
    await this.master.connect(this.plan, bindings);
  }

  async configure(plan: Plan): Promise<void> {
    const { policy, note } = await selectCollisionPolicy(plan.collision, this.master, this.receivers);
    this.plan = plan;
    this.policy = policy;
    this.policyNote = note;
    await this.master.configure(plan, policy === 'merge');
    for (const [index, receiver] of this.receivers.entries()) await receiver.configure(this.plan.receivers[index]);
  }

  /** Reads whether the boards still have the settings of Alloc and Connect, which a restart clears. */
  async isConnected(): Promise<boolean> {
    const results = [this.master.isAllocated(this.plan), ...this.receivers.map((receiver) => receiver.hasLinkId())];
    return (await Promise.all(results)).every(Boolean);
  }

  /** True if `plan` equals the last configured plan, and the boards still have its settings. */
  async isConfigured(plan: Plan): Promise<boolean> {
    if (!isDeepStrictEqual(plan, this.plan) || !(await this.master.isConfigured(plan))) return false;
    const results = this.receivers.map((receiver, source) => receiver.isConfigured(plan.receivers[source]));
    return (await Promise.all([...results, this.isConnected()])).every(Boolean);
  }

  /**
   * Waits for the consumers' backlog. Uses a background timer, so that a free-running clock cannot time out real I/O.
   */
  async waitForConsumers(signal?: AbortSignal): Promise<void> {
    const { clock } = this.context;
    const { backlog } = this.sources;
    const timeoutMs = clock.isSimulated ? SIMULATOR_CONSUMER_TIMEOUT_MS : this.timeoutMs;
    if (backlog && !(await waitWithTimeout(clock.host, timeoutMs, backlog, signal, { background: true }))) {
      throw new ExpectationError(`An event consumer has not processed its backlog in ${timeoutMs} ms.`);
    }
  }

  async isDeadTimeEnabled(): Promise<boolean> {
    for (const receiver of this.receivers) {
      if (!(await this.master.isPauseEnabled(await receiver.findPort(!this.layout.xpm), receiver.layout.group)))
        return false;
    }
    return true;
  }

  async disconnect(): Promise<void> {
    for (const receiver of this.receivers) await receiver.disconnect();
  }

  /**
   * Clears every buffer from the XPM to the host. ClearReadout alone clears neither the oldest header of a stalled
   * reader nor the sample and DMA buffers, so the boards and the readout discard data during the operation.
   */
  async clearReadout(signal?: AbortSignal): Promise<void> {
    const { master, plan, sources, receivers } = this;
    const { clock } = this.context;
    await master.setTriggers(plan.mask, false);
    sources.setMode('discard');
    for (const receiver of receivers) await receiver.setDiscarding(true);
    try {
      await this.waitForLastTrigger(signal);
      await master.resetCounts(plan);
      await clock.sleep(this.pipelineMs, signal);
      await this.sendClearReadout(signal);
      await sources.waitForDrain(this.timeoutMs, signal);
    } finally {
      for (const receiver of receivers) await receiver.setDiscarding(false);
    }
    await sources.waitForDrain(this.timeoutMs, signal);
    this.isDisableQueued = false;
    sources.setMode('drain');
    for (const { buffer, layout } of receivers) {
      if (await buffer.node('XpmOverflow').get()) {
        throw new ExpectationError(
          `ClearReadout did not reach ${layout.name}: its overflow is still latched. ${await this.diagnoseSources([])}`,
        );
      }
    }
  }

  /** Sends a transition through the XPM, and waits for it in every stream. */
  async sendTransition(name: TransitionName, signal?: AbortSignal): Promise<void> {
    const isDisable = name === 'Disable';
    if (!(isDisable && this.isDisableQueued)) {
      this.sources.clearArrivals();
      await this.context.clock.synchronize();
      this.lastActivityMs = this.context.clock.nowMs();
      await this.master.sendMessage(this.plan, Transition[name] | (isDisable ? MessageMode.wait : MessageMode.forced));
    }
    this.isDisableQueued = isDisable;
    const missing = await this.sources.waitForTransition(name, this.timeoutMs, signal);
    if (missing.length === 0) return void (this.isDisableQueued = false);
    const names = formatList(
      missing.map((source) => this.receivers[source].layout.name),
      'and',
    );
    throw new ExpectationError(
      `${name} did not arrive from ${names} in ${this.timeoutMs} ms. ${await this.diagnoseSources(missing)}`,
    );
  }

  /**
   * Waits for dead time to end. Groups sample it at different times, so a Disable sent during it could have a different
   * pulse id in each group.
   */
  async waitForDeadTimeEnd(signal?: AbortSignal): Promise<void> {
    await this.waitForLastTrigger(signal);
    for (const { buffer } of this.receivers) {
      await buffer
        .node('XpmPause')
        .waitFor(false, { timeoutMs: this.timeoutMs / 4, periodMs: 1, signal })
        .catch((error) => {
          if (!(error instanceof ExpectationError)) throw error;
        });
    }
  }

  /** Returns the likely reason why `sources` send no data. An empty list means every source. */
  async diagnoseSources(sources: readonly number[]): Promise<string> {
    const candidates = sources.length > 0 ? sources.map((source) => this.receivers[source]) : this.receivers;
    const findings = (
      await Promise.all(
        candidates.map(({ board }) =>
          board.health().then((results) => results.map((finding) => ({ board, ...finding }))),
        ),
      )
    ).flat();
    const worst =
      findings.find(({ severity }) => severity === 'error') ??
      findings.find(
        ({ category, severity }) => severity !== 'ok' && (category === 'back-pressure' || category === 'discard'),
      );
    const boardMessage = worst ? `${worst.board.path || candidates[0].layout.name}: ${worst.message}` : '';
    if (worst?.severity === 'error') return boardMessage;
    const cause = await this.master.readDeadTimeCause(this.plan);
    const deadTime = cause && cause !== 'messages' ? `There is dead time from ${cause}. ` : '';
    return (
      `${deadTime}${boardMessage}`.trim() ||
      'No board reports a fault. Check that no other program has changed the board settings.'
    );
  }

  /** Waits for in-flight frames, since a frame that arrives after the link has closed would block a simulator. */
  async waitForSimulator(): Promise<void> {
    const { clock } = this.context;
    if (!clock.isSimulated || this.lastActivityMs === undefined) return;
    const remainingMs = Math.max(0, this.lastActivityMs + this.pipelineMs - clock.nowMs());
    await clock.sleep(remainingMs + clock.scaleMargin(PIPELINE_MARGIN_MS)).catch(asScampError);
  }

  private get pipelineMs(): number {
    return PIPELINE_MS + this.context.clock.scaleMargin(PIPELINE_MARGIN_MS);
  }

  /** Sends ClearReadout. It produces no frame, so its arrival is detected from each receiver's TransitionCount. */
  private async sendClearReadout(signal?: AbortSignal): Promise<void> {
    const counters = this.receivers.map(({ buffer }) => buffer.node<number>('TransitionCount'));
    const previousCounts = await Promise.all(counters.map((counter) => counter.get()));
    await this.master.sendMessage(this.plan, Transition.ClearReadout);
    for (const [source, counter] of counters.entries()) {
      try {
        const hasCountChanged = (count: number): boolean => count !== previousCounts[source];
        await counter.waitFor(hasCountChanged, { timeoutMs: this.timeoutMs, periodMs: 1, signal });
      } catch (error) {
        if (!(error instanceof ExpectationError)) throw error;
        const { name } = this.receivers[source].layout;
        throw new ExpectationError(
          `ClearReadout did not arrive at ${name} in ${this.timeoutMs} ms. ${await this.diagnoseSources([source])}`,
        );
      }
    }
  }

  private waitForLastTrigger(signal?: AbortSignal): Promise<void> {
    const maxDelayNs = TICK_NS * Math.max(...this.plan.receivers.map(({ delayTicks }) => delayTicks));
    return this.context.clock.sleep(this.pipelineMs + maxDelayNs / 1e6, signal);
  }
}
