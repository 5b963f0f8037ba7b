import {
  HARMLESS,
  RO,
  at,
  bool,
  check,
  counter,
  derived,
  device,
  errorCounter,
  pulse,
  strobe,
  times,
  uint,
} from '../../../tree/model/index.ts';
import { defineClockFrequency } from '../common/clock-frequency.ts';
import { defineUpTime } from '../version/version.ts';

export interface Pgp4Options {
  /**
   * Link location. On a PCIe card, a lane may be unused and its controls are writable. A board has one link, with
   * read-only controls.
   */
  readonly on: 'board' | 'card';
  readonly counterBits: 12 | 16;
  /** True for surf 2.60 or later, which adds forward error correction, polarity and uptime registers. */
  readonly fec?: boolean;
}

const SMALL = { bits: 8, saturates: true } as const;
const CONSTANT = { ...RO, format: 'd', bits: 8 } as const;
const defineEventCounter = (offset: number, description: string) => counter(offset, description, SMALL);
const defineErrorCounter = (offset: number, description: string) => errorCounter(offset, description, SMALL);

const fecControls = {
  PGP_FEC_ENABLE_G: bool(0x04, 'Built with forward error correction', { ...RO, bit: 1 }),
  BypassFec: bool(0x0c, 'Sends and receives without error correction', { bit: 7 }),
  TxPolarity: bool(0x0c, 'Inverts the transmit polarity', { bit: 30 }),
  RxPolarity: bool(0x0c, 'Inverts the receive polarity', { bit: 31 }),
  FecInjectBitError: strobe(0x10, 'Injects a single-bit error, to test error correction'),
  ...defineUpTime(0x14, 'the counters were reset'),
};

function defineControls({ on, fec }: Pgp4Options) {
  const access = on === 'card' ? 'rw' : 'ro';
  const flag = { access, reset: 0 } as const;
  const createDriveOptions = (reset: number) =>
    ({ access, bits: 5, reset: on === 'board' ? reset : undefined }) as const;
  return device(
    'Settings of the link',
    {
      CountReset: pulse(0x00, "Resets the link's counters", HARMLESS),
      WRITE_EN_G: bool(0x04, 'The link settings are writable', RO),
      NUM_VC_G: uint(0x04, 'Number of virtual channels', { ...CONSTANT, bit: 8, reset: 4 }),
      STATUS_CNT_WIDTH_G: uint(0x04, 'Width of the status counters', { ...CONSTANT, bit: 16 }),
      ERROR_CNT_WIDTH_G: uint(0x04, 'Width of the error counters', { ...CONSTANT, bit: 24, reset: 8 }),
      SkipInterval: uint(0x08, 'Words between clock-compensation codes', { access, format: 'd', reset: 5000 }),
      Loopback: uint(0x0c, 'Transceiver loopback: 1 and 2 are near-end, 4 and 6 are far-end', { ...flag, bits: 3 }),
      FlowControlDisable: bool(0x0c, 'Ignores remote pause requests', { ...flag, bit: 3 }),
      TxDisable: bool(0x0c, 'Disables the transmitter', { ...flag, bit: 4 }),
      ResetTx: bool(0x0c, 'Holds the transmitter in reset', { ...flag, bit: 5, effect: 'level' }),
      ResetRx: bool(0x0c, 'Holds the receiver in reset; before surf 2.60, the transmitter', {
        ...flag,
        bit: 6,
        effect: 'level',
      }),
      TxDiffCtrl: uint(0x0c, 'Differential swing of the transmitter', { ...createDriveOptions(0x1f), bit: 8 }),
      TxPreCursor: uint(0x0c, 'Transmitter pre-cursor emphasis', { ...createDriveOptions(7), bit: 16 }),
      TxPostCursor: uint(0x0c, 'Transmitter post-cursor emphasis', { ...createDriveOptions(7), bit: 24 }),
      ...(fec ? fecControls : {}),
    },
    { hooks: { CountReset: 'CountReset' }, upstreamOnly: fec ? undefined : Object.keys(fecControls) },
  );
}

function computeBitErrorRate(seconds: number, corrected: number, bypassed: boolean, hertz: number): number {
  if (seconds < 1 || corrected === 0xffff || bypassed || hertz < 1e6) return NaN;
  return Math.max(corrected, 3) / (seconds * hertz * 66);
}

const FEC_COUNT = { bit: 16, bits: 16 } as const;
const fecStatus = {
  phyRxFecLockCnt: counter(0x200, 'Error-correction lock count', FEC_COUNT),
  phyRxFecCorIncCnt: counter(0x204, 'Corrected error count', FEC_COUNT),
  phyRxFecUnCorIncCnt: counter(0x208, 'Uncorrectable error count', FEC_COUNT),
  phyRxFecLock: bool(0x310, 'Error correction is locked', { ...RO, bit: 16 }),
  BitErrorRate: derived(
    'Upper bound of the bit error rate, from the corrected errors',
    ['../Ctrl.UpTimeCnt', 'phyRxFecCorIncCnt', '../Ctrl.BypassFec', 'RxClockFreqRaw'],
    computeBitErrorRate,
    { format: '.3e' },
  ),
};

