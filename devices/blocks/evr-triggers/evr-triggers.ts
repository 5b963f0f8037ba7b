import { at, bool, choice, counter, device, times, uint } from '../../../tree/model/index.ts';

const RATE_TYPES = { 0: 'FixedRates', 1: 'AcRates', 2: 'ControlWord', 3: 'INVALID' } as const;
const BEAM = { 0: 'BeamRequest', 1: 'NotBeamRequest', 2: 'All', 3: 'Invalid' } as const;

const channel = device('Selects pulses from the timing pattern', {
  EnableReg: bool(0x0, 'Enables the channel'),
  RateType: choice(0x4, 'Rate type', RATE_TYPES, { bit: 11, bits: 2 }),
  RateSel: uint(0x4, 'Rate selection: marker or event code', { bits: 11 }),
  DestType: choice(0x4, 'Beam requirement', BEAM, { bit: 29, bits: 2 }),
  DestSel: uint(0x4, 'Beam destinations', { bit: 13, bits: 16 }),
  Count: counter(0x8, 'Pulses selected', { format: 'x' }),
});

const trigger = device("Sets the delay, width and polarity of a channel's pulses", {
  EnableTrig: bool(0x0, 'Enables the output', { bit: 31 }),
  Source: uint(0x0, 'Source channel', { bits: 4 }),
  Polarity: choice(0x0, 'Leading edge of the output', { 0: 'Falling', 1: 'Rising' }, { bit: 16 }),
  ComplEn: choice(
    0x0,
    'Combines this output with the complementary output. Rogue maps this field one bit too high',
    { 0: 'Disabled', 1: 'Enabled' },
    { bit: 28 },
  ),
  ComplAnd: choice(
    0x0,
    'Logic function that combines the two outputs. Rogue maps this field one bit too high',
    { 0: 'LogicOR', 1: 'LogicAND' },
    { bit: 29 },
  ),
  Delay: uint(0x4, 'Output delay, in timing clocks', { bits: 28 }),
  Width: uint(0x8, 'Pulse width, in timing clocks', { bits: 28 }),
});

export const defineEvrChannels = (count: number) => ({
  EvrV2ChannelReg: times(count, (index) => at(0x100 * index, channel)),
});

/** lcls-timing-core's EvrV2CoreTriggers. */
export const defineEvrTriggers = (count: number) =>
  device('Triggers derived directly from the timing pattern, without an XPM', {
    ...defineEvrChannels(count),
    EvrV2TriggerReg: times(count, (index) => at(0x1000 + 0x100 * index, trigger)),
  });
