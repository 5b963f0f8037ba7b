import type { Clock } from '../../../tree/base/clock.ts';
import { pollUntil, waitWithTimeout } from '../../../tree/base/deadline.ts';
import { ExpectationError } from '../../../tree/base/errors.ts';
import type { BoardHandle } from '../../../tree/model/index.ts';
import type { Stream } from '../../../tree/transport/link.ts';
import type { TransitionName } from '../../timing/transitions.ts';
import type { Detector } from '../detector.ts';
import type { TransitionEvent } from '../readout/events.ts';
import { Readout } from '../readout/readout.ts';
import type { Plan } from './plan.ts';

/** Idle time after which a stream is considered drained. */
const IDLE_MS = 20;

export interface SourceListener {
  /** May modify `transition` before any consumer receives it. */
  onTransition(transition: TransitionEvent, source: number): void;
  onEvents(source: number): void;
  onFailure(error: unknown): void;
}

/** The open stream and the readout of each receiver. */
export class Sources {
  readonly readouts: Readout[] = [];
  private readonly streams: Stream[] = [];
  private readonly lastArrived: (TransitionName | undefined)[] = [];
  private readonly clock: Clock;
  private onArrival = (): void => {};

  constructor(clock: Clock) {
    this.clock = clock;
  }

  /** Resolves when every consumer has processed its queue. Undefined if all queues are empty. */
  get backlog(): Promise<unknown> | undefined {
    const pending = this.readouts.flatMap(({ backlog }) => backlog ?? []);
    return pending.length > 0 ? Promise.all(pending) : undefined;
  }

  async open(
    plan: Plan,
    receivers: readonly Detector[],
    boards: readonly BoardHandle[],
    listener: SourceListener,
  ): Promise<void> {
    for (const [source, detector] of receivers.entries()) {
      const readout = new Readout(
        { payload: detector.createDecoder(), group: detector.layout.group, groups: plan.mask },
        {
          onEvents: () => listener.onEvents(source),
          onFailure: (error) => listener.onFailure(error),
          onTransition: (transition) => {
            listener.onTransition(transition, source);
            if (transition.name !== 'SlowUpdate') this.lastArrived[source] = transition.name;
            this.onArrival();
          },
        },
      );
      const stream = await boards[source].openStream(detector.stream.channel, detector.stream.lane);
      this.streams.push(stream);
      this.readouts.push(readout);
      stream.receive(readout.receive);
    }
  }

  async close(): Promise<void> {
    this.setMode('discard');
    this.readouts.length = 0;
    await Promise.all(this.streams.splice(0).map((stream) => stream.close()));
  }

  setMode(mode: Parameters<Readout['setMode']>[0]): void {
    for (const readout of this.readouts) readout.setMode(mode);
  }

  /** Clears the record of received transitions. Must be called before a transition is sent. */
  clearArrivals(): void {
    this.lastArrived.length = 0;
  }

  /** Waits for a transition. Returns the indexes of the sources at which it has not arrived by `timeoutMs`. */
  async waitForTransition(name: TransitionName, timeoutMs: number, signal?: AbortSignal): Promise<number[]> {
    const listMissingSources = (): number[] =>
      [...this.readouts.keys()].filter((source) => this.lastArrived[source] !== name);
    const arrived = new Promise<void>(
      (resolve) => (this.onArrival = () => void (listMissingSources().length === 0 && resolve())),
    );
    this.onArrival();
    await waitWithTimeout(this.clock, timeoutMs, arrived, signal, { description: `Waiting for ${name}` });
    return listMissingSources();
  }

  /** Waits until no frame has arrived for IDLE_MS. */
  async waitForDrain(timeoutMs: number, signal?: AbortSignal): Promise<void> {
    const getFrameCount = (): number => this.readouts.reduce((sum, { frames }) => sum + frames, 0);
    const isDrained = await pollUntil(this.clock, { timeoutMs }, async () => {
      const previousCount = getFrameCount();
      await this.clock.sleep(this.clock.scaleMargin(IDLE_MS), signal);
      return getFrameCount() === previousCount;
    });
    if (!isDrained) throw new ExpectationError(`Frames still arrive after ${timeoutMs} ms with triggers off.`);
  }
}
