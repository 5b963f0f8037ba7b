// The persistent state of one counter's axis, and its file format.
import { UnavailableError } from '../../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import type { BootCheckpoint } from './boot.ts';
import { DEFAULT_CALIBRATION, type Calibration } from './calibration.ts';
import type { HomingLoss } from './losses.ts';

const FORMAT_VERSION = 1;

export const HOMING_METHODS = ['now', 'index', 'reference', 'absolute'] as const;
export type HomingMethod = (typeof HOMING_METHODS)[number];

/** A homing result, with the board state that must be unchanged for the result to be valid. */
export interface Home {
  readonly method: HomingMethod;
  readonly uncertaintyCounts: number;
  /** Host time of the homing, in ms since the Unix epoch. */
  readonly homedAtMs: number;
  readonly boot: BootCheckpoint;
  readonly polarity: boolean;
  /** Phase offset, (Position - Phase) mod 4. Undefined if the axis moved too fast for the measurement. */
  readonly phaseOffset?: number;
  /** The absolute encoder's reading at count 0, in urad. Undefined until the first comparison. */
  readonly absoluteAtZero?: number;
}

export interface AxisState extends Calibration {
  /** True if the offset was read from the absolute encoder. Such an offset is invalid after another homing. */
  readonly isOffsetMeasured: boolean;
  readonly home?: Home;
  /** The reason that `home` is undefined: a clause such as "the count was reset". Empty if the axis was never homed. */
  readonly cause: string;
  /** If true, runs are rejected until the axis is homed. */
  readonly isHomingRequired: boolean;
  /** Number of homing losses, used to detect a loss that occurs during a homing. */
  readonly generation: number;
  /** Timestamp of the most recently applied loss record from another state directory. */
  readonly noticeMs: number;
}

export const INITIAL_STATE: AxisState = {
  ...DEFAULT_CALIBRATION,
  isOffsetMeasured: false,
  cause: '',
  isHomingRequired: false,
  generation: 0,
  noticeMs: 0,
};

/** Invalidates the homing. An existing `cause` is replaced only by an alarm. */
export function applyLoss(state: AxisState, { cause, isAlarm = false }: HomingLoss): AxisState {
  return {
    ...state,
    home: undefined,
    cause: state.home || isAlarm ? cause : state.cause,
    isHomingRequired: state.isHomingRequired || isAlarm,
    generation: state.generation + 1,
  };
}

type Validator = (value: unknown) => boolean;
type Validators<T> = Record<keyof T, Validator>;

const isBoolean: Validator = (value) => typeof value === 'boolean';
const isCount: Validator = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const createOptionalValidator = (isValid: Validator) => (value: unknown) => value === undefined || isValid(value);

function findInvalidKey(value: unknown, validators: Record<string, Validator>): string | undefined {
  return Object.keys(validators).find((key) => !validators[key]((value as Record<string, unknown> | null)?.[key]));
}

const BOOT_VALIDATORS: Validators<BootCheckpoint> = { timeMs: Number.isFinite, upSeconds: isCount };

const HOME_VALIDATORS: Validators<Home> = {
  method: (value) => HOMING_METHODS.includes(value as HomingMethod),
  uncertaintyCounts: isCount,
  homedAtMs: Number.isFinite,
  boot: (value) => !findInvalidKey(value, BOOT_VALIDATORS),
  polarity: isBoolean,
  phaseOffset: createOptionalValidator(isCount),
  absoluteAtZero: createOptionalValidator(Number.isFinite),
};

const STATE_VALIDATORS: Validators<AxisState> = {
  countsPerMicroradian: (value) => Number.isFinite(value) && (value as number) > 0,
  sign: (value) => value === 1 || value === -1,
  offsetMicroradians: Number.isFinite,
  isOffsetMeasured: isBoolean,
  home: createOptionalValidator((value) => !findInvalidKey(value, HOME_VALIDATORS)),
  cause: (value) => typeof value === 'string' && escapeControlCharacters(value) === value,
  isHomingRequired: isBoolean,
  generation: isCount,
  noticeMs: Number.isFinite,
};

export function formatAxisState(state: AxisState): string {
  return `${JSON.stringify({ formatVersion: FORMAT_VERSION, ...state }, undefined, 2)}\n`;
}

/** Parses a state file. Invalid content throws an UnavailableError that names `file` and the cause. */
export function parseAxisState(text: string, file: string): AxisState {
  const createStateFileError = (fault: string): UnavailableError =>
    new UnavailableError(`The homing state in ${escapeControlCharacters(file)} ${fault}.`);
  let parsed: AxisState & { formatVersion?: unknown };
  try {
    parsed = { ...JSON.parse(text) };
  } catch {
    throw createStateFileError('is not valid JSON');
  }
  const { formatVersion, ...state } = parsed;
  if (formatVersion !== FORMAT_VERSION) {
    const received = escapeControlCharacters(JSON.stringify(formatVersion) ?? 'none');
    throw createStateFileError(`must have formatVersion ${FORMAT_VERSION}; received ${received}`);
  }
  const invalidKey = findInvalidKey(state, STATE_VALIDATORS);
  if (invalidKey) throw createStateFileError(`has an invalid ${invalidKey}`);
  return state;
}
