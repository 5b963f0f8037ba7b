// Compares a candidate translation with untraced pyrogue.
import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { BoardDefinition } from '../../../tree/model/definition.ts';
import type { Node } from '../../../tree/model/node.ts';
import type { ProbeResult, PythonValue } from '../description.ts';
import type { MapNode } from '../map-node.ts';
import { decodeScalar } from '../python-value.ts';
import { joinPath } from '../walk.ts';
import { type Catalog, type DeviceEntry, type Translation, UntranslatableError, getRelativePath } from './catalog.ts';
import {
  type Outcome,
  collectNodes,
  formatSleepEffect,
  formatWriteEffect,
  loadSandbox,
  runInSandbox,
  stringifyJson,
} from './sandbox.ts';
import type { Scalar } from './term.ts';
import type { Session } from './trace.ts';

/**
 * The translation to verify. `name` is the translated node of `device`. `method` is the Device method that it replaces,
 * if it is a hook.
 */
export interface Subject {
  readonly device: DeviceEntry;
  readonly name: string;
  readonly method?: string;
}

/** Returns 16 pseudorandom 32-bit words derived from `seed`. */
const createRandomFill = (seed: number): number[] => [
  ...new Uint32Array(Uint8Array.from(hash('sha512', `${seed}`, 'buffer')).buffer),
];

const RANDOM_FILLS = [1, 2, 3, 4].map(createRandomFill);
/** Memory fills with few set bits, which cover the branches that require a flag or a mode to be 0. */
const SPARSE_FILLS = RANDOM_FILLS.slice(1).map((fill) =>
  fill.map((word, index) => (word & RANDOM_FILLS[0][index] & fill.at(index - 1)!) >>> 0),
);
const FILLS = [[0], [0xffffffff], [1], [0x80808080], [0x7f7f7f7f], ...RANDOM_FILLS, ...SPARSE_FILLS];
/** ASCII memory fills for translations that read strings, since Rogue rejects invalid UTF-8. */
const TEXT_FILLS = [[0], ...RANDOM_FILLS.map((fill) => fill.map((word) => (word & 0x1f1f1f1f) | 0x40404040))];
/** Relative tolerance of float comparisons, for differences between Python's and JavaScript's math libraries. */
const FLOAT_TOLERANCE = 1e-12;

function encodeScalar(value: Scalar | undefined): PythonValue {
  if (typeof value === 'bigint') return { int: `${value}` };
  return typeof value === 'number' ? { float: `${value}` } : (value ?? null);
}

/** Whether scamp's `actual` value of `node` equals Python's `expected` value. */
export function isEqualValue(node: MapNode, actual: unknown, expected: Scalar | undefined): boolean {
  if (expected === undefined) return false;
  if (node.enum) {
    // A duplicate enum label has its code as a suffix.
    const label = node.enum[Number(expected)];
    return actual === label || String(actual).startsWith(label ? `${label} (` : 'INVALID');
  }
  if (typeof actual === 'string' || typeof expected === 'string') return actual === expected;
  if (typeof actual === 'bigint' && typeof expected === 'bigint') return actual === expected;
  const tolerance =
    typeof expected === 'number' && Number.isFinite(expected) ? FLOAT_TOLERANCE * Math.abs(expected) : 0;
  return Object.is(actual, expected) || Math.abs(Number(actual) - Number(expected)) <= tolerance;
}

function listEffects({ operations }: ProbeResult): string[] {
  return operations.flatMap((operation) => {
    if (operation.op === 'sleep') return formatSleepEffect(operation.seconds);
    const { op, address, word } = operation;
    return op === 'write' || op === 'post' ? formatWriteEffect(op, address, word) : [];
  });
}

function describeDifference(expected: ProbeResult, actual: Outcome): string | undefined {
  const expectedEffects = listEffects(expected);
  if (Boolean(expected.exception) !== Boolean(actual.error))
    return actual.error
      ? `scamp fails where pyrogue does not: ${actual.error}`
      : `pyrogue raises ${expected.exception}`;
  if (isDeepStrictEqual(actual.effects, expectedEffects) || (actual.error && actual.effects.length === 0))
    return undefined;
  const index = [...expectedEffects, ''].findIndex((effect, position) => effect !== actual.effects[position]);
  return `operation ${index + 1} is ${expectedEffects[index] ?? 'absent'} in pyrogue, and ${actual.effects[index] ?? 'absent'} in scamp`;
}

function throwMismatch(difference: string): never {
  throw new UntranslatableError(`its translation does not match: ${difference}`);
}

function listArguments({ type, enum: labels, min = 0, max = 0x7f }: NonNullable<MapNode['argument']>): Scalar[] {
  if (labels) return Object.keys(labels).map(BigInt);
  if (type === 'bool' || type === 'string') return type === 'bool' ? [false, true] : ['', 'text'];
  const values = [min, min + 1, max, min + 0.37 * (max - min)];
  return type === 'float' ? values : values.map((value) => BigInt(Math.trunc(value)));
}

/** Compares one translation's values and side effects with pyrogue's. */
class Comparison {
  private readonly session: Session;
  private readonly catalog: Catalog;
  private readonly subject: Subject;
  private readonly board: BoardDefinition;
  private readonly node: MapNode;
  private readonly path: string;
  private readonly dependencies: readonly string[];

  constructor(session: Session, catalog: Catalog, subject: Subject, translation: Translation, board: BoardDefinition) {
    this.session = session;
    this.catalog = catalog;
    this.subject = subject;
    this.board = board;
    this.node = translation.nodes[subject.name];
    this.path = joinPath(subject.device.path, subject.name);
    this.dependencies = catalog.listDependencies(translation.uses);
  }

