import type { Cancel, Clock } from '../../../tree/base/clock.ts';
import { RefusedError } from '../../../tree/base/errors.ts';
import { formatList } from '../../../tree/base/text.ts';
import type { Node } from '../../../tree/model/index.ts';
import { MessageMode, Transition } from '../../timing/transitions.ts';
import type { Detector } from '../detector.ts';
import type { TransitionEvent } from '../readout/events.ts';
import type { Policy } from './states.ts';
import type { TriggerMaster } from './trigger-master.ts';

export const getSlowUpdateHeader = (policy: Policy): number =>
  Transition.SlowUpdate | (policy === 'yield' ? MessageMode.lowPriority : MessageMode.drop);

/** Selects merge only if every board supports it: a receiver with stock firmware silently drops a merged SlowUpdate. */
export async function selectCollisionPolicy(
  requested: Policy | 'auto',
  master: TriggerMaster,
  receivers: readonly Detector[],
): Promise<{ policy: Policy; note: string }> {
  if (requested === 'yield' && !master.canYield)
    throw new RefusedError(`${master.name} has no low-priority messages, so it does not support the policy yield.`);
  if (requested === 'preempt' || requested === 'yield') return { policy: requested, note: '' };
  const stockBoards = (await master.canMerge()) ? [] : [master.name];
  for (const receiver of receivers) if (!(await receiver.canMerge())) stockBoards.push(receiver.layout.name);
  if (stockBoards.length === 0) return { policy: 'merge', note: '' };
  const reason = `${formatList(stockBoards, 'and')} ${stockBoards.length > 1 ? 'have' : 'has'} stock firmware, without SlowUpdateAndL1`;
  if (requested === 'merge') throw new RefusedError(`SlowUpdates cannot merge: ${reason}. Choose preempt or yield.`);
  return {
    policy: 'preempt',
    note: `${reason}, so the policy is preempt: a SlowUpdate replaces the L1Accept in its bucket.`,
  };
}

/** Sends SlowUpdates, and reads the values of `nodes` before each. */
export class SlowUpdateTimer {
  /** Latest values, indexed by path. A value that could not be read is undefined, and is recorded as stale. */
  values: TransitionEvent['values'] = {};
  nodes: readonly Node[] = [];
  private readonly clock: Clock;
  private readonly sendMessage: () => Promise<void>;
  private cancel: Cancel | undefined;
  private sending: Promise<void> | undefined;

  constructor(clock: Clock, sendMessage: () => Promise<void>) {
    this.clock = clock;
    this.sendMessage = sendMessage;
  }

  async sendSlowUpdate(): Promise<void> {
    const readings = (await this.nodes[0]?.tree.read(this.nodes)) ?? [];
    const entries = readings.map(({ node, value, error }) => [
      node.path,
      error ? undefined : typeof value === 'boolean' ? Number(value) : value,
    ]);
    this.values = Object.fromEntries(entries);
    await this.sendMessage();
  }

  start(rateHz: number, onFailure: (error: unknown) => void): void {
    const onTimer = (): void => {
      this.sending ??= this.sendSlowUpdate()
        .catch(onFailure)
        .finally(() => (this.sending = undefined));
      scheduleNextUpdate();
    };
    const scheduleNextUpdate = (): void =>
      void (this.cancel = this.clock.after(1000 / rateHz, onTimer, { background: true }));
    if (rateHz > 0) scheduleNextUpdate();
  }

  /** Stops the timer. No SlowUpdate is sent after the promise resolves, so none can follow Disable. */
  async stop(): Promise<void> {
    this.cancel?.();
    await this.sending;
  }
}
