import type { Clock } from '../../../tree/base/clock.ts';
import type { Block } from '../../../tree/emulation/block.ts';
import { WordFifo } from '../../../tree/emulation/word-fifo.ts';
import { SAMPLE_FIFO_DEPTH } from '../event-builder/event-builder.model.ts';
import { type Encoder, Pin, QUADRATURE } from './read-head.model.ts';

const ALL_PINS = 0x7f;
const LATCHED_PINS = Pin.E | Pin.P | Pin.Q;
const MAX_ERROR_COUNT = 255;

export class CounterModel {
  /** Sample FIFO. Each sample is two words, in the format of the event payload. */
  readonly samples = new WordFifo(SAMPLE_FIFO_DEPTH, 2);
  /** If true, input Z zeroes the count while AutoPosRst is set. No released firmware implements this. */
  homesOnIndex = false;
  readonly faults = {
    countsBackwards: false,
    losesCounts: false,
    positionSaturates: false,
    errorCountWraps: false,
    latchWillNotClear: false,
    limitLatchDead: false,
    positionResetDead: false,
    polarityIgnored: false,
    missesTriggers: false,
  };
  private readonly block: Block;
  private readonly clock: Clock;
  private readonly encoder: Encoder;
  private position = 0;
  private errorCount = 0;
  private missedTriggerCount = 0;
  private latches = 0;
  /** The input levels, after the Polarity inversion. */
  private inputs = 0;
  private inversionMask = 0;
  private axisCounts = 0;
  private triggerCount = 0;

  /** `processPendingTriggers` is called before the count advances. */
  constructor(block: Block, clock: Clock, encoder: Encoder, processPendingTriggers = (): void => {}) {
    this.block = block;
    this.clock = clock;
    this.encoder = encoder;
    const synchronizeCount = (): void => {
      processPendingTriggers();
      this.advanceToPosition(encoder.getCounts(clock.nowNs()));
    };
    encoder.applyChange = (change) =>
      clock.runAtFixedTime(() => {
        synchronizeCount();
        change();
        this.decodePins();
      });
    block.addWindow(0x10_0000, { repeatsEvery: 0x100 });
    block.beforeAccess(synchronizeCount);
    block.setValueProvider('Position', () => this.position);
    block.setValueProvider('EncErrCnt', () => this.errorCount);
    block.setValueProvider('MissedTrigCnt', () => this.missedTriggerCount);
    block.setValueProvider('Phase', () => getPhase(this.inputs));
    for (const [name, pin] of Object.entries(Pin)) {
      block.setValueProvider(name, () => (this.inputs & pin) !== 0);
      if (pin & LATCHED_PINS) block.setValueProvider(`${name}latch`, () => (this.latches & pin) !== 0);
    }
    block.onFire('PositionReset', () => (this.position = this.faults.positionResetDead ? this.position : 0));
    block.onFire('CntRst', () => this.clearErrors());
    block.onFire('LatchClear', () => {
      this.latches &= this.faults.latchWillNotClear ? LATCHED_PINS : 0;
      this.latchInputs(this.inputs);
    });
    block.onChange('Polarity', (polarity) => {
      this.inversionMask = polarity && !this.faults.polarityIgnored ? ALL_PINS : 0;
      this.decodePins();
    });
    block.onPowerUp(() => {
      this.position = 0;
      this.latches = 0;
      this.inputs = 0;
      this.inversionMask = 0;
      this.samples.length = 0;
      this.clearErrors();
      this.decodePins();
    });
  }

  /**
   * The firmware counts an error where A and B are both high at reset. An initialized rig starts with that error
   * cleared.
   */
  clearErrors(): void {
    this.errorCount = 0;
    this.missedTriggerCount = 0;
  }

  /** Queues the sample of a trigger. `timeNs` must not decrease. */
  queueTriggerSample(timeNs: number): void {
    const { samples } = this;
    const axisCounts = this.encoder.getCounts(timeNs);
    if (axisCounts !== this.axisCounts) this.advanceToPosition(axisCounts);
    if (samples.full || (this.faults.missesTriggers && ++this.triggerCount % 50 === 0)) {
      this.missedTriggerCount = Math.min(this.missedTriggerCount + 1, MAX_ERROR_COUNT);
      return;
    }
    const wordIndex = samples.push();
    samples.words[wordIndex] = this.position;
    samples.words[wordIndex + 1] = this.errorCount | (this.missedTriggerCount << 8) | (this.latches << 15);
  }

  /** Counts continuous motion to `axisCounts`, with no missed edge. */
  private advanceToPosition(axisCounts: number): void {
    const { faults, encoder } = this;
    const passesIndex = axisCounts >= encoder.index !== this.axisCounts >= encoder.index;
    let counts = faults.countsBackwards ? this.axisCounts - axisCounts : axisCounts - this.axisCounts;
    if (faults.losesCounts) counts -= Math.floor(axisCounts / 64) - Math.floor(this.axisCounts / 64);
    this.addCounts(counts);
    if (passesIndex && this.homesOnIndex && this.block.get('AutoPosRst')) this.position = axisCounts - encoder.index;
    this.axisCounts = axisCounts;
    this.latchInputs(encoder.getPins(axisCounts) ^ Pin.E ^ this.inversionMask);
  }

  /** Decodes one change of the pins, as the firmware does. */
  private decodePins(): void {
    const previousPhase = getPhase(this.inputs);
    this.axisCounts = this.encoder.getCounts(this.clock.nowNs());
    this.latchInputs(this.encoder.getPins(this.axisCounts) ^ Pin.E ^ this.inversionMask);
    const phaseStep = (getPhase(this.inputs) - previousPhase) & 3;
    if (phaseStep & 1) this.addCounts(phaseStep === 1 ? 1 : -1);
    if (phaseStep !== 2) return;
    this.errorCount = this.faults.errorCountWraps
      ? (this.errorCount + 1) & MAX_ERROR_COUNT
      : Math.min(this.errorCount + 1, MAX_ERROR_COUNT);
  }

  private addCounts(counts: number): void {
    const sum = this.position + counts;
    this.position = this.faults.positionSaturates ? Math.max(-(2 ** 31), Math.min(sum, 2 ** 31 - 1)) : sum | 0;
  }

  private latchInputs(inputs: number): void {
    this.inputs = inputs;
    this.latches |= inputs & (this.faults.limitLatchDead ? Pin.E : LATCHED_PINS);
  }
}

const getPhase = (inputs: number): number => QUADRATURE.indexOf(inputs & (Pin.A | Pin.B));
