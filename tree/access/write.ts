import { type ScampError, SeveralErrors, flattenErrors, asScampError, combineErrors } from '../base/errors.ts';
import { encode } from '../model/codec.ts';
import type { Assignment } from '../model/node.ts';
import { createRejectedBatchError } from '../model/uses.ts';
import type { Value } from '../model/value.ts';
import type { Board } from './board.ts';
import { expandAssignments, listReferencedBoards, runAtomically } from './dependent-write.ts';
import { FieldNode } from './field-node.ts';
import type { LocalNode } from './local-node.ts';
import type { LocalTree } from './local-tree.ts';
import { Lock } from '../base/lock.ts';
import { DerivedNode, VariableNode } from './software-nodes.ts';
import type { Space } from './space.ts';
import { createWordChange, checkChange } from './word-change.ts';
import { checkPlannedWrite, checkSoftwareWrite, isClaimCheckRequired } from './write-guard.ts';
import { WriteRun } from './write-run.ts';

type Step = WriteRun | readonly [VariableNode, Value];

const getBoard = (step: Step): Board | undefined =>
  step instanceof WriteRun ? step.space.board : step[0].device.board;
const hasSetter = (step: Step): boolean => !(step instanceof WriteRun) && step[0].definition.set !== undefined;

/**
 * Validates all `assignments`, then writes them in order until a step fails. It queues on the locks of all affected
 * boards before its first `await`, and holds them until it returns.
 */
export async function writeAssignments(
  assignments: readonly Assignment[],
  tree: LocalTree,
  dryRun: boolean,
): Promise<void> {
  const batchSize = assignments.length;
  const { steps, dependentNodes } = planSteps(assignments, batchSize);
  // A dry run does not read, since a read may have a side effect, or select a bank.
  if (dryRun || dependentNodes.length === 0) return executeSteps(steps, tree, batchSize, dryRun);
  const boards = new Set(
    [...steps.map(getBoard), ...listReferencedBoards(dependentNodes)].filter((board) => board !== undefined),
  );
  await runAtomically(tree, boards, async () =>
    executeSteps(planSteps(await expandAssignments(assignments, tree), batchSize).steps, tree, batchSize, false),
  );
}

async function executeSteps(
  steps: readonly Step[],
  tree: LocalTree,
  batchSize: number,
  dryRun: boolean,
): Promise<void> {
  const errors: ScampError[] = [];
  // A setter may access any board, and would deadlock with a later batch that holds that board and waits for this one.
  const locks =
    !dryRun && steps.some(hasSetter)
      ? tree.listLocks()
      : steps.map((step) => (step instanceof WriteRun ? step.space.board : step[0].device).lock);
  await Lock.runWithLocks(locks, async () => {
    checkWords(steps, errors);
    if (errors.length === 0 && !dryRun) await checkBoards(steps, errors);
    if (errors.length === 0 && !dryRun && steps.map(getBoard).some(isClaimCheckRequired))
      await checkClaims(steps, errors);
    if (errors.length > 0) throw createRejectedBatchError(errors, batchSize);
    if (dryRun) return;
    const storedNodes: VariableNode[] = [];
    try {
      await writeSteps(steps, tree, batchSize === 1, storedNodes);
    } finally {
      if (storedNodes.length > 0) tree.onVariablesStored?.(storedNodes);
    }
  });
}

/**
 * Executes the steps. Consecutive WriteRuns on one board share one host lock acquisition. Holding two host locks could
 * deadlock two processes. Each stored variable is appended to `storedNodes`.
 */
async function writeSteps(
  steps: readonly Step[],
  tree: LocalTree,
  isSingleAssignment: boolean,
  storedNodes: VariableNode[],
): Promise<void> {
  for (const [index, step] of steps.entries()) {
    const board = getBoard(step);
    try {
      if (step instanceof WriteRun) await step.write(tree.clock);
      else await Lock.runWithNestedLocks(hasSetter(step) ? tree.listLocks() : [], () => step[0].storeValue(step[1]));
    } catch (error) {
      board?.hostLock?.release();
      const failures = flattenErrors(asScampError(error));
      throw isSingleAssignment ? combineErrors(failures) : new SeveralErrors(failures, formatOutcome(steps, index));
    }
    if (!(step instanceof WriteRun)) storedNodes.push(step[0]);
    const next = steps.at(index + 1);
    if (!(next instanceof WriteRun) || next.space.board !== board) board?.hostLock?.release();
  }
}

