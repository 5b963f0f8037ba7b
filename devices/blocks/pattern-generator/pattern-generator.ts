import { RO, choice, counter, device, times, uint } from '../../../tree/model/index.ts';
import { createEnumLabels } from '../../../tree/model/value.ts';
import { getFixedDivisors } from '../../timing/rates.ts';

const STROBE = { bit: 0, effect: 'strobe' } as const;
export const RELOAD = { bit: 0, access: 'wo', effect: 'anyWrite' } as const;
const NEXT = { bits: 64, access: 'wo', reset: 0 } as const;
const defineGeneric = (bit: number, bits: number, description: string) => uint(0x4c, description, { ...RO, bit, bits });

/** The registers common to all TPGMini variants. */
export const patternNodes = {
  BaseControl: uint(0x04, 'Number of timing clock cycles per bucket', { bits: 16, reset: 200 }),
  PulseIdWr: uint(0x58, 'The pulse id that PulseIdSet loads', NEXT),
  PulseIdRd: uint(0x08, 'Current pulse id', { ...RO, bits: 64 }),
  PulseIdSet: uint(0x70, '1 loads PulseIdWr. It reads 0', STROBE),
  TStampWr: uint(0x60, 'The timestamp that TStampSet loads', NEXT),
  TStampRd: uint(0x10, 'Current timestamp', { ...RO, bits: 64 }),
  TStampSet: uint(0x74, '1 loads TStampWr. It reads 0', STROBE),
  FixedRateDiv: times(10, (marker) =>
    uint(0x18 + 4 * marker, `Buckets between fixed-rate markers ${marker}. The firmware has 20 bits, not 32`, {
      bits: 20,
      hidden: true,
      appliedBy: 'RateReload',
      reset: getFixedDivisors('fastest-first')[marker] ?? 0,
    }),
  ),
  RateReload: uint(0x40, 'Any write restarts the dividers with FixedRateDiv', RELOAD),
  NBeamSeq: defineGeneric(0, 6, 'Number of beam sequencers'),
  NControlSeq: defineGeneric(6, 8, 'Number of control sequencers'),
  NArraysBsa: defineGeneric(14, 8, 'Number of beam-synchronous acquisitions'),
  SeqAddrLen: defineGeneric(22, 4, "Width of a sequencer's address"),
  NAllowSeq: defineGeneric(26, 6, 'Number of allow sequencers'),
  TxReset: uint(0x68, '1 resets the transmitter', { ...STROBE, access: 'wo' }),
  CountIntervalReset: uint(0x6c, '1 restarts the counting interval', { ...STROBE, access: 'wo' }),
  PllCnt: counter(0x500, 'Number of PLL state changes', { format: 'x' }),
  ClkCnt: counter(0x504, 'Timing clocks', { format: 'x' }),
  SyncErrCnt: counter(0x508, 'Synchronization errors', { format: 'x' }),
  CountInterval: uint(0x50c, 'Length of the counting interval', { reset: 0x488b }),
  BaseRateCount: uint(0x510, 'Number of buckets in the last counting interval', RO),
};

const parseLabels = (names: string): Record<number, string> => createEnumLabels(names.split(' '));
const createFieldOptions = (bit: number, bits: number, reset = 0, hidden = false) => ({ bit, bits, reset, hidden });
const createBsaOptions = (bit: number, bits: number, reset = 0) => createFieldOptions(bit, bits, reset, true);

