// Translates the getter and setter of a LinkVariable to a field, an affine value or an expression.
import { isDeepStrictEqual } from 'node:util';
import { convertCommonKeys } from '../convert-device.ts';
import type { MapNode } from '../map-node.ts';
import { type Catalog, type NodeEntry, type Translation, UntranslatableError, getRelativePath } from './catalog.ts';
import { formatTerm } from './format-term.ts';
import { getValueKeys } from './locals.ts';
import { type Term, inferType, matchInteger, matchLowBits, matchOperands, mergeBranches } from './term.ts';
import { type DecisionTree, TermConverter } from './trace.ts';

type Assignment = readonly [path: string, value: Term];

function mergeGetterBranches({ events, branch }: DecisionTree, converter: TermConverter): Term {
  if (events.some(({ op }) => op !== 'read' && op !== 'return'))
    throw new UntranslatableError('its getter writes or sleeps');
  const last = events.at(-1);
  if (last?.op === 'return') return converter.convertTerm(last.term);
  const { condition, whenTrue, whenFalse } = branch!;
  const outcomes = [mergeGetterBranches(whenTrue, converter), mergeGetterBranches(whenFalse, converter)] as const;
  if (outcomes.filter((outcome) => inferType(outcome) === 'string').length === 1)
    throw new UntranslatableError('its getter returns both text and numbers');
  return mergeBranches(converter.convertTerm(condition), ...outcomes);
}

function mergeSetterBranches({ events, branch }: DecisionTree, converter: TermConverter): Assignment[] {
  if (events.some(({ op }) => op === 'sleep' || op === 'exec'))
    throw new UntranslatableError('its setter sleeps or runs a command');
  const assignments = events.flatMap((event): Assignment[] =>
    event.op === 'write' || event.op === 'post'
      ? [[converter.resolveAccess(event).relativePath, converter.convertTerm(event.term)]]
      : [],
  );
  if (!branch) return assignments;
  const condition = converter.convertTerm(branch.condition);
  const whenTrue = mergeSetterBranches(branch.whenTrue, converter);
  const whenFalse = mergeSetterBranches(branch.whenFalse, converter);
  if (
    !isDeepStrictEqual(
      whenTrue.map(([path]) => path),
      whenFalse.map(([path]) => path),
    )
  )
    throw new UntranslatableError('its setter writes different variables for different values');
  const merged = whenTrue.map(([path, term], index): Assignment => [
    path,
    mergeBranches(condition, term, whenFalse[index][1]),
  ]);
  return [...assignments, ...merged];
}

/** Matches `(source >> shift) & mask` of an unsigned field of the same device, and returns the field of those bits. */
function matchSlice(catalog: Catalog, { device }: NodeEntry, getter: Term, isWritable: boolean): MapNode | undefined {
  const mask = matchLowBits(getter);
  if (!mask) return undefined;
  const [source = mask.operand, shiftTerm] = matchOperands(mask.operand, '>>');
  if (source.kind !== 'input') return undefined;
  const { entry, node } = catalog.requireNode(source.path!);
  const shift = shiftTerm ? Number(matchInteger(shiftTerm)) : 0;
  const { offset, bit = 0, bits = 32, strideBits = bits, byteOrder, bitOrder, bulk, volatile } = node;
  const isPlain = entry.device === device && source.type === 'uint' && offset !== undefined && !byteOrder && !bitOrder;
  if (!isPlain || !(shift + mask.bits <= bits) || (isWritable && node.access === 'ro')) return undefined;
  const start = 8 * offset + bit + Math.max(source.index!, 0) * strideBits + shift;
  return {
    offset: 4 * Math.floor(start / 32),
    bit: start % 32,
    bits: mask.bits,
    overlap: true,
    ...(!isWritable && { access: 'ro' }),
    ...(bulk === false && { bulk }),
    ...(volatile && isWritable && { volatile }),
  };
}

const matchNumber = (term: Term | undefined): number | undefined =>
  term?.kind === 'constant' && typeof term.value !== 'string' ? Number(term.value) : undefined;

/** Matches `source * scale + add`. Such a value is writable if its source is, and rounds to the nearest integer. */
function matchAffineTransform(
  catalog: Catalog,
  { device }: NodeEntry,
  getter: Term,
  setter: Assignment[],
): MapNode | undefined {
  const [minuend, subtrahend] = matchOperands(getter, '-');
  const [product = minuend ?? getter, addend] = matchOperands(getter, '+');
  const add = subtrahend ? -matchNumber(subtrahend)! : addend ? matchNumber(addend)! : 0;
  const [source, factor] = matchOperands(product, '*');
  const scale = matchNumber(factor);
  if (source?.kind !== 'input' || !scale || !Number.isFinite(scale + add) || inferType(getter) !== 'float')
    return undefined;
  const { node } = catalog.requireNode(source.path!);
  const isRounded = setter.length === 1 && matchOperands(setter[0][1], 'round').length === 1;
  if (node.initial !== undefined || (node.access === 'ro' ? setter.length > 0 : !isRounded)) return undefined;
  const from = `${getRelativePath(device.path, source.path!)}${node.length ? `[${source.index}]` : ''}`;
  return { from, scale, ...(add && { add }) };
}

/** Returns the candidate translations, the simplest first. `setterTree` is undefined for a read-only value. */
export function translateLink(
  catalog: Catalog,
  entry: NodeEntry,
  getterTree: DecisionTree,
  setterTree?: DecisionTree,
): Translation[] {
  const { description, device } = entry;
  const getterConverter = new TermConverter(catalog, device);
  const getter = mergeGetterBranches(getterTree, getterConverter);
  if (getterConverter.uses.size === 0) throw new UntranslatableError('its getter reads no variable');
  const type = inferType(getter);
  const setterConverter = new TermConverter(catalog, device, { kind: 'input', text: 'value', type });
  const setter = setterTree ? mergeSetterBranches(setterTree, setterConverter) : [];
  if (setterTree && setter.length === 0) throw new UntranslatableError('its setter writes no variable');

  const valueKeys = getValueKeys(description, type);
  const { type: _, ...displayKeys } = valueKeys;
  const write = Object.fromEntries(setter.map(([path, term]) => [path, formatTerm(term)]));
  const slice = matchSlice(catalog, entry, getter, setter.length > 0);
  const affine = matchAffineTransform(catalog, entry, getter, setter);
  const nodes = [
    slice && { ...slice, ...valueKeys },
    affine && { ...affine, ...displayKeys },
    { expression: formatTerm(getter), ...(type === 'float' ? displayKeys : valueKeys), ...(setterTree && { write }) },
  ];
  const uses = [...getterConverter.uses.union(setterConverter.uses)];
  return nodes
    .filter((node) => node !== undefined)
    .map((node) => ({
      nodes: { [description.name]: { ...convertCommonKeys(description, device.description), ...node } },
      uses,
    }));
}
