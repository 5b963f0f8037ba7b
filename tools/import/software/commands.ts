// Translates a command's trace to a strobe, a pulse or a posted write, or else to steps.
import { isDeepStrictEqual } from 'node:util';
import { convertCommonKeys } from '../convert-device.ts';
import { locateField } from '../convert-variable.ts';
import type { PythonValue, RemoteDescription } from '../description.ts';
import type { MapNode, MapStep } from '../map-node.ts';
import { decodeInteger, decodeScalar } from '../python-value.ts';
import {
  type Catalog,
  type DeviceEntry,
  type NodeEntry,
  type Translation,
  UntranslatableError,
  createUniqueName,
} from './catalog.ts';
import { formatTerm } from './format-term.ts';
import { getLimitKeys, getTypeKeys, toMapScalar } from './locals.ts';
import { type Input, type TermType, getScalarType } from './term.ts';
import { type DecisionTree, TermConverter, type TraceEvent, type TracedTerm, isNone, listEvents } from './trace.ts';

type WriteEvent = Extract<TraceEvent, { op: 'write' | 'post' | 'exec' }>;

/** The field through which a RemoteCommand's steps write the command's register. */
interface HelperField {
  readonly commandPath: string;
  readonly name: string;
}

const isWriteEvent = (event: TraceEvent): event is WriteEvent => ['write', 'post', 'exec'].includes(event.op);

const matchTracedInteger = ([operator, value]: TracedTerm): bigint | undefined =>
  operator === 'constant' ? decodeInteger(value as PythonValue) : undefined;

export const listWrites = (tree: DecisionTree): WriteEvent[] => listEvents(tree).filter(isWriteEvent);

/**
 * Throws an UntranslatableError if the command prints or returns a value, which steps would discard, or writes no
 * register.
 */
function assertWritesAreOnlyOutput(catalog: Catalog, tree: DecisionTree): void {
  const returns = listEvents(tree).filter((event) => event.op === 'return');
  if (returns.some(({ printsValue }) => printsValue)) throw new UntranslatableError('it prints a value');
  if (returns.some(({ term }) => !isNone(term))) throw new UntranslatableError('it returns a value');
  // A command that only sets local variables has an effect only through the Python code that reads them.
  if (!listWrites(tree).some(({ path }) => catalog.entries.get(path)?.description.kind !== 'local'))
    throw new UntranslatableError('it writes no register');
}

/**
 * Sets `access: rw` on each read-only LocalVariable that `tree` writes, such as a run state, since steps can set only
 * writable variables.
 */
function makeLocalsWritable(catalog: Catalog, tree: DecisionTree): void {
  for (const { path } of listWrites(tree)) {
    if (catalog.entries.get(path)?.description.kind !== 'local') continue;
    const { node } = catalog.requireNode(path);
    if (node.access === 'ro') Object.assign(node, { access: 'rw', config: false });
  }
}

function createWriteStep(event: WriteEvent, converter: TermConverter, helper?: HelperField): MapStep {
  const { node, relativePath: path } =
    event.path === helper?.commandPath
      ? { node: {} as MapNode, relativePath: helper.name }
      : converter.resolveAccess(event);
  if (event.op === 'exec') {
    if (isNone(event.term) || !node.argument) return { exec: { path } };
    return { exec: { path, argument: formatTerm(converter.convertTerm(event.term)) } };
  }
  if (node.kind ?? node.steps) {
    if (matchTracedInteger(event.term) === BigInt(node.value ?? 1)) return { exec: { path } };
    throw new UntranslatableError(`it writes the register of the command ${path} directly`);
  }
  const term = converter.convertTerm(event.term);
  // A literal for an enum could be mistaken for a numeric label.
  const label = term.kind === 'constant' ? node.enum?.[Number(term.value)] : undefined;
  if (label && Object.values(node.enum!).filter((other) => other === label).length === 1) return { [path]: label };
  if (term.kind !== 'constant' || node.enum) return { [path]: { expression: formatTerm(term) } };
  return {
    [path]: toMapScalar(typeof term.value === 'boolean' && node.type !== 'bool' ? BigInt(term.value) : term.value),
  };
}

function createSleepStep(seconds: TracedTerm, converter: TermConverter): MapStep {
  const term = converter.convertTerm(seconds);
  if (term.kind !== 'constant') throw new UntranslatableError('its sleep duration is not a constant');
  return { sleep: Number((Number(term.value) * 1000).toPrecision(12)) };
}

function createBranchSteps(
  branch: NonNullable<DecisionTree['branch']>,
  converter: TermConverter,
  helper?: HelperField,
): MapStep[] {
  const whenTrue = createSteps(branch.whenTrue, converter, helper);
  const whenFalse = createSteps(branch.whenFalse, converter, helper);
  const sharedSuffix: MapStep[] = [];
  while (whenTrue.length > 0 && isDeepStrictEqual(whenTrue.at(-1), whenFalse.at(-1))) {
    sharedSuffix.unshift(whenTrue.pop()!);
    whenFalse.pop();
  }
  if (whenTrue.length + whenFalse.length === 0) return sharedSuffix;
  const condition = formatTerm(converter.convertTerm(branch.condition));
  const when =
    whenTrue.length === 0
      ? { condition: `!(${condition})`, steps: whenFalse }
      : { condition, steps: whenTrue, ...(whenFalse.length > 0 && { else: whenFalse }) };
  return [{ when }, ...sharedSuffix];
}