const defineRxStatus = ({ counterBits: bits, fec }: Pgp4Options) =>
  device(
    'Receiver status',
    {
      RemPauseCnt: times(4, (vc) => counter(4 * vc, `Remote pause count of VC ${vc}`, { bits })),
      RemOverflowCnt: times(4, (vc) => defineErrorCounter(0x040 + 4 * vc, `The remote peer lost data on VC ${vc}`)),
      FrameCnt: counter(0x100, 'Frames received', { bits }),
      OpCodeEnCnt: counter(0x104, 'Op-codes received', { bits }),
      PhyRxActiveCnt: defineEventCounter(0x200, 'Transceiver-active count'),
      PhyRxInitCnt: defineEventCounter(0x204, 'Transceiver restart count'),
      GearboxAlignedCnt: defineEventCounter(0x208, 'Gearbox alignment count'),
      LinkReadyCnt: defineEventCounter(0x20c, 'Link-up count'),
      RemRxLinkReadyCnt: defineEventCounter(0x210, 'Remote link-up count'),
      FrameErrorCnt: defineErrorCounter(0x214, 'Frames were received with errors'),
      LinkDownCnt: defineErrorCounter(0x218, 'The PGP link has gone down'),
      LinkErrorCnt: defineErrorCounter(0x21c, 'The PGP link has had errors'),
      EbOverflowCnt: defineErrorCounter(
        0x220,
        'The elastic buffer overflowed: the local and remote clock frequencies differ too much',
      ),
      CellErrorCnt: defineErrorCounter(0x224, 'Cells were received with errors'),
      CellSofErrorCnt: defineEventCounter(0x228, 'Cells with an unexpected start of frame'),
      CellSeqErrorCnt: defineEventCounter(0x22c, 'Cells out of sequence'),
      CellVersionErrorCnt: defineEventCounter(0x230, 'Cells of another protocol version'),
      CellCrcModeErrorCnt: defineEventCounter(0x234, 'Cells with a different CRC mode'),
      CellCrcErrorCnt: defineEventCounter(0x238, 'Cells with a CRC error'),
      CellEofeErrorCnt: defineEventCounter(0x23c, 'Frames that the sender flagged with EOFE'),
      PhyRxActive: bool(0x310, 'The transceiver is running', RO),
      GearboxAligned: bool(0x310, 'The gearbox is aligned to word boundaries', { ...RO, bit: 2 }),
      LinkReady: bool(0x310, 'Local link ready', { ...RO, bit: 3 }),
      RemRxLinkReady: bool(0x310, 'Remote link ready', { ...RO, bit: 4 }),
      RemLinkData: uint(0x320, 'Side-band data from the remote peer', { ...RO, bits: 48 }),
      RemOpCodeData: uint(0x330, 'The last op-code received', { ...RO, bits: 48 }),
      RemRxPause: uint(0x340, 'VCs paused by the remote peer', { ...RO, bits: 4 }),
      ...defineClockFrequency('RxClockFreqRaw', 'RxClockFrequency', 0x350, 'the receive clock'),
      ...(fec ? fecStatus : {}),
    },
    { upstreamOnly: fec ? undefined : Object.keys(fecStatus) },
  );

const defineTxStatus = ({ counterBits: bits }: Pgp4Options) =>
  device('Transmitter status', {
    LocPauseCnt: times(4, (vc) => counter(4 * vc, `Local pause count of VC ${vc}`, { bits })),
    LocOverflowCnt: times(4, (vc) => defineErrorCounter(0x040 + 4 * vc, `The local receiver lost data on VC ${vc}`)),
    FrameCnt: counter(0x100, 'Frames sent', { bits }),
    OpCodeEnCnt: counter(0x104, 'Op-codes sent', { bits }),
    phyTxActiveCnt: defineEventCounter(0x200, 'Transceiver-active count'),
    LinkReadyCnt: defineEventCounter(0x204, 'Transmitter-ready count'),
    FrameErrorCnt: defineEventCounter(0x208, 'Frames sent with an error flag'),
    phyTxActive: bool(0x310, 'The transceiver is running', RO),
    LinkReady: bool(0x310, 'Transmitter ready', { ...RO, bit: 1 }),
    LocLinkData: uint(0x320, 'Side-band data for the remote peer', { ...RO, bits: 48 }),
    LocOpCodeData: uint(0x330, 'The last op-code sent', { ...RO, bits: 48 }),
    LocTxPause: uint(0x340, 'VCs paused locally', { ...RO, bits: 4 }),
    ...defineClockFrequency('TxClockFreqRaw', 'TxClockFrequency', 0x350, 'the transmit clock'),
  });

/** surf's Pgp4AxiL. */
export function definePgp4(options: Pgp4Options) {
  const checkLink = (isLocalReady: boolean, isRemoteReady: boolean, linkDownCount: number): string | undefined => {
    const isUnused = options.on === 'card' && !isLocalReady && linkDownCount === 0;
    if (isUnused || (isLocalReady && isRemoteReady)) return undefined;
    return isLocalReady
      ? 'The PGP link is down in one direction: the remote receiver is not ready. Check the transmit fiber.'
      : 'The PGP link is down. Check the fiber, and that the remote peer is powered and programmed.';
  };
  return device(
    'A PGP4 link',
    {
      Ctrl: defineControls(options),
      RxStatus: at(0x400, defineRxStatus(options)),
      TxStatus: at(0x800, defineTxStatus(options)),
    },
    {
      role: 'pgp-link',
      stage: 'PGP link',
      health: [check('PgpLink', ['RxStatus.LinkReady', 'RxStatus.RemRxLinkReady', 'RxStatus.LinkDownCnt'], checkLink)],
    },
  );
}
