// A batch in which a derived value reads other nodes to compute its assignments.
import { asScampError } from '../base/errors.ts';
import { Lock } from '../base/lock.ts';
import { decode, encode } from '../model/codec.ts';
import type { Assignment } from '../model/node.ts';
import { createRejectedBatchError } from '../model/uses.ts';
import type { Value } from '../model/value.ts';
import type { Board } from './board.ts';
import { FieldNode } from './field-node.ts';
import type { LocalNode } from './local-node.ts';
import type { LocalTree } from './local-tree.ts';
import { DerivedNode } from './software-nodes.ts';
import type { Space } from './space.ts';

/** The effects of a field that holds the value that is written to it. */
const HOLDING_EFFECTS: ReadonlySet<string | undefined> = new Set([undefined, 'level', 'anyWrite']);

interface PendingBits {
  readonly mask: number;
  readonly bits: number;
}

/** Returns `roots` and the distinct nodes that they reference, directly or through other derived values. */
function collectNodes(
  roots: readonly LocalNode[],
  getReferences: (node: DerivedNode) => readonly LocalNode[],
): LocalNode[] {
  // A Set also iterates over the elements that are added during the iteration.
  const nodes = new Set(roots);
  for (const node of nodes)
    if (node instanceof DerivedNode) for (const reference of getReferences(node)) nodes.add(reference);
  return [...nodes];
}

/** Expands derived values. Their inputs have the values that the earlier assignments of the batch will write. */
class BatchExpander {
  readonly assignments: Assignment[] = [];
  private readonly tree: LocalTree;
  private readonly pendingWords = new Map<Space, Map<number, PendingBits>>();
  private readonly pendingVariables = new Map<LocalNode, Value>();

  constructor(tree: LocalTree) {
    this.tree = tree;
  }

  async addAssignment(node: LocalNode, input: unknown): Promise<void> {
    const accessError = node.getAccessError('set');
    if (accessError) throw accessError;
    const value = node.check(input);
    if (node instanceof DerivedNode) {
      for (const [target, targetInput] of node.getAssignments(value, await this.readInputs(node.writeInputs)))
        await this.addAssignment(target, targetInput);
      return;
    }
    this.assignments.push([node, input]);
    if (node instanceof FieldNode) this.addPendingBits(node, value);
    else this.pendingVariables.set(node, value);
  }

  private addPendingBits(field: FieldNode, value: Value): void {
    const { space, address, definition } = field;
    // A strobe or a latch does not hold the value that is written, and a write-only field may share a status's bits.
    if (definition.access !== 'rw' || !HOLDING_EFFECTS.has(definition.effect)) return;
    const words = this.pendingWords.getOrInsert(space, new Map());
    for (const { index, mask, bits } of encode(definition, value)) {
      const previous = words.get(address + 4 * index) ?? { mask: 0, bits: 0 };
      words.set(address + 4 * index, { mask: previous.mask | mask, bits: (previous.bits & ~mask) | bits });
    }
  }

  private async readInputs(inputs: readonly LocalNode[]): Promise<Value[]> {
    const sources = collectNodes(inputs, (derived) => derived.inputs).filter((node) => !(node instanceof DerivedNode));
    const values = new Map<LocalNode, Value>();
    const fieldsWithPendingBits = new Set(
      sources.filter((node) => node instanceof FieldNode && this.hasPendingBits(node)),
    );
    for (const { node, value, error } of await this.tree.read(
      sources.filter((source) => !fieldsWithPendingBits.has(source)),
    )) {
      if (error) throw error;
      values.set(node as LocalNode, this.pendingVariables.get(node as LocalNode) ?? value!);
    }
    for (const field of fieldsWithPendingBits) values.set(field, await this.readWithPendingBits(field as FieldNode));
    const getValue = (node: LocalNode): Value =>
      values.getOrInsertComputed(node, () =>
        (node as DerivedNode).evaluateInputs((node as DerivedNode).inputs.map(getValue)),
      );
    return inputs.map(getValue);
  }

  private hasPendingBits({ space, address, wordCount }: FieldNode): boolean {
    const words = this.pendingWords.get(space);
    return Array.from({ length: wordCount }).some((_, index) => words?.has(address + 4 * index));
  }

  private async readWithPendingBits(field: FieldNode): Promise<Value> {
    const words = Uint32Array.from(await this.tree.words(field), (word, index) => {
      const pending = this.pendingWords.get(field.space)?.get(field.address + 4 * index);
      return pending ? (word & ~pending.mask) | pending.bits : word;
    });
    return decode(field.definition, words, 0);
  }
}

/** Reads the inputs of the derived values in `assignments`, and returns assignments to fields and variables only. */
export async function expandAssignments(assignments: readonly Assignment[], tree: LocalTree): Promise<Assignment[]> {
  const expander = new BatchExpander(tree);
  try {
    for (const [node, input] of assignments) await expander.addAssignment(node as LocalNode, input);
  } catch (error) {
    throw createRejectedBatchError([asScampError(error)], assignments.length);
  }
  return expander.assignments;
}

/** The boards of every node that a write to `derivedNodes` reads or assigns. */
export function listReferencedBoards(derivedNodes: readonly DerivedNode[]): (Board | undefined)[] {
  const nodes = collectNodes(derivedNodes, ({ inputs, writeInputs, targets }) => [
    ...inputs,
    ...writeInputs,
    ...targets,
  ]);
  return nodes.map(({ device }) => device.board);
}

/** Runs `operation` while no other operation of this tree runs, and no other process writes to `boards`. */
export function runAtomically(
  tree: LocalTree,
  boards: ReadonlySet<Board>,
  operation: () => Promise<void>,
): Promise<void> {
  const locks = tree.listLocks();
  return Lock.runWithLocks(locks, async () => {
    using hostLocks = new DisposableStack();
    // A fixed order prevents a deadlock between two processes.
    for (const board of [...boards].sort((a, b) => a.url.localeCompare(b.url))) {
      if (board.hostLock && !board.readOnly) hostLocks.use(await board.hostLock.pin());
    }
    await Lock.runWithNestedLocks(locks, operation);
  });
}
