import type { Cancel } from '../../../tree/base/clock.ts';
import type { Block } from '../../../tree/emulation/block.ts';
import type { DmaDestination } from '../../../tree/emulation/dma-destination.ts';
import type { EmulatedBoard } from '../../../tree/emulation/emulated-board.ts';
import { Si570Model, modelQsfp } from '../../blocks/i2c/i2c.model.ts';
import { TIMING_CLOCK_MHZ } from '../../blocks/i2c/si570.ts';
import { PatternModel, timeToBucket } from '../../blocks/pattern-generator/pattern-generator.model.ts';
import { getCardModel } from '../../blocks/pcie-core/card-model.ts';
import { modelPcieCore } from '../../blocks/pcie-core/pcie-core.model.ts';
import type { Wiring } from '../../wiring/wiring.ts';
import { NO_ADDRESS } from '../../wiring/timing-fiber.ts';
import { PGP4_STREAM } from '../../blocks/stream-monitor/stream-monitor.model.ts';
import { NS_PER_SECOND } from '../../timing/buckets.ts';
import { getAcDivisors, getFixedDivisors } from '../../timing/rates.ts';
import {
  type LinkStatistics,
  XPM_LINK_COUNT,
  XPM_STATUS_CHANNEL,
  type XpmStatus,
  encodeXpmStatus,
} from '../../timing/xpm-status.ts';
import { TIMING_CLOCK_HZ } from '../../blocks/timing-receiver/timing-receiver.model.ts';
import type { Image } from '../../blocks/version/image-variants.ts';
import { getEmulatedImage, modelVersion } from '../../blocks/version/version.model.ts';
import { XPM_REGISTER_CLOCK_HZ } from '../../blocks/xpm/xpm-app.ts';
import { getXpmAddress } from '../../blocks/xpm/xpm-bring-up.ts';
import { getStatusLane } from '../../blocks/xpm/xpm-monitor-feed.ts';
import { XpmAppModel } from '../../blocks/xpm/xpm-app.model.ts';
import { TimingSource } from '../../blocks/xpm/timing-source.model.ts';
import { getXpmVariant, hasFeature } from '../../blocks/xpm/xpm-variant.ts';

const MIN_PERIOD_MS = 1;

/**
 * Models a PCIe or ATCA XPM with internally generated timing. Its initial state is the state after bring-up; a restart
 * restores the power-on state.
 */
export class XpmModel {
  readonly board: EmulatedBoard;
  readonly source: TimingSource;
  readonly app: XpmAppModel;
  private readonly wiring: Wiring;
  private readonly block: Block;
  private readonly status: DmaDestination;
  private packetCount = 0;
  private cancelPacket: Cancel | undefined;

  constructor(board: EmulatedBoard, wiring: Wiring) {
    const { clock, path } = wiring;
    const top = board.getBlock('XPM');
    const image = getEmulatedImage(board);
    const variant = getXpmVariant(image.version);
    this.board = board;
    this.wiring = wiring;
    this.block = top.getBlock('XpmApp');
    const pattern = new PatternModel(top.getBlock('TPGMini'), () => clock.nowNs());
    this.source = new TimingSource(pattern, this.block.getBlocks('Link').length, timeToBucket(clock.nowNs()));
    this.app = new XpmAppModel(this.block, this.source, variant);
    this.status = path.createDestination();
    path.sources.push(this.source);
    board.destinations.push({
      lane: getStatusLane(board.definition),
      channel: XPM_STATUS_CHANNEL,
      destination: this.status,
    });
    board.closeCallbacks.push(() => this.cancelPacket?.());
    for (const part of ['XpmApp', 'TPGMini']) top.getBlock(part).beforeAccess(path.synchronize);
    this.block.setValueProvider(hasFeature(variant, 'addressReadBack') ? 'UpstreamAddress' : 'paddr', () => NO_ADDRESS);
    this.block.setValueProvider('monStreamId', () => this.packetCount);
    this.block.onWrite('monStreamPeriod', () => this.schedulePacket());
    this.status.onOpenOrClose = () => this.schedulePacket();
    this.app.onStepEnd = (notice) => this.sendStatus(notice);
    if (top.has('AxiPcieCore')) this.attachPcieCardModel(top, image);
    else {
      modelVersion(board, top.getBlock('AxiVersion'), image);
      this.app.running.on = true;
    }
    this.applyBringUpState(top.getBlock('TPGMini'));
  }

