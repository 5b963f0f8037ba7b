// Compares the fields of a generated map with pyrogue's variables, on mock memory with random contents.
import { type Raw, decode, getWordCount } from '../../tree/model/codec.ts';
import { type DeviceDefinition, type FieldDefinition, forEachMember } from '../../tree/model/definition.ts';
import type { Scalar } from '../../tree/model/value.ts';
import type { ProbeOperation, ProbeResult, PythonValue, RemoteDescription } from './description.ts';
import type { PythonSession } from './python-session.ts';
import { decodeInteger, decodeScalar } from './python-value.ts';
import { joinPath } from './walk.ts';

/** Memory fill pattern for each test read of a variable. A string is compared only where its bytes are valid UTF-8. */
const READ_FILLS = ['ones', 'random', 'random', 'random', 'ascii'] as const;

export interface Difference {
  readonly path: string;
  readonly expected: string;
  readonly actual: string;
}

export interface RegisterCheck {
  /** Number of values compared. */
  readonly valueCount: number;
  /** The first mismatch with pyrogue for each variable that differs. */
  readonly differences: Difference[];
  /** Paths of the variables for which pyrogue raised an exception, or made no transaction, in every probe. */
  readonly uncheckedPaths: string[];
}

interface LocatedField {
  readonly field: FieldDefinition;
  readonly address: number;
}

/** A value in pyrogue, and the transactions that read or wrote it. */
interface Sample {
  readonly value: PythonValue | undefined;
  readonly operations: readonly ProbeOperation[];
}

function locateFields(map: DeviceDefinition): Map<string, LocatedField> {
  const fields = new Map<string, LocatedField>();
  const visitDevice = (device: DeviceDefinition, devicePath: string, base: number): void =>
    forEachMember(device, (name, member) => {
      const path = joinPath(devicePath, name);
      if (member.kind === 'field') fields.set(path, { field: member, address: base + member.offset });
      else if (member.kind === 'device')
        visitDevice(member, path, (member.via || member.link ? 0 : base) + member.offset);
    });
  visitDevice(map, '', 0);
  return fields;
}

/**
 * Returns the values to write to a write-only variable: its minimum and maximum and, for an integer, a bit pattern
 * within that range.
 */
function listWriteValues(
  { minimum, maximum, enum: labels }: RemoteDescription,
  { type }: FieldDefinition,
): PythonValue[] {
  if (type === 'string') return ['a'];
  if (type === 'float') return [1.5];
  if (labels) return labels.slice(-2).map(([code]) => code);
  const max = decodeScalar(maximum);
  return [minimum, maximum, ...(typeof max === 'bigint' ? [{ int: String(max / 3n) }] : [])];
}

function decodeOperations({ field, address }: LocatedField, operations: readonly ProbeOperation[]): readonly Scalar[] {
  const words = new Uint32Array(getWordCount(field));
  // A typed array ignores an index that is out of range.
  for (const operation of operations)
    if ('word' in operation) words[(operation.address - address) / 4] = operation.word;
  return [decode(field.enum ? { ...field, type: 'uint' } : field, words, 0)].flat();
}

function isSameScalar(field: FieldDefinition, actual: Scalar, expected: PythonValue | undefined): boolean {
  if (field.type === 'string') return actual === expected;
  if (field.type === 'float' || field.type === 'fixed') return Object.is(actual, Number(decodeScalar(expected)));
  const integer = decodeInteger(expected);
  // The code of an enum is unsigned.
  return (
    integer !== undefined && BigInt(actual as Raw) === (field.enum ? BigInt.asUintN(field.bits, integer) : integer)
  );
}

function findDifference(path: string, located: LocatedField, { value, operations }: Sample): Difference | undefined {
  const expected: readonly (PythonValue | undefined)[] = Array.isArray(value) ? value : [value];
  const actual = decodeOperations(located, operations);
  if (actual.length !== expected.length)
    return { path, expected: `${expected.length} elements`, actual: `${actual.length} elements` };
  const index = actual.findIndex((element, position) => !isSameScalar(located.field, element, expected[position]));
  if (index < 0) return undefined;
  return {
    path,
    expected: String(decodeScalar(expected[index]) ?? 'no number or string'),
    actual: String(actual[index]),
  };
}

/** Compares each of `variables`, by path, with its field in `map`. A write-only variable is compared by writing it. */
export async function checkRegisters(
  session: Pick<PythonSession, 'sendRequest'>,
  variables: ReadonlyMap<string, RemoteDescription>,
  map: DeviceDefinition,
): Promise<RegisterCheck> {
  const fields = locateFields(map);
  let seed = 0;
  const probeVariable = (path: string, variable: RemoteDescription, field: FieldDefinition): Promise<Sample>[] => {
    const sendProbe = (parameters: object): Promise<ProbeResult> =>
      session.sendRequest('probe', { path, ...parameters });
    if (variable.mode !== 'WO')
      return READ_FILLS.map((fill) => sendProbe({ action: 'get', memory: { fill, seed: seed++ } }) as Promise<Sample>);
    return listWriteValues(variable, field).map(async (element) => {
      const value = variable.numValues > 0 ? Array.from({ length: variable.numValues }, () => element) : element;
      const { exception, operations } = await sendProbe({ action: 'set', argument: value });
      return { value: exception ? undefined : value, operations };
    });
  };
  const checks = Array.from(variables, async ([path, variable]) => {
    const located = fields.get(path)!;
    const samples = (await Promise.all(probeVariable(path, variable, located.field))).filter(
      ({ value, operations }) => value !== undefined && operations.length > 0,
    );
    const difference = samples.map((sample) => findDifference(path, located, sample)).find(Boolean);
    return { path, sampleCount: samples.length, difference };
  });
  const results = await Promise.all(checks);
  return {
    valueCount: results.reduce((sum, { sampleCount }) => sum + sampleCount, 0),
    differences: results.flatMap(({ difference }) => difference ?? []),
    uncheckedPaths: results.filter(({ sampleCount }) => sampleCount === 0).map(({ path }) => path),
  };
}
