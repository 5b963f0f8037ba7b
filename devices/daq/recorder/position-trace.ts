import type { Consumer, Events } from '../readout/events.ts';

const MAX_POINTS = 512;

/** A run's position against time, decimated to at most MAX_POINTS points. */
export class PositionTrace implements Consumer {
  /** Trace points: time since the first event in seconds, and position in counts. */
  points: [seconds: number, position: number][] = [];
  private stride = 1;
  private nextRow = 0;
  private startSeconds: number | undefined;

  events({ count, seconds, nanoseconds, position }: Events): void {
    let row = this.nextRow;
    for (; row < count; row += this.stride) {
      const time = seconds[row] + nanoseconds[row] / 1e9;
      this.points.push([time - (this.startSeconds ??= time), position[row]]);
      if (this.points.length <= MAX_POINTS) continue;
      this.points = this.points.filter((_, index) => index % 2 === 0);
      this.stride *= 2;
    }
    this.nextRow = row - count;
  }
}