  /** The last value written to `paddr`. */
  get address(): number {
    return this.block.get('paddr');
  }

  private attachPcieCardModel(top: Block, image: Image): void {
    const core = top.getBlock('AxiPcieCore');
    const updateRunningState = (): void =>
      this.wiring.applyChange(() => {
        this.app.running.on = (oscillator?.isTimingClock ?? true) && top.get('DevReset.clearTimingPhyReset') === 1;
      });
    // A C1100's reference clock is a Si5394, which the firmware configures at power-up.
    const oscillator =
      getCardModel(image) === 'KCU1500' ? new Si570Model(core.getBlock('Si570'), updateRunningState) : undefined;
    const dmaStream = { ...PGP4_STREAM, TDEST_BITS_C: 8 };
    modelPcieCore(this.board, core, { ...image, dmaLanes: 2, dmaStream });
    top.onWrite('DevReset.clearTimingPhyReset', updateRunningState);
    top.onPowerUp(updateRunningState);
    top.put('DevReset.clearTimingPhyReset', 1);
    if (!oscillator) return updateRunningState();
    // The KCU1500 image uses an older AxiPcieReg version, which does not report the card type.
    core.onPowerUp(() => core.put('AxiVersion.PCIE_HW_TYPE_G', 'Undefined'));
    core
      .getBlocks('Qsfp')
      .forEach((module, cage) => modelQsfp(module, (lane) => Boolean(this.source.links[4 * cage + lane].port)));
    oscillator.loadFrequency(TIMING_CLOCK_MHZ);
  }

  private applyBringUpState(generator: Block): void {
    getFixedDivisors('slowest-first').forEach((divisor, marker) => generator.put(`FixedRateDiv[${marker}]`, divisor));
    getAcDivisors('slowest-first').forEach((divisor, marker) => generator.put(`ACRateDiv[${marker}]`, divisor));
    for (const link of this.block.getBlocks('Link')) {
      for (const reset of ['txReset', 'rxReset', 'txPllReset', 'rxPllReset']) link.put(reset, 0);
      link.put('fullEn', 1);
    }
    this.block.put('monStreamEnable', 1);
    this.block.put('paddr', getXpmAddress(1));
    this.source.pattern.reloadDividers();
    this.app.loadLinks();
  }

  private schedulePacket(): void {
    const periodMs = Math.max(MIN_PERIOD_MS, (1000 * this.block.get('monStreamPeriod')) / XPM_REGISTER_CLOCK_HZ);
    const sendPacket = (): void => {
      this.wiring.path.synchronize();
      if (this.block.get('monStreamEnable')) this.sendStatus(this.createMonitorPacket());
      this.status.deliver();
      this.schedulePacket();
    };
    this.cancelPacket?.();
    this.cancelPacket = this.status.isOpen
      ? this.wiring.clock.after(periodMs, sendPacket, { background: true })
      : undefined;
  }

  private sendStatus(status: XpmStatus): void {
    if (!this.status.ready) return;
    const bytes = encodeXpmStatus(status);
    const wordOffset = this.status.allocateFrames(bytes.length / 4);
    new Uint8Array(this.status.words.buffer).set(bytes, 4 * wordOffset);
  }

  private createMonitorPacket(): XpmStatus {
    const nowNs = this.wiring.clock.nowNs();
    return {
      kind: 'monitor',
      number: ++this.packetCount,
      links: Array.from({ length: XPM_LINK_COUNT }, (_, link) => this.getLinkStatistics(link)),
      groups: this.source.core.groups,
      clocksHz: [0, 1, 1, 1].map((isRunning) => isRunning * Math.round(TIMING_CLOCK_HZ)),
      address: NO_ADDRESS,
      seconds: this.source.pattern.secondsBase + Math.floor(nowNs / NS_PER_SECOND),
      nanoseconds: nowNs % NS_PER_SECOND,
    };
  }

  private getLinkStatistics(link: number): LinkStatistics {
    const endpoint = this.app.endpoints.at(link);
    const txReady = endpoint?.sending.on === true;
    const rxReady = endpoint?.isReceiving() === true;
    const zeroStatistics = { rxError: false, errors: 0, wordsReceived: 0, isXpm: false };
    return {
      ...zeroStatistics,
      txResetDone: txReady,
      txReady,
      rxResetDone: rxReady,
      rxReady,
      remoteId: endpoint?.getRemoteId() ?? 0,
    };
  }
}
