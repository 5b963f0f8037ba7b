import type { Clock } from '../../../tree/base/clock.ts';
import { COUNTS_PER_MICRORADIAN, MAX_HEAD_MICRORADIANS_PER_SECOND } from './calibration.ts';

/** The connector's pins, as bit masks of the counter's input register. E is active low. */
export const Pin = { X: 0x01, E: 0x02, P: 0x04, Q: 0x08, A: 0x10, B: 0x20, Z: 0x40 } as const;
/** Levels of pins A and B in each quadrature phase, in order of increasing count. */
export const QUADRATURE = [0, Pin.B, Pin.A | Pin.B, Pin.A];

/** The encoder that is connected to the counter. */
export interface Encoder {
  /** The true position of the axis, in counts. */
  getCounts(timeNs: number): number;
  getPins(counts: number): number;
  readonly index: number;
  /** Callback, installed by the counter model, that applies a discontinuous change of the pins or the motion. */
  applyChange: (change: () => void) => void;
}

const TURNAROUND_NS = 0.2e9;
const convertToCountsPerNs = (microradiansPerSecond: number): number =>
  (microradiansPerSecond * COUNTS_PER_MICRORADIAN) / 1e9;

/** The axis of a monochromator, and its read head. The axis spans 100 million counts. */
export class ReadHead implements Encoder {
  applyChange = (change: () => void): void => change();
  index = 12_001_500;
  indexWidth = 150;
  limit = 50_000_000;
  /** Mask of the pins that are forced active, regardless of the position. */
  forcedPins = 0;
  holdsAlarm = false;
  swapsAAndB = false;
  swapsLimits = false;
  private readonly clock: Clock;
  private isOverspeed = false;
  private startNs = 0;
  private startCounts = 12_000_000;
  private countsPerNs = 0;
  /** The duration of the constant-speed part of a move, or of each leg of a scan. */
  private constantSpeedNs = 0;
  private isScanning = false;

  constructor(clock: Clock) {
    this.clock = clock;
  }

  get currentCounts(): number {
    return this.getCounts(this.clock.nowNs());
  }

  getCounts(timeNs: number): number {
    const { constantSpeedNs, countsPerNs } = this;
    const elapsedNs = timeNs - this.startNs;
    if (!this.isScanning) return Math.round(this.startCounts + countsPerNs * Math.min(elapsedNs, constantSpeedNs));
    const legNs = constantSpeedNs + TURNAROUND_NS;
    const leg = Math.floor(elapsedNs / legNs);
    const inLegNs = elapsedNs - leg * legNs;
    const turningNs = Math.max(0, inLegNs - constantSpeedNs);
    // In a turnaround the velocity reverses at constant acceleration.
    const legCounts = countsPerNs * (inLegNs - (turningNs * turningNs) / TURNAROUND_NS);
    return Math.round(this.startCounts + (leg & 1 ? countsPerNs * constantSpeedNs - legCounts : legCounts));
  }

  getPins(counts: number): number {
    const upperLimitPin = this.swapsLimits ? Pin.Q : Pin.P;
    const lowerLimitPin = this.swapsLimits ? Pin.P : Pin.Q;
    let activePins = this.forcedPins & ~(Pin.P | Pin.Q);
    if (counts >= this.limit || this.forcedPins & Pin.P) activePins |= upperLimitPin;
    if (counts <= -this.limit || this.forcedPins & Pin.Q) activePins |= lowerLimitPin;
    if (counts >= this.index && counts < this.index + this.indexWidth) activePins |= Pin.Z;
    if (this.isOverspeed || this.holdsAlarm) activePins |= Pin.E;
    return (activePins ^ Pin.E) | QUADRATURE[(this.swapsAAndB ? -counts : counts) & 3];
  }

  /** Starts a bidirectional scan from the current position. */
  startScan(spanMicroradians: number, microradiansPerSecond: number): void {
    this.startMotion(microradiansPerSecond, spanMicroradians * COUNTS_PER_MICRORADIAN, true);
  }

  moveTo(counts: number, microradiansPerSecond: number): void {
    this.startMotion(microradiansPerSecond, counts - this.currentCounts, false);
  }

  stop(): void {
    this.startMotion(0, 0, false);
  }

  /** Moves by `counts` instantly, with every edge counted. */
  moveBy(counts: number): void {
    this.applyChange(() => {});
    this.startCounts += counts;
  }

  /** Changes A and B simultaneously. */
  injectGlitch(): void {
    this.applyChange(() => (this.startCounts += 2));
  }

  private startMotion(microradiansPerSecond: number, distance: number, isScanning: boolean): void {
    this.applyChange(() => {
      const countsPerNs = distance === 0 ? 0 : convertToCountsPerNs(microradiansPerSecond);
      this.startCounts = this.currentCounts;
      this.startNs = this.clock.nowNs();
      this.countsPerNs = Math.sign(distance) * countsPerNs;
      this.constantSpeedNs = countsPerNs > 0 ? Math.abs(distance) / countsPerNs : 0;
      this.isScanning = isScanning;
      this.isOverspeed = countsPerNs > 0 && microradiansPerSecond > MAX_HEAD_MICRORADIANS_PER_SECOND;
    });
    // The alarm clears at the end of a single move. The counter's latch remains set.
    if (this.isOverspeed && !isScanning) {
      const { startNs } = this;
      this.clock.after(this.constantSpeedNs / 1e6, () => this.startNs === startNs && this.stop());
    }
  }
}
