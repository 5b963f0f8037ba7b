import type { Clock } from '../../../tree/base/clock.ts';
import type { Block } from '../../../tree/emulation/block.ts';
import { RunningCount } from '../../../tree/emulation/running-count.ts';
import { Wire } from '../../../tree/emulation/wire.ts';
import { RO, uint } from '../../../tree/model/index.ts';
import { BUCKETS_PER_SECOND, TICKS_PER_BUCKET } from '../../timing/buckets.ts';
import { CLOCKS_PER_COUNT } from './timing-receiver.ts';

export const TIMING_CLOCK_HZ = BUCKETS_PER_SECOND * TICKS_PER_BUCKET;
const FRAME_VERSION = 1;
const NO_FRAME_VERSION = 0xffff_ffff;

export class TimingReceiverModel {
  readonly up = new Wire(false);
  /** Listeners that are called when the receiver is reset. */
  readonly onReset: (() => void)[] = [];
  /** CRC error counter, whose rate is set by fault injection. */
  readonly crcErrors: RunningCount;
  private readonly block: Block;
  private readonly frames: RunningCount;
  private readonly recoveredClocks: RunningCount;
  private readonly referenceClocks: RunningCount;
  private readonly getSource: () => 'fiber' | 'internal' | undefined;

  /** Call `updateLinkState` when the result of `getSource` may have changed. */
  constructor(block: Block, clock: Clock, getSource: () => 'fiber' | 'internal' | undefined) {
    this.block = block;
    this.getSource = getSource;
    this.frames = new RunningCount(clock);
    this.recoveredClocks = new RunningCount(clock);
    this.referenceClocks = new RunningCount(clock);
    this.crcErrors = new RunningCount(clock);
    this.setReference(TIMING_CLOCK_HZ);
    for (const name of ['sofCount', 'eofCount', 'FidCount']) block.setValueProvider(name, this.frames.read);
    block.setValueProvider('FrameVersion', () =>
      this.up.on && block.get('ModeSel') ? FRAME_VERSION : NO_FRAME_VERSION,
    );
    block.setValueProvider('RxClkCount', this.recoveredClocks.read);
    block.setValueProvider('TxClkCount', this.referenceClocks.read);
    block.setValueProvider('CrcErrCount', this.crcErrors.read);
    block.onFire('ClearRxCounters', () => {
      for (const count of [this.frames, this.recoveredClocks, this.referenceClocks, this.crcErrors]) count.set(0);
      block.put('RxRstCount', 0);
    });
    // The map has ClearRxCounters and C_RxReset as write-only commands, but the firmware reads their levels back.
    for (const bit of [0, 3]) block.add(uint(0x20, 'The level of a reset', { ...RO, bit }));
    block.onWrite('RxPolarity', () => this.updateLinkState());
    this.up.onChange(() => {
      if (this.up.on) return;
      block.put('RxRstCount', block.get('RxRstCount') + 1);
      for (const listener of this.onReset) listener();
    });
    block.onPowerUp(() => this.updateLinkState());
  }

  setReference(hertz: number): void {
    this.referenceClocks.setRate(hertz / CLOCKS_PER_COUNT);
  }

  updateLinkState(): void {
    const { block } = this;
    const source = this.getSource();
    if (!block.get('ModeSelEn')) block.put('ModeSel', block.get('ClkSel'));
    const isDisabled = block.get('RxPllReset') || block.get('C_RxReset') || block.get('RxPolarity');
    const up = source === 'internal' || (source === 'fiber' && !isDisabled && block.get('ClkSel') === 1);
    block.put('RxLinkUp', up);
    if (!up) block.put('RxDown', 1);
    this.frames.setRate(up && block.get('ModeSel') ? BUCKETS_PER_SECOND : 0);
    this.recoveredClocks.setRate(up ? TIMING_CLOCK_HZ / CLOCKS_PER_COUNT : 0);
    this.up.on = up;
  }
}
