import type { Events, TransitionEvent } from './events.ts';

/** Counts a source's events, the time that they span, and at a fixed rate the shots that SlowUpdates preempted. */
export class ShotCounter {
  events = 0;
  damaged = 0;
  lostToSlowUpdates = 0;
  /** `lostToSlowUpdates`, plus the collisions after a step's last event, while surplus events are still accepted. */
  collisionCount = 0;
  /** Number of pulses from the first event to the last event of each Enable, summed. */
  buckets = 0;
  private readonly spacing: number | undefined;
  private lastPulseId: number | undefined;
  /**
   * Number of collisions since the last event. They count as lost shots only if an event follows, since triggers may be
   * disabled.
   */
  private pendingCollisions = 0;

  /** `spacing` is undefined for a rate whose pulses are not periodic. */
  constructor(spacing: number | undefined) {
    this.spacing = spacing;
  }

  addEvents(batch: Events): void {
    const { count, pulseId, damage } = batch;
    const spacing = this.spacing ?? 1;
    const buckets = pulseId[count - 1] - (this.lastPulseId ?? pulseId[0] - spacing);
    this.buckets += buckets;
    this.lastPulseId = pulseId[count - 1];
    this.events += count;
    this.lostToSlowUpdates += this.pendingCollisions;
    this.pendingCollisions = 0;
    let damaged = 0;
    for (let row = 0; row < count; row++) if (damage[row] !== 0) damaged++;
    this.damaged += damaged;
  }

  addTransition({ name, pulseId, merged }: Pick<TransitionEvent, 'name' | 'pulseId' | 'merged'>): void {
    if (name !== 'SlowUpdate') {
      this.lastPulseId = undefined;
      this.pendingCollisions = 0;
    } else if (!merged && (pulseId - this.lastPulseId!) % this.spacing! === 0) {
      this.pendingCollisions++;
      this.collisionCount++;
    }
  }
}
