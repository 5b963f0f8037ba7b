import {
  type BoardDefinition,
  RO,
  type WriteHook,
  at,
  bool,
  choice,
  device,
  float,
  int,
  strobe,
  uint,
} from '../../tree/model/index.ts';
import { MAX_HEAD_COUNTS_PER_SECOND } from '../blocks/quadrature-counter/calibration.ts';
import { createIdentityCheck } from '../blocks/version/identity.ts';
import { defineAxiVersion } from '../blocks/version/version.ts';
import { CONDITIONS, FAULTS, toNodeName } from './faults/catalog.ts';

const ON = { reset: 1 } as const;
const ACTION = { access: 'wo', effect: 'anyWrite' } as const;

/** Length of the axis in counts. A longer step is treated as a counter test and has no travel time. */
const AXIS_SPAN_COUNTS = 100e6;
/** Minimum travel time that is emulated. Shorter times are below the interval between two steps of a run. */
const MIN_TRAVEL_MS = 0.1;

/** Waits for the step's travel time at the read head's maximum speed, so that the readout accepts it as motion. */
const waitForAxisTravel: WriteHook = ({ clock, signal }, { value }) => {
  const distanceCounts = Math.abs(Number(value));
  const travelMs = (1000 * distanceCounts) / MAX_HEAD_COUNTS_PER_SECOND;
  return travelMs >= MIN_TRAVEL_MS && distanceCounts <= AXIS_SPAN_COUNTS ? clock.sleep(travelMs, signal) : undefined;
};

const axis = device('Moves the axis under both encoders, and drives the pins of the read head', {
  Place: int(0x00, 'True position of the axis, in counts', RO),
  Motion: choice(0x04, 'Scan oscillates from the current position; Move travels to Target', {
    0: 'Scan',
    1: 'Still',
    2: 'Move',
  }),
  Speed: float(0x08, 'Axis speed. Above 213000 the read head asserts E', { min: 0, max: 1e9, units: 'urad/s' }),
  Span: float(0x0c, 'Length of a scan', { min: 0, max: 1e6, units: 'urad' }),
  Target: int(0x10, 'Target position of Move, in counts'),
  Step: int(0x14, 'Moves the axis instantly by the specified count, without losing edges', ACTION),
  Glitch: uint(0x18, 'Toggles A and B simultaneously, the specified number of times', {
    ...ACTION,
    bits: 16,
    format: 'd',
  }),
  Alarm: bool(0x1c, 'Holds E active'),
  LimitP: bool(0x20, 'Holds P active'),
  LimitQ: bool(0x24, 'Holds Q active'),
  Spare: bool(0x28, 'Holds X active'),
  Index: int(0x2c, 'Start position of the index mark, in counts'),
  IndexWidth: uint(0x30, 'Width of the index mark', { units: 'counts' }),
  FirmwareHomesOnIndex: bool(0x34, 'NOT IN ANY REAL FIRMWARE: Z zeroes the count while AutoPosRst is set'),
});

const plc = device("The absolute encoder's PLC", {
  Running: bool(0x00, 'Enables a packet for each trigger', ON),
  Group: uint(0x04, 'Readout group that triggers the PLC', { bits: 3, format: 'd', reset: 1 }),
  FrameCount: uint(0x08, 'Frame count of the last packet. 0 emulates a restart', {
    bits: 16,
    format: 'd',
    volatile: true,
  }),
  Drop: strobe(0x0c, 'Drops the next packet'),
  Duplicate: strobe(0x10, 'Sends the next packet twice'),
  Reorder: strobe(0x14, 'Swaps the order of the next two packets'),
  Shorten: strobe(0x18, 'Truncates the next packet'),
  Error: uint(0x1c, 'Motion-stage error code in each packet', { bits: 8, format: 'd', reset: 0 }),
});

const fibers = device('Fiber connections. False disconnects a fiber', {
  Pgp: bool(0x0, 'From the encoder to lane 0 of the card', ON),
  EncoderTiming: bool(0x4, 'From link 0 of the XPM to the encoder', ON),
  TdetTiming: bool(0x8, 'From link 1 of the XPM to TDet', ON),
});

const powerCycle = device('Restarts a board in its power-on state', {
  Encoder: strobe(0x0, 'Restarts the encoder'),
  Card: strobe(0x4, 'Restarts the card'),
  Tdet: strobe(0x8, 'Restarts TDet'),
  Xpm: strobe(0xc, 'Restarts the XPM'),
});

const createFlagDevice = (description: string, catalog: Readonly<Record<string, string>>) =>
  device(
    description,
    Object.fromEntries(
      Object.entries(catalog).map(([name, switchDescription], i) => [toNodeName(name), bool(4 * i, switchDescription)]),
    ),
  );

const map = device(
  'Stimuli and faults of the emulated rig',
  {
    Encoder: at(0x1000, axis, { beforeWrite: { Step: waitForAxisTravel } }),
    Plc: at(0x2000, plc),
    Fibre: at(0x3000, fibers),
    PowerCycle: at(0x4000, powerCycle),
    Condition: at(0x5000, createFlagDevice('Rig states that are not firmware faults', CONDITIONS)),
    Fault: at(0x6000, createFlagDevice('Faults of firmware and wiring', FAULTS)),
    AxiVersion: at(0, defineAxiVersion('board', {}), { hidden: true }),
  },
  { config: false },
);

/** The stimuli are defined as a board, so that any link can serve them. */
export const simBoard: BoardDefinition<typeof map> = {
  type: 'sim',
  rootName: 'Sim',
  reach: 'srp',
  map,
  identity: createIdentityCheck('sim', 'AxiVersion'),
};