  async compareNode(): Promise<void> {
    const { node, catalog } = this;
    const readsText = this.dependencies.some((path) => catalog.requireNode(path).node.type === 'string');
    const fills = readsText ? TEXT_FILLS : FILLS;
    if (node.steps ?? node.kind)
      return this.compareWrites('exec', fills, node.argument ? listArguments(node.argument) : [undefined]);
    const values = await this.compareGetter(fills);
    const { description } = catalog.entries.get(this.path)!;
    if (description.mode === 'RO' || description.kind === 'local') return;
    // The scaled floats lie between two codes, where truncation and rounding differ.
    const inputs = values.flatMap((value): Scalar[] =>
      typeof value === 'number' ? [value, value * 0.9871].filter(Number.isFinite) : [value],
    );
    await this.compareWrites('set', fills, [...new Set(inputs)]);
  }

  private probeNode(action: string, fill: readonly number[], argument?: Scalar): Promise<ProbeResult> {
    const { device, method } = this.subject;
    const target = method ? { path: device.path, action: method } : { path: this.path, action };
    const refresh = method ? this.dependencies : [this.path, ...this.dependencies];
    return this.session.sendRequest('probe', {
      ...target,
      argument: encodeScalar(argument),
      memory: { fill },
      refresh,
    });
  }

  /** Compares the getter's result with pyrogue's for each memory fill, and returns pyrogue's values. */
  private async compareGetter(fills: readonly (readonly number[])[]): Promise<Scalar[]> {
    const values: Scalar[] = [];
    const results = await Promise.all(fills.map((fill) => this.probeNode('get', fill)));
    for (const [index, expected] of results.entries()) {
      const actual = await runInSandbox(this.board, fills[index], (root) => root.node(this.path).get());
      const difference = describeDifference(expected, actual);
      if (difference) throwMismatch(difference);
      if (expected.exception) continue;
      const value = decodeScalar(expected.value);
      if (!isEqualValue(this.node, actual.value, value))
        throwMismatch(`pyrogue reads ${value}, and scamp ${String(actual.value)}`);
      values.push(this.node.type === undefined && this.node.offset === undefined ? Number(value) : value!);
    }
    if (values.length === 0) throwMismatch(`pyrogue raises ${results[0].exception}`);
    return values;
  }

  private async compareWrites(
    action: 'set' | 'exec',
    fills: readonly (readonly number[])[],
    inputs: readonly (Scalar | undefined)[],
  ): Promise<void> {
    const labels = (this.node.argument ?? this.node).enum;
    const validInputs = inputs.filter((input) => !labels || Number(input) in labels);
    const cases = Array.from(
      { length: validInputs.length && Math.max(fills.length, validInputs.length) },
      (_, index) => ({
        // The offset pairs each value with a different fill than the one that produced it.
        fill: fills[(index + 1) % fills.length],
        input: validInputs[index % validInputs.length],
      }),
    );
    const results = await Promise.all(cases.map(({ fill, input }) => this.probeNode(action, fill, input)));
    for (const [index, { fill, input }] of cases.entries()) {
      const expected = results[index];
      const actual = await runInSandbox(this.board, fill, async (root) => {
        await root.node(this.path)[action](labels?.[Number(input)] ?? input);
        return this.findDifferentLocal(root, expected);
      });
      const difference = describeDifference(expected, actual) ?? (actual.value as string | undefined);
      if (difference) throwMismatch(difference);
    }
    if (results.every(({ exception }) => exception))
      throwMismatch(`pyrogue raises ${results[0]?.exception ?? 'on every input'}`);
  }

  private async findDifferentLocal(root: Node, { locals = {} }: ProbeResult): Promise<string | undefined> {
    for (const [path, value] of Object.entries(locals)) {
      const isEqual = isEqualValue(
        this.catalog.requireNode(path).node,
        await root.node(path).get(),
        decodeScalar(value),
      );
      if (!isEqual) return `the final value of ${path} differs`;
    }
    return undefined;
  }
}

/** Verifies translations. Instances of one class that have the same translation and fields are compared once. */
export class Verifier {
  private readonly session: Session;
  private readonly catalog: Catalog;
  private readonly verdicts = new Map<string, Promise<void>>();

  constructor(session: Session, catalog: Catalog) {
    this.session = session;
    this.catalog = catalog;
  }

  /** Rejects with an UntranslatableError that describes the first difference from pyrogue. */
  verifyTranslation(subject: Subject, translation: Translation): Promise<void> {
    const { device, name } = subject;
    const nodesByDevice = collectNodes(this.catalog, device, translation);
    const relativeNodes = [...nodesByDevice].map(([{ path }, nodes]) => [
      getRelativePath(device.path, joinPath(path, '_')),
      nodes,
    ]);
    const exactKey = stringifyJson([device.description.class, name, relativeNodes]);
    // Expressions that differ only in array indexes share a key, unless the indexes determine an order of writes.
    const { expression, write = {} } = translation.nodes[name];
    const key = expression && Object.keys(write).length <= 1 ? exactKey.replaceAll(/(?<=\w)\[\d+\]/g, '[]') : exactKey;
    return this.verdicts.getOrInsertComputed(key, async () => {
      const board = loadSandbox(nodesByDevice);
      if (translation.nodes[name].initial === undefined)
        await new Comparison(this.session, this.catalog, subject, translation, board).compareNode();
    });
  }
}
