import type { Clock } from '../base/clock.ts';

/** A counter that increments at `perSecond`. It uses no timer: `read` computes the count from the clock. */
export class RunningCount {
  private readonly clock: Clock;
  private perSecond: number;
  private baseCount = 0;
  private baseTimeNs: number;

  constructor(clock: Clock, perSecond = 0) {
    this.clock = clock;
    this.perSecond = perSecond;
    this.baseTimeNs = clock.nowNs();
  }

  readonly read = (): number => this.baseCount + (this.perSecond * (this.clock.nowNs() - this.baseTimeNs)) / 1e9;

  setRate(perSecond: number): void {
    this.set(this.read());
    this.perSecond = perSecond;
  }

  set(count: number): void {
    this.baseCount = count;
    this.baseTimeNs = this.clock.nowNs();
  }

  add(counts: number): void {
    this.baseCount += counts;
  }
}
