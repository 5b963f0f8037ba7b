// Validates the definitions that users' modules return. JavaScript modules are not type-checked.
import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import type { BoardDefinition, DeviceDefinition } from '../model/index.ts';

const LAZY_KEYS = ['model', 'detector', 'triggerMaster'];

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Describes `value` after "received" in an error message. */
export function describeValue(value: unknown): string {
  if (typeof value === 'string') return quoteString(value);
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return 'an array';
  return isRecord(value) ? `an object with the keys {${Object.keys(value).slice(0, 8).join(', ')}}` : String(value);
}

const isDevice = (value: unknown): value is DeviceDefinition =>
  isRecord(value) && value.kind === 'device' && isRecord(value.nodes);

/** Returns `value` if it is a device definition. `subject` starts the error message. */
export function requireDevice(value: unknown, subject: string): DeviceDefinition {
  if (!isDevice(value))
    throw new InputError(`${subject} must be the result of device(); received ${describeValue(value)}.`);
  return value;
}

/** Converts a device or a board definition to a board definition. `defaults` supplies the keys that it omits. */
export function requireBoard(
  value: unknown,
  subject: string,
  defaults: Pick<BoardDefinition, 'type' | 'reach'>,
): BoardDefinition {
  const provided = isDevice(value) ? { map: value } : value;
  if (!isRecord(provided) || !('map' in provided)) {
    const expected = 'the result of device(), or a board definition with a "map"';
    throw new InputError(`${subject} must be ${expected}; received ${describeValue(value)}.`);
  }
  const board: Record<string, unknown> = { ...defaults, rootName: 'Root', ...provided };
  const throwInvalidKeyError = (key: string, expected: string, received: unknown): never => {
    throw new InputError(`${subject}: "${key}" must be ${expected}; received ${describeValue(received)}.`);
  };
  requireDevice(board.map, `${subject}: "map"`);
  for (const key of ['type', 'rootName'])
    if (typeof board[key] !== 'string') throwInvalidKeyError(key, 'a string', board[key]);
  if (board.reach !== 'card' && board.reach !== 'srp') throwInvalidKeyError('reach', '"card" or "srp"', board.reach);
  const lazyParts = [
    ...LAZY_KEYS.map((key) => [key, board[key]] as const),
    ...Object.entries(board.suites ?? {}).map(([name, suite]) => [`suites.${name}`, suite] as const),
  ];
  for (const [key, part] of lazyParts) {
    if (part !== undefined && !(isRecord(part) && typeof part.load === 'function'))
      throwInvalidKeyError(key, 'an object with a "load" function', part);
  }
  return board as unknown as BoardDefinition;
}
