import type { Clock } from '../../../tree/base/clock.ts';
import type { Block } from '../../../tree/emulation/block.ts';
import { RunningCount } from '../../../tree/emulation/running-count.ts';
import { Wire } from '../../../tree/emulation/wire.ts';

/** Word rate of a 6.25 Gb/s link with 66-bit words. */
const WORD_CLOCK_HZ = 94_696_970;
const NEAR_END_LOOPBACKS = [1, 2];
const LINK_UP_COUNTERS = ['PhyRxActiveCnt', 'GearboxAlignedCnt', 'LinkReadyCnt', 'RemRxLinkReadyCnt'];
const LINK_DOWN_COUNTERS = ['LinkDownCnt', 'LinkErrorCnt'];
const CELL_ERROR_COUNTERS = ['CellErrorCnt', 'CellCrcErrorCnt'];

/** One end of a PGP4 link. `remoteSignal` is true while the remote peer transmits. */
export class Pgp4Model {
  /** True if the local transmitter is active. */
  readonly sending = new Wire(true);
  /** The count of cells with a CRC error. Fault injection sets its rate. */
  readonly crcErrors: RunningCount;
  private readonly block: Block;
  private up: boolean;

  constructor(
    block: Block,
    clock: Clock,
    remoteSignal: Wire,
    frames = { sent: (): number => 0, received: (): number => 0 },
  ) {
    this.block = block;
    this.up = remoteSignal.on;
    this.crcErrors = new RunningCount(clock);
    const seconds = new RunningCount(clock, 1);
    const atReset = { sent: 0, received: 0 };
    const updateLinkState = (): void => this.updateLinkState(remoteSignal.on);
    const resetCounters = (): void => {
      for (const name of [...LINK_UP_COUNTERS, ...LINK_DOWN_COUNTERS]) block.put(`RxStatus.${name}`, 0);
      for (const count of [this.crcErrors, seconds]) count.set(0);
      Object.assign(atReset, { sent: frames.sent(), received: frames.received() });
    };
    for (const name of CELL_ERROR_COUNTERS) block.setValueProvider(`RxStatus.${name}`, this.crcErrors.read);
    block.setValueProvider('TxStatus.FrameCnt', () => frames.sent() - atReset.sent);
    block.setValueProvider('RxStatus.FrameCnt', () => frames.received() - atReset.received);
    if (block.has('Ctrl.UpTimeCnt')) block.setValueProvider('Ctrl.UpTimeCnt', seconds.read);
    block.onFire('Ctrl.CountReset', resetCounters);
    block.onWrite('Ctrl.Loopback', updateLinkState);
    remoteSignal.onChange(updateLinkState);
    block.onPowerUp(() => {
      block.put('Ctrl.WRITE_EN_G', block.getField('Ctrl.Loopback').definition.access === 'rw');
      block.put('Ctrl.STATUS_CNT_WIDTH_G', block.getField('RxStatus.FrameCnt').definition.bits);
      block.put('RxStatus.RxClockFreqRaw', WORD_CLOCK_HZ);
      block.put('TxStatus.TxClockFreqRaw', WORD_CLOCK_HZ);
      updateLinkState();
      resetCounters();
    });
  }

  private updateLinkState(hasSignal: boolean): void {
    const { block } = this;
    const isTransmitting = !block.get('Ctrl.TxDisable') && !block.get('Ctrl.ResetTx');
    const isLoopedBack = NEAR_END_LOOPBACKS.includes(block.get('Ctrl.Loopback'));
    const isReceiving = (isLoopedBack ? isTransmitting : hasSignal) && !block.get('Ctrl.ResetRx');
    for (const name of ['PhyRxActive', 'GearboxAligned', 'LinkReady']) block.put(`RxStatus.${name}`, isReceiving);
    block.put('RxStatus.RemRxLinkReady', isReceiving && isTransmitting);
    for (const name of ['phyTxActive', 'LinkReady']) block.put(`TxStatus.${name}`, isTransmitting);
    if (isReceiving !== this.up) {
      for (const name of isReceiving ? LINK_UP_COUNTERS : LINK_DOWN_COUNTERS) {
        block.put(`RxStatus.${name}`, block.get(`RxStatus.${name}`) + 1);
      }
    }
    this.up = isReceiving;
    this.sending.on = isTransmitting && !isLoopedBack && !block.get('Ctrl.ResetRx');
  }
}
