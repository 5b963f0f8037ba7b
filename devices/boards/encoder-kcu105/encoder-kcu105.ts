import { type BoardDefinition, at, device, stub, times } from '../../../tree/model/index.ts';
import type { DetectorDefinition } from '../../daq/detector.ts';
import { type EventPipeline, definePipelineControls, getTriggerBufferPath } from '../../daq/event-pipeline.ts';
import { createHomingDevice } from '../../encoder/quadrature/homing-nodes.ts';
import { defineEventBuilder } from '../../blocks/event-builder/event-builder.ts';
import { sfp } from '../../blocks/i2c/transceivers.ts';
import { definePgp4 } from '../../blocks/pgp4/pgp4.ts';
import { createRenamedGthAligner, gthAligner } from '../../blocks/phase-aligner/phase-aligner.ts';
import { quadratureCounter } from '../../blocks/quadrature-counter/quadrature-counter.ts';
import { defineStreamChannels, defineStreamMonitor } from '../../blocks/stream-monitor/stream-monitor.ts';
import { systemMonitor } from '../../blocks/system-monitor/system-monitor.ts';
import { ENCODER_EVENT_CHANNEL } from '../../timing/event-header.ts';
import { CLOCK_COUNT_HZ } from '../../blocks/timing-receiver/timing-receiver.ts';
import { defineTimingRx } from '../../blocks/timing-rx/timing-rx.ts';
import { defineTriggerManager } from '../../blocks/trigger-buffer/trigger-buffer.ts';
import { createIdentityCheck } from '../../blocks/version/identity.ts';
import { defineAxiVersion } from '../../blocks/version/version.ts';

export const ENCODER_FIRMWARE = 0x0203_0000;
export const ENCODER_PIPELINE: EventPipeline = {
  timingRx: 'App.TimingRx',
  eventBuilder: 'App.EventBuilder',
  channel: ENCODER_EVENT_CHANNEL,
};
export const ENCODER_BUFFER = getTriggerBufferPath(ENCODER_PIPELINE);

const core = device('Common firmware core: version registers and the link to the card', {
  AxiVersion: defineAxiVersion('board', {}),
  AxiMicronN25Q: times(2, (i) => stub(0x2_0000 + 0x1_0000 * i, 'The boot flash', { hidden: true })),
  AxiSysMonUltraScale: at(0x1_0000, systemMonitor),
  Pgp4AxiL: at(0x10_0000, definePgp4({ on: 'board', counterBits: 16 })),
  AxisMon: at(
    0x11_0000,
    defineStreamMonitor('Traffic on each virtual channel', {
      TxVc: defineStreamChannels(4),
      RxVc: defineStreamChannels(4, 0x100),
    }),
    { role: 'channel-monitor' },
  ),
  Sfp: ['PGP', 'timing'].map((use, i) => at(0x20_2000 + 0x1000 * i, sfp, { description: `The SFP module for ${use}` })),
});

const app = device('Samples the position at each trigger, and sends it with its timestamp', {
  Fmc: quadratureCounter,
  TimingRx: at(
    0x10_0000,
    defineTimingRx({
      aligners: {
        GthRxAlignCheck: times(2, (i) => at(0x1_0000 * i, gthAligner)),
        GtRxAlignCheck: times(2, (i) => createRenamedGthAligner(`GthRxAlignCheck[${i}]`)),
      },
      triggers: defineTriggerManager(1),
      resetsUserLogic: false,
    }),
  ),
  EventBuilder: at(0x20_0000, defineEventBuilder(['the header', 'the sample', 'the timing message'])),
});

const { nodes: controls, ...options } = definePipelineControls(ENCODER_PIPELINE);
const map = device(
  'The high-rate encoder, on a KCU105',
  { Core: core, App: at(0x8000_0000, app), ...controls },
  options,
);

const detector: DetectorDefinition = {
  defaultName: 'hrencoder',
  sourceName: 'Encoder',
  hasTriggerDelay: true,
  hasPosition: true,
  standAloneCommand: 'BringUpStandAlone',
  slowValues: ['App.Fmc.Position', 'App.Fmc.Angle'],
  createDevices: (getDaq, layout) => ({ Homing: createHomingDevice(getDaq, layout) }),
  async load(board, layout) {
    const { EncoderDetector } = await import('./encoder-kcu105.detector.ts');
    return new EncoderDetector(board, layout, ENCODER_PIPELINE);
  },
};

export const encoderKcu105: BoardDefinition<typeof map> = {
  type: 'encoder-kcu105',
  rootName: 'Root',
  reach: 'srp',
  map,
  timeCounter: { path: 'App.TimingRx.TimingFrameRx.TxClkCount', frequencyHz: CLOCK_COUNT_HZ },
  eventChannels: [ENCODER_EVENT_CHANNEL],
  detector,
  triggerMaster: {
    scope: 'board',
    load: async () => (await import('../../daq/run-control/mini-master.ts')).bindMiniMaster(ENCODER_PIPELINE),
  },
  // oxlint-disable-next-line no-restricted-imports -- Only the emulator calls load().
  model: { role: 'encoder', load: async () => (await import('./encoder-kcu105.model.ts')).EncoderModel },
  suites: {
    counter: {
      load: async () =>
        (await import('../../blocks/quadrature-counter/quadrature-counter.suite.ts')).createCounterSuite,
    },
  },
  identity: createIdentityCheck('encoder-kcu105', 'Core.AxiVersion', ENCODER_FIRMWARE),
};
