import type { MaybePromise } from '../../../tree/base/maybe-promise.ts';
import type { FrameBatch } from '../../../tree/transport/link.ts';
import { Events, type ReadoutConsumer, type ReadoutItem, RepeatedTransition, type TransitionEvent } from './events.ts';
import { FrameDecoder, type SourceOptions } from './frame-decoder.ts';

/** Maximum number of events queued for a stalled consumer while triggers are disabled: 9 s of beam, about 500 MB. */
const MAX_QUEUED_EVENTS = 8_000_000;

/** Receives each item on arrival, before the consumer. The methods must not block. */
export interface Observer {
  onEvents(batch: Events): void;
  onTransition(transition: TransitionEvent): void;
  onFailure(error: unknown): void;
}

/** Decodes one source's frames and passes them to a consumer. While the consumer is busy, the stream gets no credit. */
export class Readout {
  readonly decoder: FrameDecoder;
  consumer: ReadoutConsumer | undefined;
  /** Receives the raw frames, before they are decoded. */
  frameTap: ((batch: FrameBatch) => Promise<void>) | undefined;
  frames = 0;
  private readonly observer: Observer;
  private mode: 'discard' | 'backpressure' | 'drain' = 'discard';
  private queue: ReadoutItem[] = [];
  private queuedEvents = 0;
  private processing: Promise<void> | undefined;
  private grantCredit: (() => void) | undefined;

  constructor(options: SourceOptions, observer: Observer) {
    this.observer = observer;
    this.decoder = new FrameDecoder(options, (item) => {
      if (item instanceof Events) observer.onEvents(item);
      else if (!(item instanceof RepeatedTransition)) observer.onTransition(item);
      this.queuedEvents += item instanceof Events ? item.count : 0;
      this.queue.push(item);
    });
  }

  /** Resolves when the consumer has processed the queue. Undefined if the queue is empty. */
  get backlog(): Promise<void> | undefined {
    return this.processing;
  }

  /**
   * - `backpressure`: a busy consumer blocks the stream.
   * - `drain`: triggers are off, so the remaining frames are queued. A busy consumer cannot delay a transition.
   * - `discard`: drops incoming frames and clears the queue.
   */
  setMode(mode: 'discard' | 'backpressure' | 'drain'): void {
    this.mode = mode;
    if (mode === 'discard') {
      this.queue = [];
      this.queuedEvents = 0;
      this.decoder.restart();
    }
    if (mode !== 'backpressure') this.grantCredit?.();
  }

  readonly receive = (batch: FrameBatch): MaybePromise<void> => {
    this.frames += batch.count;
    if (this.mode === 'discard') return undefined;
    const tapped = this.frameTap?.(batch).catch((error) => this.observer.onFailure(error));
    this.decoder.decode(batch);
    this.processing ??= this.processQueue();
    const mayQueue = this.mode === 'drain' && this.queuedEvents < MAX_QUEUED_EVENTS;
    const pending = tapped ? Promise.all([tapped, this.processing]) : this.processing;
    if (!pending || mayQueue) return undefined;
    return new Promise((resolve) => {
      this.grantCredit = resolve;
      void pending.then(() => resolve());
    });
  };

  /** Dispatches the queued items, synchronously until the consumer returns a promise. */
  private processQueue(): Promise<void> | undefined {
    for (let item; (item = this.queue.shift());) {
      const dispatched = this.dispatchItem(item);
      if (dispatched) return dispatched.then(() => (this.processing = this.processQueue()));
    }
    return undefined;
  }

  private dispatchItem(item: ReadoutItem): Promise<void> | undefined {
    if (item instanceof RepeatedTransition) return void this.consumer?.countRepeat?.(item);
    const recycleItem = (): void => (item instanceof Events ? this.decoder.recycleBatch(item) : undefined);
    this.queuedEvents -= item instanceof Events ? item.count : 0;
    try {
      const result = item instanceof Events ? this.consumer?.events(item) : this.consumer?.transition?.(item);
      if (result instanceof Promise) return result.then(recycleItem, (error) => this.observer.onFailure(error));
      recycleItem();
    } catch (error) {
      this.observer.onFailure(error);
    }
    return undefined;
  }
}
