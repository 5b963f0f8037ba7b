// Models a board's TimingRx and event builder, and connects them to the XPM and to a DMA destination.
import type { Block } from '../../tree/emulation/block.ts';
import type { DmaDestination } from '../../tree/emulation/dma-destination.ts';
import type { EmulatedBoard } from '../../tree/emulation/emulated-board.ts';
import type { Wire } from '../../tree/emulation/wire.ts';
import { EventBuilderModel } from '../blocks/event-builder/event-builder.model.ts';
import { TIMING_CLOCK_HZ, TimingReceiverModel } from '../blocks/timing-receiver/timing-receiver.model.ts';
import { TriggerBufferModel } from '../blocks/trigger-buffer/trigger-buffer.model.ts';
import { createRepeatSampler, modelXpmMini } from '../blocks/xpm-mini/xpm-mini.model.ts';
import { type EventPipeline, getTriggerBufferPath } from '../daq/event-pipeline.ts';
import { EventBuilderPort, type Sampler } from './event-builder-port.ts';
import { attachAlignerModel, connectTimingFiber, getLinkAddress } from './timing-fiber.ts';
import type { Wiring } from './wiring.ts';

const LCLS_1_CLOCK_HZ = 238e6;
/** Link address that XpmMini transmits: all ones, shifted left by 4 bits for link 0. */
const XPM_MINI_RX_ID = 0xffff_fff0;

export interface PipelineModelOptions {
  readonly pipeline: EventPipeline;
  readonly sampler: Sampler;
  readonly sampleBytes: number;
  readonly events: DmaDestination;
  /** Index of the XPM link to which `timingFiber` is connected. */
  readonly xpmLink: number;
  readonly timingFiber: Wire;
}

export function attachPipelineModel(board: EmulatedBoard, wiring: Wiring, options: PipelineModelOptions) {
  const { pipeline, sampler, sampleBytes, events } = options;
  const timingBlock = board.getBlock(pipeline.timingRx);
  const builderBlock = board.getBlock(pipeline.eventBuilder);
  const buffer = new TriggerBufferModel(board.getBlock(getTriggerBufferPath(pipeline)), board.registers);
  const builder = new EventBuilderModel(builderBlock, sampler.samples, events, sampleBytes);
  board.destinations.push({ lane: 0, channel: pipeline.channel, destination: events });
  for (const block of [builderBlock, timingBlock]) block.beforeAccess(wiring.path.synchronize);
  const port = new EventBuilderPort(buffer, sampler, builder, events);
  return { buffer, timing: createTimingReceiver(timingBlock, wiring, port, buffer, options) };
}

function createTimingReceiver(
  block: Block,
  wiring: Wiring,
  port: EventBuilderPort,
  buffer: TriggerBufferModel,
  { xpmLink, timingFiber }: PipelineModelOptions,
): TimingReceiverModel {
  const mini = modelXpmMini(
    block.getBlock('XpmMiniWrapper'),
    () => wiring.clock.nowNs(),
    createRepeatSampler(wiring.seed),
  );
  const phy = block.getBlock('TimingPhyMonitor');
  const aligner = block.getBlock('TriggerEventManager.XpmMessageAligner');
  const isStandAlone = (): boolean => phy.get('UseMiniTpg') === 1;
  const hasSignal = connectTimingFiber(wiring, xpmLink, timingFiber, () => updateLink());
  const getTimingInput = (): 'internal' | 'fiber' | undefined =>
    isStandAlone() ? 'internal' : hasSignal() && !phy.get('Loopback') ? 'fiber' : undefined;
  const receiver = new TimingReceiverModel(block.getBlock('TimingFrameRx'), wiring.clock, getTimingInput);
  const bindPort = (): void => {
    port.source = isStandAlone() ? mini : wiring.xpm?.source;
    mini.links[0].port = isStandAlone() ? port : undefined;
    wiring.xpm?.app.endpoints[xpmLink].connectPort(
      receiver.up.on && !isStandAlone() ? port : undefined,
      aligner.get('TxId'),
    );
  };
  const updateLink = (): void => {
    receiver.updateLinkState();
    bindPort();
  };
  wiring.path.sources.push(mini);
  receiver.up.onChange(bindPort);
  receiver.onReset.push(() => buffer.resetReceiver());
  for (const name of ['UseMiniTpg', 'Loopback']) phy.onWrite(name, updateLink);
  aligner.onWrite('TxId', bindPort);
  attachAlignerModel(aligner, () => {
    if (!receiver.up.on) return undefined;
    return isStandAlone()
      ? { source: port.source, id: XPM_MINI_RX_ID, delayGroup: 0 }
      : { source: port.source, id: getLinkAddress(wiring, xpmLink) };
  });
  phy.setValueProvider('RxClkFreq', () => (receiver.up.on ? TIMING_CLOCK_HZ : 0));
  block.onPowerUp(() => {
    phy.put('MmcmLocked', 0b11);
    phy.put('RefClkFreq[0]', LCLS_1_CLOCK_HZ);
    phy.put('RefClkFreq[1]', 2 * TIMING_CLOCK_HZ);
    phy.put('TxClkFreq', TIMING_CLOCK_HZ);
    updateLink();
  });
  return receiver;
}
