import type { Block } from '../../../tree/emulation/block.ts';
import { BufferPool } from '../../../tree/emulation/dma-destination.ts';
import type { EmulatedBoard } from '../../../tree/emulation/emulated-board.ts';
import { Si570Model, modelQsfp } from '../../blocks/i2c/i2c.model.ts';
import { TIMING_CLOCK_MHZ } from '../../blocks/i2c/si570.ts';
import { getCardModel } from '../../blocks/pcie-core/card-model.ts';
import { modelPcieCore } from '../../blocks/pcie-core/pcie-core.model.ts';
import { type Wiring, XpmLink } from '../../wiring/wiring.ts';
import { getLinkAddress, attachAlignerModel, connectTimingFiber } from '../../wiring/timing-fiber.ts';
import { type StreamConfig, modelStreamChannel } from '../../blocks/stream-monitor/stream-monitor.model.ts';
import { TDET_LANES } from '../../blocks/tdet/tdet.ts';
import { TdetLaneModel } from '../../blocks/tdet/tdet.model.ts';
import { TimingReceiverModel } from '../../blocks/timing-receiver/timing-receiver.model.ts';
import { TriggerBufferModel } from '../../blocks/trigger-buffer/trigger-buffer.model.ts';
import { getEmulatedImage } from '../../blocks/version/version.model.ts';
import type { Burst } from '../../blocks/xpm/burst.model.ts';
import type { AlignedPulse, TimingPort } from '../../blocks/xpm/timing-port.model.ts';
import { TDET_CARD } from './kcu1500-tdet.ts';

const DMA_BLOCK_COUNT = 511;
const DMA_STREAM: StreamConfig = {
  TDATA_BYTES_C: 32,
  TDEST_BITS_C: 0,
  TUSER_BITS_C: 2,
  TID_BITS_C: 0,
  TKEEP_MODE_C: 'TKEEP_NORMAL_C',
  TUSER_MODE_C: 'TUSER_NORMAL_C',
};

/** The first PCIe endpoint of a TDet card. The four trigger buffers of the second endpoint have no consumer. */
export class TdetModel implements TimingPort {
  readonly board: EmulatedBoard;
  readonly buffers: TriggerBufferModel[];
  readonly lanes: TdetLaneModel[];
  readonly timing: TimingReceiverModel;
  readonly oscillator: Si570Model;
  /** The buffers that are enabled, pausing or not empty, and their lanes. */
  private activeBuffers: TriggerBufferModel[] = [];
  private activeLanes: TdetLaneModel[] = [];

  constructor(board: EmulatedBoard, wiring: Wiring) {
    const card = board.getBlock(TDET_CARD);
    const pool = new BufferPool();
    this.board = board;
    modelPcieCore(board, card.getBlock('AxiPcieCore'), {
      ...getEmulatedImage(board),
      dmaLanes: 5,
      dmaStream: DMA_STREAM,
    });
    for (const part of ['TDetTiming', 'TDetSemi', 'MigToPcieDma', 'I2CBus'])
      card.getBlock(part).beforeAccess(wiring.path.synchronize);
    this.buffers = card
      .getBlock('TDetTiming.TriggerEventManager')
      .getBlocks('TriggerEventBuffer')
      .map((block) => new TriggerBufferModel(block, board.registers));
    this.lanes = this.buffers.slice(0, TDET_LANES).map((buffer, lane) => {
      const destination = wiring.path.createDestination(pool);
      const channel = card.getBlock(`MigToPcieDma.Channel[${lane}]`);
      board.destinations.push({ lane, channel: 0, destination });
      modelStreamChannel(
        card.getBlock(`AxiPcieCore.DmaIbAxisMon.Ch[${lane}]`),
        wiring.clock,
        destination,
        wiring.path.synchronize,
      );
      channel.setValueProvider('BlocksFree', () => (destination.ready ? DMA_BLOCK_COUNT : 0));
      channel.setValueProvider('BlocksQueued', () => (destination.ready ? 0 : DMA_BLOCK_COUNT));
      return Object.assign(new TdetLaneModel(card.getBlock('TDetSemi'), lane, buffer, destination), {
        source: wiring.xpm?.source,
      });
    });
    for (const buffer of this.buffers) buffer.onChange = () => this.updateActiveBuffers();
    card
      .getBlock('I2CBus')
      .getBlocks('Qsfp')
      .forEach((module, cage) => modelQsfp(module, (lane) => cage === 0 && lane === 0 && wiring.fibers.tdetTiming.on));
    this.oscillator = new Si570Model(card.getBlock('I2CBus.Si570'), () => {
      this.timing.setReference(1e6 * this.oscillator.megahertz);
      this.timing.updateLinkState();
    });
    this.timing = this.createTimingReceiver(card.getBlock('TDetTiming'), wiring);
    this.oscillator.loadFrequency(TIMING_CLOCK_MHZ);
    // A C1100's reference clock is a Si5394, which the firmware configures at power-up.
    if (getCardModel(getEmulatedImage(board)) === 'C1100')
      card.onPowerUp(() => this.oscillator.loadFrequency(TIMING_CLOCK_MHZ));
    card.put('TDetTiming.TimingFrameRx.RxDown', 0);
  }

