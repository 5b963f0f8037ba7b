import { isolateCallback } from '../../tree/base/callbacks.ts';
import type { Cancel } from '../../tree/base/clock.ts';
import type { Exposure, Tap } from './readout/event-builder.ts';
import type { Consumer } from './readout/events.ts';

function addMember<T>(set: Set<T>, member: T): Cancel {
  set.add(member);
  return () => set.delete(member);
}

/** The subscribers to a rig's events. Subscriptions persist across runs, and may change during a run. */
export class Subscriptions {
  /** Subscribed consumers, indexed by source. */
  readonly consumers: readonly Set<Consumer>[];
  readonly taps = new Set<Tap>();
  private readonly exposureListeners = new Set<(exposure: Exposure) => void>();

  constructor(sourceCount: number) {
    this.consumers = Array.from({ length: sourceCount }, () => new Set());
  }

  addConsumer(source: number, consumer: Consumer): Cancel {
    return addMember(this.consumers[source], consumer);
  }

  addTap(tap: Tap): Cancel {
    return addMember(this.taps, isolateCallback('An event tap', tap));
  }

  addExposureListener(listener: (exposure: Exposure) => void): Cancel {
    return addMember(this.exposureListeners, isolateCallback('An exposure listener', listener));
  }

  publishExposure(exposure: Exposure): void {
    for (const listener of this.exposureListeners) listener(exposure);
  }
}
