// Prompts before a node with `confirm` is written or run, including from a command, a hook or a sequence.
import { AsyncLocalStorage } from 'node:async_hooks';
import { RefusedError } from '../base/errors.ts';
import { Lock } from '../base/lock.ts';
import type { Node } from './node.ts';

export interface ConfirmationRequest {
  readonly path: string;
  /** The node's `confirm` text. */
  readonly loss: string;
}

/** Resolves if the user accepts. Its rejection fails the write or the command. */
export type Confirmer = (request: ConfirmationRequest) => Promise<void>;

const confirmerScope = new AsyncLocalStorage<Confirmer | undefined>();

/**
 * Returns the active Confirmer, or undefined if prompts are disabled: in a script, with --yes, and inside a confirmed
 * operation.
 */
export const getConfirmer = (): Confirmer | undefined => confirmerScope.getStore();

/** Runs an operation that needs no further confirmation. */
export const runConfirmed = <T>(operation: () => T): T => confirmerScope.run(undefined, operation);

/** Joins the distinct `texts`, for the `confirm` of a node that uses other nodes. */
export function joinConfirmTexts(texts: readonly (string | undefined)[]): string | undefined {
  return [...new Set(texts.filter(Boolean))].join(' ') || undefined;
}

export async function confirmNodes(nodes: readonly Node[], confirmer: Confirmer): Promise<void> {
  for (const node of new Set(nodes)) {
    const loss = await node.confirmation();
    if (loss !== undefined) await confirmer({ path: node.path, loss });
  }
}

/** Returns a Confirmer that calls `confirmer` once for each path, and one call at a time. */
function serializePrompts(confirmer: Confirmer, confirmedNodes: readonly Node[]): Confirmer {
  const responses = new Map(confirmedNodes.map(({ path }) => [path, Promise.resolve()]));
  const lock = new Lock();
  return (request) => responses.getOrInsertComputed(request.path, () => lock.enqueue(() => confirmer(request)));
}

/** Runs `operation`, and calls `confirmer` before it first uses a node with `confirm` that is not in `confirmedNodes`. */
export function runWithConfirmer<T>(
  confirmer: Confirmer,
  confirmedNodes: readonly Node[],
  operation: () => Promise<T>,
): Promise<T> {
  let hasSettled = false;
  const confirmDuringOperation: Confirmer = async (request) => {
    if (hasSettled)
      throw new RefusedError(`${request.path} requires confirmation, but the calling command has already returned.`);
    await confirmer(request);
  };
  return confirmerScope
    .run(serializePrompts(confirmDuringOperation, confirmedNodes), operation)
    .finally(() => (hasSettled = true));
}

/**
 * Confirms the nodes that `getNodes` returns, then runs `operation`, which writes or executes them. The confirmation
 * also covers nested operations.
 */
export function guardOperation<T>(getNodes: () => readonly Node[], operation: () => Promise<T>): Promise<T> {
  const confirmer = getConfirmer();
  const guardedNodes = confirmer ? getNodes().filter(({ info }) => info.confirm !== undefined) : [];
  if (!confirmer || guardedNodes.length === 0) return operation();
  return confirmNodes(guardedNodes, confirmer).then(() => runConfirmed(operation));
}