  set isStockFirmware(stock: boolean) {
    for (const buffer of this.buffers) buffer.isStockFirmware = stock;
  }

  getPauseMask(): number {
    let groups = 0;
    for (const buffer of this.activeBuffers) if (buffer.isPauseRequested) groups |= 1 << buffer.group;
    return groups;
  }

  receivePromptWord(group: number, info: number, count: number, bucket: number): void {
    for (const buffer of this.activeBuffers) buffer.receivePromptWord(group, info, count, bucket);
  }

  receiveAlignedPulse(pulse: AlignedPulse): void {
    for (const buffer of pulse.messaging ? this.buffers : this.activeBuffers) buffer.receiveAlignedPulse(pulse);
    for (const lane of this.activeLanes) lane.transferFrames();
  }

  finishBucket(bucket: number): void {
    for (const buffer of this.activeBuffers) buffer.finishBucket(bucket);
    for (const lane of this.activeLanes) if (lane.buffer.headers.length > 0) lane.transferFrames();
  }

  countBuckets(buckets: number): void {
    for (const buffer of this.activeBuffers) buffer.countBuckets(buckets);
  }

  getObservedGroups(): number {
    const observed = this.buffers.filter((buffer, lane) => buffer.isEnabled && !this.lanes[lane]?.hasNoConsumer);
    return observed.reduce((groups, buffer) => groups | (1 << buffer.group), 0);
  }

  hasPendingWork(): boolean {
    return this.activeLanes.some((lane) => lane.canTransfer);
  }

  countAccepts(group: number, accepts: number): void {
    for (const lane of this.activeLanes)
      if (lane.buffer.isEnabled && lane.buffer.group === group) lane.countAccepts(accepts);
  }

  getBurstCapacity(): number {
    const { activeBuffers, activeLanes } = this;
    if (activeLanes.length < activeBuffers.length || !activeBuffers.every((buffer) => buffer.isPassThrough)) return 0;
    return Math.floor(Math.min(...activeLanes.map((lane) => lane.freeCapacity)) / activeLanes.length);
  }

  processBurst(burst: Burst): void {
    for (const lane of this.activeLanes) lane.processBurst(burst);
  }

  private updateActiveBuffers(): void {
    this.activeBuffers = this.buffers.filter(
      (buffer) => buffer.isEnabled || buffer.isPauseRequested || buffer.headers.length > 0,
    );
    this.activeLanes = this.lanes.filter((lane) => this.activeBuffers.includes(lane.buffer));
  }

  private createTimingReceiver(block: Block, wiring: Wiring): TimingReceiverModel {
    const aligner = block.getBlock('TriggerEventManager.XpmMessageAligner');
    const hasSignal = connectTimingFiber(wiring, XpmLink.tdet, wiring.fibers.tdetTiming, () =>
      receiver.updateLinkState(),
    );
    const getTimingInput = (): 'fiber' | undefined =>
      hasSignal() && this.oscillator.isTimingClock ? 'fiber' : undefined;
    const receiver = new TimingReceiverModel(block.getBlock('TimingFrameRx'), wiring.clock, getTimingInput);
    const bindPort = (): void =>
      wiring.xpm?.app.endpoints[XpmLink.tdet].connectPort(receiver.up.on ? this : undefined, aligner.get('TxId'));
    receiver.up.onChange(bindPort);
    receiver.onReset.push(() => this.buffers.forEach((buffer) => buffer.resetReceiver()));
    aligner.onWrite('TxId', bindPort);
    block.onPowerUp(() => receiver.setReference(1e6 * this.oscillator.megahertz));
    attachAlignerModel(aligner, () =>
      receiver.up.on ? { source: wiring.xpm?.source, id: getLinkAddress(wiring, XpmLink.tdet) } : undefined,
    );
    return receiver;
  }
}
