import { RO, bool, counter, derived, device, strobe, times, uint } from '../../../tree/model/index.ts';
import type { Format } from '../../../tree/model/value.ts';
import { defineClockFrequency } from '../common/clock-frequency.ts';
import { createRenamedDevice } from '../../renamed-device.ts';

const DESCRIPTION = 'Resets the timing transceiver until it locks at one phase, so that its latency is fixed';
const BINS = 40;
/** The encoder's upstream Python class does not define Mask, so configuration files omit that register. */
const GTH = { lastPhaseBits: 16, isMaskSetting: false } as const;

const defineCommonNodes = (
  format: Format,
  { lastPhaseBits, isMaskSetting }: { lastPhaseBits: 7 | 16; isMaskSetting: boolean },
) => ({
  PhaseTarget: uint(0x100, 'Target phase. Writing this register clears the histogram', { bits: 7, reset: 0x10 }),
  Mask: uint(0x100, 'Bits of the phase that must match', { bit: 8, bits: 7, reset: 126, config: isMaskSetting }),
  ResetLen: uint(0x100, 'Length of each reset', { bit: 16, bits: 4, reset: 3, safe: true }),
  LastPhase: uint(0x104, 'Phase of the last lock', { ...RO, bits: lastPhaseBits }),
  ...defineClockFrequency('TxClkFreqRaw', 'TxClkFreq', 0x108, 'the transmit clock', format),
  ...defineClockFrequency('RxClkFreqRaw', 'RxClkFreq', 0x10c, 'the recovered clock', format),
});

/** lcls-timing-core's GthRxAlignCheck. */
export const gthAligner = device(
  DESCRIPTION,
  {
    PhaseCount: times(BINS, (i) => uint(0, `Lock count at phase ${i}`, { ...RO, bit: 8 * i, bits: 8, hidden: true })),
    ...defineCommonNodes('.3f', GTH),
  },
  { longerInRogue: ['PhaseCount'] },
);

/**
 * Maps the `gthAligner` at `path` for files written by lcls2-pgp-fw-lib fa4e58c or later, which use the names of surf's
 * GtRxAlignCheck.
 */
export const createRenamedGthAligner = (path: string) =>
  createRenamedDevice(
    device(DESCRIPTION, defineCommonNodes('.6f', GTH), {
      upstreamOnly: [
        'Locked',
        'Override',
        'RstRetryCnt',
        'RetryCnt',
        'RefClkFreqRaw',
        'RefClkFreq',
        'PhaseHistRaw',
        'PhaseHist',
      ],
    }),
    path,
  );

/** surf's GtRxAlignCheck. */
export const defineGtAligner = () =>
  device(DESCRIPTION, {
    ...defineCommonNodes('.6f', { lastPhaseBits: 7, isMaskSetting: true }),
    Locked: bool(0x110, 'Locked at the target phase', RO),
    Override: bool(0x114, 'Accepts any phase'),
    RstRetryCnt: strobe(0x118, 'Resets RetryCnt'),
    RetryCnt: counter(0x11c, 'Reset count until lock', { bits: 16, format: 'x' }),
    ...defineClockFrequency('RefClkFreqRaw', 'RefClkFreq', 0x120, 'the reference clock', '.6f'),
    PhaseHistRaw: uint(0x000, 'The histogram of phases', { ...RO, bits: 8, length: BINS, hidden: true }),
    PhaseHist: times(BINS, (i) =>
      derived(`Lock count at phase ${i}`, ['PhaseHistRaw'], (bins: number[]) => bins[i], { type: 'uint' }),
    ),
  });
