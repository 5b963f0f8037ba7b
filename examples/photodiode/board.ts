// A photodiode digitizer: one custom block beside the stock version, timing and event builder blocks.
import { RO, at, check, choice, device, uint } from 'scamp';
import { axiVersion, defineEventBuilder, timingRx } from 'scamp/blocks';
import { DAMAGE, defineDetectorBoard } from 'scamp/daq';

const MAX_BIAS_VOLTS = 60;

const checkBias = (volts: number) =>
  volts > MAX_BIAS_VOLTS ? `Bias is ${volts} V; the diode breaks down above ${MAX_BIAS_VOLTS} V.` : undefined;

const digitizer = device(
  'Digitizes the photodiode pulse at each trigger',
  {
    Gain: choice(0x00, 'Amplifier gain', { 0: 'x1', 1: 'x4', 2: 'x16' }, { bits: 2, reset: 0 }),
    Bias: uint(0x04, 'Reverse bias', { bits: 8, units: 'V', reset: 40 }),
    LastCharge: uint(0x08, 'Charge of the last pulse, in ADC counts', RO),
  },
  { health: [check('Bias', ['Bias'], checkBias)] },
);

export default defineDetectorBoard({
  type: 'photodiode',
  map: device('A photodiode digitizer', {
    AxiVersion: axiVersion,
    Digitizer: at(0x1_0000, digitizer),
    TimingRx: at(0x10_0000, timingRx),
    EventBuilder: at(0x20_0000, defineEventBuilder(['the header', 'the sample', 'the timing message'])),
  }),
  firmware: { axiVersion: 'AxiVersion', name: 'Photodiode', version: 0x0100_0000 },
  pipeline: { timingRx: 'TimingRx', eventBuilder: 'EventBuilder', channel: 1 },
  detector: {
    name: 'photodiode',
    sample: {
      bytes: 13,
      columns: {
        charge: { offset: 0, type: 'UINT32' },
        waveform: { offset: 4, type: 'UINT16', length: 4 },
        saturated: { offset: 12, type: 'UINT8' },
      },
    },
    configValues: ['Digitizer.Gain', 'Digitizer.Bias'],
    slowValues: ['Digitizer.LastCharge'],
    markDamage(batch) {
      const saturated = batch.getColumn('saturated', 'UINT8');
      for (let row = 0; row < batch.count; row++) if (saturated[row]) batch.damage[row] |= DAMAGE.UserDefined;
    },
  },
  model: { load: async () => (await import('./model.ts')).PhotodiodeModel },
  suites: { photodiode: { usesRuns: true, load: async () => (await import('./suite.ts')).createPhotodiodeSuite } },
});