/** lcls-timing-core's TPGMiniCore. */
export const patternGenerator = device('Timing pattern generator for standalone operation', {
  TxPolarity: uint(0x00, 'Inverts the transmit polarity', createFieldOptions(1, 1)),
  TxLoopback: uint(0x00, 'Loopback in the transceiver', createFieldOptions(2, 3)),
  TxInhibit: uint(0x00, 'Disables the transmitter', createFieldOptions(5, 1)),
  ...patternNodes,
  NArraysBsa: { ...patternNodes.NArraysBsa, reset: 1 },
  Lcls1BsaNumSamples: uint(0x78, 'LCLS-I acquisition: number of samples', createFieldOptions(0, 12)),
  Lcls1BsaRate: choice(
    0x78,
    'LCLS-I acquisition: rate',
    parseLabels('120Hz 60Hz 30Hz 10Hz 5Hz 1Hz 0.5Hz'),
    createFieldOptions(12, 3),
  ),
  Lcls1BsaTimeSlot: choice(
    0x78,
    'LCLS-I acquisition: timeslot',
    parseLabels('TS1 TS2 TS3 TS4 TS5 TS6'),
    createFieldOptions(15, 3),
  ),
  Lcls1BsaSeverity: choice(
    0x78,
    'LCLS-I acquisition: severity',
    parseLabels('INVALID MAJOR MINOR'),
    createFieldOptions(18, 2),
  ),
  Lcls1BsaEdefSlot: uint(0x78, 'LCLS-I acquisition: event definition slot', createFieldOptions(20, 4)),
  Lcls1BsaNumAvgs: uint(0x78, 'LCLS-I acquisition: samples to average', createFieldOptions(24, 8)),
  Lcls1BsaStart: uint(0x7c, 'Any write starts the LCLS-I acquisition. It reads 0', {
    effect: 'anyWrite',
    volatile: true,
  }),
  BsaCompleteWr: uint(0x50, 'Writing 1 clears the corresponding bit of BsaCompleteRd', {
    bits: 64,
    access: 'wo',
    effect: 'write1ToClear',
  }),
  BsaCompleteRd: uint(0x50, 'Mask of completed acquisitions', { ...RO, bits: 64 }),
  BsaActive: [uint(0x1fc, 'Runs the acquisition', { bit: 0, hidden: true })],
  BsaRateSelMode: [
    choice(0x200, 'Rate source of the acquisition', parseLabels('FixedRate ACRate Sequencer'), createBsaOptions(0, 2)),
  ],
  BsaFixedRate: [
    choice(
      0x200,
      'Fixed rate of the acquisition',
      parseLabels('1MHz 71kHz 10kHz 1kHz 100Hz 10Hz 1Hz'),
      createBsaOptions(2, 4),
    ),
  ],
  BsaACRate: [
    choice(0x200, 'AC rate of the acquisition', parseLabels('60Hz 30Hz 10Hz 5Hz 1Hz 0.5Hz'), createBsaOptions(6, 3)),
  ],
  BsaACTSMask: [uint(0x200, 'AC timeslot mask of the acquisition', createBsaOptions(9, 6, 0x3f))],
  BsaSequenceSelect: [uint(0x200, 'Sequencer index of the acquisition', createBsaOptions(15, 5))],
  BsaSequenceBitSelect: [uint(0x200, 'Bit index in the selected sequencer', createBsaOptions(20, 4))],
  BsaDestMode: [
    choice(
      0x200,
      "Destination mode, with Rogue's labels for file compatibility. The firmware uses the inclusive mask at 0 and the exclusive at 1",
      parseLabels('Dont_Care Inclusive Exclusive'),
      createBsaOptions(24, 2),
    ),
  ],
  BsaDestInclusiveMask: [uint(0x204, 'Beam destinations to include', createBsaOptions(0, 16, 0xffff))],
  BsaDestExclusiveMask: [uint(0x204, 'Beam destinations to exclude', createBsaOptions(16, 16, 0xffff))],
  BsaNtoAvg: [uint(0x208, 'Number of samples per average', createBsaOptions(0, 13, 1))],
  BsaAvgToWr: [uint(0x208, 'Number of averages to record', createBsaOptions(16, 16, 100))],
  BsaMaxSeverity: [
    choice(0x208, 'Maximum accepted severity', parseLabels('NoAlarm Minor Major Invalid'), createBsaOptions(14, 2, 3)),
  ],
});