/** Throws if an assignment is invalid. `steps` omits `dependentNodes`, whose assignments depend on a read. */
function planSteps(
  assignments: readonly Assignment[],
  batchSize: number,
): { steps: Step[]; dependentNodes: DerivedNode[] } {
  const errors: ScampError[] = [];
  const dependentNodes: DerivedNode[] = [];
  const steps: Step[] = [];
  const addAssignment = (node: LocalNode, input: unknown): void => {
    const accessError = node.getAccessError('set');
    if (accessError) throw accessError;
    const value = node.check(input);
    if (node instanceof VariableNode) steps.push([node, value]);
    else if (node instanceof DerivedNode && node.writeInputs.length > 0) dependentNodes.push(node);
    else if (node instanceof DerivedNode)
      for (const [target, item] of node.getAssignments(value)) addAssignment(target, item);
    else if (node instanceof FieldNode) {
      const changes = encode(node.definition, value).map((part) => createWordChange(node, part));
      const last = steps.at(-1);
      if (last instanceof WriteRun && last.canAppend(node, changes)) last.appendField(node, value, changes);
      else steps.push(new WriteRun(node, value, changes));
    }
  };
  for (const [node, input] of assignments) {
    try {
      addAssignment(node as LocalNode, input);
    } catch (error) {
      errors.push(asScampError(error));
    }
  }
  if (errors.length > 0) throw createRejectedBatchError(errors, batchSize);
  return { steps, dependentNodes };
}

function checkWords(steps: readonly Step[], errors: ScampError[]): void {
  const addressesBySpace = new Map<Space, Set<number>>();
  for (const step of steps) {
    if (!(step instanceof WriteRun)) continue;
    const writtenAddresses = addressesBySpace.getOrInsert(step.space, new Set());
    for (const change of step.changes) {
      try {
        checkChange(step.space, change, writtenAddresses.has(change.address) ? -1 : 0);
        writtenAddresses.add(change.address);
      } catch (error) {
        errors.push(asScampError(error));
      }
    }
  }
}

/** Checks write access to every board first, so that a rejection by one cannot leave another partially written. */
async function checkBoards(steps: readonly Step[], errors: ScampError[]): Promise<void> {
  const runs = steps.filter((step) => step instanceof WriteRun);
  for (const [board, run] of new Map(runs.toReversed().map((step) => [step.space.board, step]))) {
    try {
      await board.checkWriteAccess();
    } catch (error) {
      errors.push(run.changes[0].fields[0].addLocation(asScampError(error)));
    }
  }
}

/** Reports the first rejection only, since a configuration file would repeat it for hundreds of values. */
async function checkClaims(steps: readonly Step[], errors: ScampError[]): Promise<void> {
  const pendingValues = new Map<FieldNode, Value>();
  try {
    for (const step of steps) {
      if (!(step instanceof WriteRun)) {
        const [variable] = step;
        await checkSoftwareWrite(variable, variable.definition.resources ?? variable.device.resources);
        continue;
      }
      for (const [field, value] of step.listAssignments()) {
        await checkPlannedWrite(field, value, pendingValues);
        pendingValues.set(field, value);
      }
    }
  } catch (error) {
    errors.push(asScampError(error));
  }
}

function formatOutcome(steps: readonly Step[], failedIndex: number): string {
  const getValueCount = (step: Step): number => (step instanceof WriteRun ? step.valueCount : 1);
  const failed = steps[failedIndex];
  const totalCount = steps.reduce((sum, step) => sum + getValueCount(step), 0);
  const precedingCount = steps.slice(0, failedIndex).reduce((sum, step) => sum + getValueCount(step), 0);
  const sentCount = precedingCount + (failed instanceof WriteRun ? failed.sentValueCount : 0);
  return `${sentCount} of ${totalCount} values were written, in order, before the failure.`;
}