function createSteps(
  { start, events, branch }: DecisionTree,
  converter: TermConverter,
  helper?: HelperField,
): MapStep[] {
  for (const index of events.keys()) converter.readNames.set(start + index, `read${start + index}`);
  const steps = branch ? createBranchSteps(branch, converter, helper) : [];
  // Events are converted in reverse order, so that all uses of a read are known before the read is converted.
  for (const [index, event] of [...events.entries()].toReversed()) {
    if (isWriteEvent(event)) steps.unshift(createWriteStep(event, converter, helper));
    else if (event.op === 'sleep') steps.unshift(createSleepStep(event.term, converter));
    else if (event.op === 'read') {
      const isUsed = converter.usedReads.delete(start + index);
      // An unused read of the hardware remains, since it may have a side effect.
      if (isUsed || !event.isCached)
        steps.unshift({ read: { path: converter.resolveAccess(event).relativePath, as: `read${start + index}` } });
    }
  }
  return steps;
}

/** Matches a RemoteCommand that writes one constant, or one constant and then 0, to the command's register. */
function matchCommandField(path: string, { events, branch }: DecisionTree): MapNode | undefined {
  const writes = events.slice(0, -1);
  if (branch || !writes.every(isWriteEvent) || writes.some((write) => write.path !== path)) return undefined;
  const [value, secondValue] = writes.map(({ term }) => matchTracedInteger(term));
  const sequence = writes.map(({ op }) => op).join();
  const isPulse = sequence === 'write,write' && secondValue === 0n;
  const kind = sequence === 'write' ? 'strobe' : sequence === 'post' ? 'posted' : isPulse ? 'pulse' : undefined;
  return kind && value !== undefined ? { kind, value: Number(value) } : undefined;
}

function getArgumentType({ description }: NodeEntry): TermType {
  if (description.kind === 'remote') return description.base.includes('Int') ? 'int' : 'uint';
  const defaultValue = decodeScalar(description.default) ?? 0n;
  return typeof defaultValue === 'bigint' ? 'int' : getScalarType(defaultValue);
}

function createArgument(entry: NodeEntry): MapNode['argument'] {
  const typeKeys = getTypeKeys(entry.description, getArgumentType(entry));
  const value = decodeScalar(entry.description.default);
  return {
    ...typeKeys,
    ...getLimitKeys(entry.description, typeKeys.type),
    ...(value !== undefined && { default: typeKeys.enum?.[Number(value)] ?? toMapScalar(value) }),
  };
}

function locateCommand(command: RemoteDescription): MapNode {
  return { ...locateField(command), ...(command.base[0].endsWith('BE') && { byteOrder: 'big' }) };
}

/** Returns the candidate translations, the simplest first. Each is created only if the previous one is rejected. */
export function* translateCommand(catalog: Catalog, entry: NodeEntry, tree: DecisionTree): Generator<Translation> {
  const { path, description, device } = entry;
  assertWritesAreOnlyOutput(catalog, tree);
  const { config: _, ...commonKeys } = convertCommonKeys(description, device.description);
  const nodes: Record<string, MapNode> = {};
  let helper: HelperField | undefined;
  if (description.kind === 'remote') {
    const location = locateCommand(description);
    const { kind, value } = matchCommandField(path, tree) ?? {};
    // Without `value`, a strobe of several bits is a writable mask.
    const field = { ...commonKeys, ...location, kind, ...((value !== 1 || location.bits !== 1) && { value }) };
    if (kind) yield { nodes: { [description.name]: field }, uses: [] };
    if (listWrites(tree).some((write) => write.path === path)) {
      helper = {
        commandPath: path,
        name: createUniqueName(device, `${description.name.replaceAll(/\W/g, '_')}Register`),
      };
      const effect: MapNode = location.bits === 1 ? { access: 'wo', reset: 0 } : { kind: 'strobe' };
      nodes[helper.name] = {
        description: `The register of ${description.name}`,
        hidden: true,
        config: false,
        ...location,
        ...effect,
      };
    }
  }
  const argument: Input = { kind: 'input', text: 'argument', type: getArgumentType(entry) };
  const converter = new TermConverter(catalog, device, argument);
  const steps = createSteps(tree, converter, helper);
  makeLocalsWritable(catalog, tree);
  const command = { ...commonKeys, ...(converter.isArgumentUsed && { argument: createArgument(entry) }), steps };
  yield { nodes: { [description.name]: command, ...nodes }, uses: [...converter.uses] };
}

/** Translates a Device method, such as `countReset`, to the hidden command `name`. */
export function translateMethod(catalog: Catalog, device: DeviceEntry, name: string, tree: DecisionTree): Translation {
  assertWritesAreOnlyOutput(catalog, tree);
  const converter = new TermConverter(catalog, device);
  const steps = createSteps(tree, converter);
  makeLocalsWritable(catalog, tree);
  return { nodes: { [name]: { hidden: true, steps } }, uses: [...converter.uses] };
}
