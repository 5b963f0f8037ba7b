// Converts the code paths that introspect.py's `trace` reports to a decision tree of terms.
import type { PythonValue } from '../description.ts';
import type { MapNode } from '../map-node.ts';
import type { PythonSession } from '../python-session.ts';
import { decodeScalar } from '../python-value.ts';
import { type Catalog, type DeviceEntry, UntranslatableError, getRelativePath } from './catalog.ts';
import { formatReference } from './format-term.ts';
import { type Input, type Term, type TermType, createConstant, createOperation, inferType } from './term.ts';

export type Session = Pick<PythonSession, 'sendRequest'>;

/**
 * A traced expression: `['constant', VALUE]`, `['variable', PATH, INDEX, READ_ID]`, `['argument']` or `[OPERATOR,
 * ...OPERANDS]`.
 */
export type TracedTerm = readonly [operator: string, ...operands: unknown[]];

/** A traced access to the node at `path`. `index` is -1 unless the access is to one element of an array. */
interface Access {
  readonly path: string;
  readonly index: number;
}

export type TraceEvent =
  | ({ readonly op: 'read'; readonly isCached: boolean } & Access)
  | ({ readonly op: 'write' | 'post' | 'exec'; readonly term: TracedTerm } & Access)
  | { readonly op: 'sleep'; readonly term: TracedTerm }
  | { readonly op: 'branch'; readonly term: TracedTerm; readonly isTaken: boolean }
  | { readonly op: 'return'; readonly term: TracedTerm; readonly printsValue: boolean }
  | { readonly op: 'raise'; readonly exception: string };

/**
 * A decision tree node: the events common to all code paths from event index `start`, followed by a branch or by the
 * end of the function.
 */
export interface DecisionTree {
  readonly start: number;
  readonly events: readonly TraceEvent[];
  readonly branch?: {
    readonly condition: TracedTerm;
    readonly whenTrue: DecisionTree;
    readonly whenFalse: DecisionTree;
  };
}

const FUNCTION_ALIASES: Readonly<Record<string, string>> = { isfinite: 'isFinite' };

function buildDecisionTree(paths: readonly (readonly TraceEvent[])[], start: number): DecisionTree {
  if (paths.length === 0) throw new UntranslatableError('its trace is not deterministic');
  const [path] = paths;
  const end = path.findIndex((event, index) => index >= start && event.op === 'branch');
  const event = path[end];
  if (event?.op !== 'branch') return { start, events: path.slice(start) };
  const buildOutcome = (isTaken: boolean): DecisionTree =>
    buildDecisionTree(
      paths.filter(({ [end]: other }) => other?.op === 'branch' && other.isTaken === isTaken),
      end + 1,
    );
  const branch = { condition: event.term, whenTrue: buildOutcome(true), whenFalse: buildOutcome(false) };
  return { start, events: path.slice(start, end), branch };
}

/**
 * Traces `action` (get, set, exec or a Device method name), and returns its decision tree. Throws an
 * UntranslatableError if any code path raises an exception.
 */
export async function traceNode(session: Session, path: string, action: string): Promise<DecisionTree> {
  const reply = await session.sendRequest<{ reason: string } | { paths: TraceEvent[][] }>('trace', { path, action });
  if ('reason' in reply) throw new UntranslatableError(reply.reason);
  for (const event of reply.paths.flat()) {
    if (event.op !== 'raise') continue;
    throw new UntranslatableError(
      /\bSymbol\b|\ue000|\\ue000/.test(event.exception)
        ? 'it processes a value with Python code that has no equivalent in an expression'
        : `it can raise ${event.exception}`,
    );
  }
  return buildDecisionTree(reply.paths, 0);
}

export function listEvents({ events, branch }: DecisionTree): TraceEvent[] {
  return branch ? [...events, ...listEvents(branch.whenTrue), ...listEvents(branch.whenFalse)] : [...events];
}

function getValueType({ type = 'uint' }: MapNode): TermType {
  return type === 'enum' ? 'uint' : type === 'fixed' ? 'float' : type;
}

export const isNone = (term: TracedTerm): boolean => term[0] === 'constant' && term[1] === null;

/** Converts traced terms for the expressions of one node of `device`, and collects the paths that they use. */
export class TermConverter {
  readonly uses = new Set<string>();
  /** The name that a `read` step binds, by the index of its event. */
  readonly readNames = new Map<number, string>();
  /** The indexes of the read events whose values a converted term uses. */
  readonly usedReads = new Set<number>();
  isArgumentUsed = false;
  private readonly catalog: Catalog;
  private readonly device: DeviceEntry;
  private readonly argument: Input | undefined;

  constructor(catalog: Catalog, device: DeviceEntry, argument?: Input) {
    this.catalog = catalog;
    this.device = device;
    this.argument = argument;
  }

  /** Returns the map node of an accessed variable, and the relative path of the variable or its element. */
  resolveAccess({ path, index }: Access): { node: MapNode; relativePath: string } {
    const { node } = this.catalog.requireNode(path);
    const relativePath = getRelativePath(this.device.path, path);
    if (node.length && index < 0) throw new UntranslatableError(`it accesses the entire array ${relativePath}`);
    if (index >= (node.length ?? Infinity))
      throw new UntranslatableError(`it uses index ${index} of ${relativePath}, whose length is ${node.length}`);
    this.uses.add(path);
    return { node, relativePath: node.length ? `${relativePath}[${index}]` : relativePath };
  }

  convertTerm([operator, ...operands]: TracedTerm): Term {
    if (operator === 'variable') return this.convertVariable(...(operands as [string, number, number]));
    if (operator === 'argument') {
      this.isArgumentUsed = true;
      return this.argument!;
    }
    if (operator === 'constant') {
      const value = decodeScalar(operands[0] as PythonValue);
      if (value === undefined) throw new UntranslatableError('one of its values is None, a list or an object');
      return createConstant(value);
    }
    const terms = operands.map((operand) => this.convertTerm(operand as TracedTerm));
    const [first, second] = terms;
    if (operator === 'join') return terms.reduce((left, right) => createOperation('+', left, right));
    if (operator === 'hex') return createOperation('format', first, createConstant('#x'));
    if (operator === 'fabs') return createOperation('abs', createOperation('float', first));
    if (operator === 'pow') return createOperation('**', createOperation('float', first), second);
    const isPlainText = operator === 'format' && second.kind === 'constant' && !second.value;
    if (isPlainText && inferType(first) === 'string') return first;
    return createOperation(FUNCTION_ALIASES[operator] ?? operator, ...terms);
  }

  private convertVariable(path: string, index: number, readId: number): Input {
    const { node, relativePath } = this.resolveAccess({ path, index });
    if (node.access === 'wo' || node.kind || node.steps)
      throw new UntranslatableError(`it reads Rogue's cached value of the write-only ${relativePath}`);
    this.usedReads.add(readId);
    const text = this.readNames.get(readId) ?? formatReference(relativePath);
    return { kind: 'input', text, type: getValueType(node), path, index };
  }
}
