import { InputError } from '../../../tree/base/errors.ts';
import {
  type Context,
  RO,
  type WriteHook,
  alarm,
  bool,
  derived,
  device,
  errorCounter,
  int,
  strobe,
  uint,
  variable,
} from '../../../tree/model/index.ts';
import { WHOLE_BOARD } from '../../../tree/model/resources.ts';
import { RESET_COUNTERS } from '../stream-monitor/stream-monitor.ts';
import type { Axis } from './axis.ts';
import { type Calibration, computeAngle } from './calibration.ts';
import { type HomingLoss, LOSSES } from './losses.ts';
import { measureCountRate } from './velocity.ts';

const ERROR_COUNT_OPTIONS = { bits: 8, saturates: true, format: 'x', reset: 0, clearedBy: 'CntRst' } as const;
const definePin = (bit: number, description: string) => bool(0x0c, description, { ...RO, bit });
const defineLatch = (bit: number, description: string) =>
  alarm(0x0c, description, { bit, reset: 0, clearedBy: 'LatchClear' });

function assertNonzeroSign(sign: number): void {
  if (sign === 0) throw new InputError('AngleSign must be 1 or -1; received 0.');
}

function assertFiniteValue(value: number): void {
  if (!Number.isFinite(value)) throw new InputError(`A calibration value must be finite; received ${value}.`);
}

/** Loads the axis module lazily, since most commands do not use it. */
async function loadAxis(context: Context): Promise<Axis> {
  return (await context.clock.hold(import('./axis.ts'))).getAxis(context.device);
}

/** Returns the node options of a calibration value that all processes share for this board. */
const bindCalibration = (key: keyof Calibration) => ({
  type: 'float' as const,
  resources: [WHOLE_BOARD],
  validate: assertFiniteValue,
  get: async (context: Context) => (await (await loadAxis(context)).readCalibration())[key],
  set: async (context: Context, value: number) => (await loadAxis(context)).setCalibration(key, value),
});

/** Returns a hook that stores `loss` before a command clears the field `name`, which is its only indication. */
function createLossHook(name: string, loss: HomingLoss): WriteHook {
  return async (context, { readField }) => {
    if (await readField(context.device.node(name))) await (await loadAxis(context)).recordLoss(loss, readField);
  };
}

/** The loss is stored before the write, so that a process that terminates in between leaves the axis "not homed". */
const WRITE_HOOKS: Record<string, WriteHook> = {
  PositionReset: async (context, { readField }) => (await loadAxis(context)).recordLoss(LOSSES.reset, readField),
  async Polarity(context, { value, readField }) {
    if (value === (await readField(context.device.node('Polarity')))) return;
    await (await loadAxis(context)).recordLoss(LOSSES.polarity, readField);
  },
  LatchClear: createLossHook('Elatch', LOSSES.alarm),
  CntRst: createLossHook('EncErrCnt', LOSSES.quadratureError),
};

/** high-rate-encoder-dev's Fmc. */
export const quadratureCounter = device(
  'Counts the edges of a quadrature encoder',
  {
    Position: int(0x00, 'Position in encoder counts since the last reset', { ...RO, reset: 0, volatile: true }),
    Angle: derived(
      'The position as an angle: sign * counts / scale + offset',
      ['Position', 'CountsPerMicroradian', 'AngleSign', 'AngleOffset'],
      (counts: number, countsPerMicroradian: number, sign: number, offsetMicroradians: number) =>
        computeAngle(counts, { countsPerMicroradian, sign, offsetMicroradians }),
      { units: 'urad', format: '.3f' },
    ),
    Velocity: variable('Angular velocity, from two reads of the position', {
      type: 'float',
      units: 'urad/s',
      format: '.3f',
      async get(context) {
        const microradiansPerCount =
          (await context.get<number>('AngleSign')) / (await context.get<number>('CountsPerMicroradian'));
        return microradiansPerCount * (await measureCountRate(context)) + 0;
      },
    }),
    MissedTrigCnt: errorCounter(
      0x04,
      'Triggers without a sample. Subsequent events contain the wrong sample',
      ERROR_COUNT_OPTIONS,
    ),
    EncErrCnt: errorCounter(0x08, 'A and B changed together, so counts were lost', ERROR_COUNT_OPTIONS),
    X: definePin(0, 'Spare input X'),
    E: definePin(1, 'The read-head alarm is active'),
    P: definePin(2, 'The axis is at its P limit'),
    Q: definePin(3, 'The axis is at its Q limit'),
    A: definePin(4, 'Quadrature input A'),
    B: definePin(5, 'Quadrature input B'),
    Z: definePin(6, 'The read head is on the index mark. Not latched'),
    Elatch: defineLatch(7, 'The read head has raised its alarm, so the position is invalid until the axis is homed'),
    Platch: defineLatch(8, 'The axis has reached its P limit'),
    Qlatch: defineLatch(9, 'The axis has reached its Q limit'),
    Phase: uint(0x0c, "The decoder's state, which follows A and B", { ...RO, bit: 10, bits: 2, hidden: true }),
    PositionReset: strobe(0x10, 'Sets Position to 0', { confirm: 'This loses the home position.', losesHome: true }),
    CntRst: strobe(0x14, 'Zeroes the two error counts', { safe: true }),
    LatchClear: strobe(0x18, 'Clears the latches whose inputs are no longer active'),
    Polarity: bool(0x1c, 'Inverts every input, without reversing the count direction', {
      reset: 0,
      confirm: 'A change of polarity corrupts the count, which loses the home position.',
      losesHome: true,
    }),
    AutoPosRst: bool(0x20, 'Stored and ignored by the firmware: Z does not zero the count', { reset: 0, safe: true }),
    CountsPerMicroradian: variable('Scale from counts to the angle', {
      ...bindCalibration('countsPerMicroradian'),
      min: 1e-9,
    }),
    AngleSign: variable('-1 if the angle decreases as the count increases', {
      ...bindCalibration('sign'),
      type: 'int',
      min: -1,
      max: 1,
      validate: assertNonzeroSign,
    }),
    AngleOffset: variable('The angle at count 0', { ...bindCalibration('offsetMicroradians'), units: 'urad' }),
  },
  { ...RESET_COUNTERS, role: 'quadrature-counter', stage: 'Encoder', beforeWrite: WRITE_HOOKS },
);
