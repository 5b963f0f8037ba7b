import { InputError, RefusedError } from '../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../tree/base/text.ts';
import { type Confirmer, confirmNodes, runWithConfirmer } from '../../tree/model/confirmation.ts';
import type { Node } from '../../tree/model/index.ts';
import { shutdownSignal } from './shutdown.ts';

export async function promptYesNo(question: string): Promise<boolean> {
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Reads and mode changes fail on a closed terminal.
  for (const emitter of [terminal, process.stdin]) emitter.on('error', () => {});
  const response = await terminal
    .question(`${escapeControlCharacters(question)} [y/N] `, { signal: shutdownSignal })
    .catch(() => '');
  terminal.close();
  shutdownSignal.throwIfAborted();
  return /^y(es)?$/i.test(response.trim());
}

/** Returns a confirmation callback. `outcome` describes the state of the boards if the user declines. */
export function createConfirmer(outcome: string): Confirmer {
  return async ({ path, loss }) => {
    if (!process.stdin.isTTY) throw new InputError(`${path}: ${loss} To proceed, add --yes. ${outcome}`);
    if (!(await promptYesNo(`${path}: ${loss} Proceed?`))) throw new RefusedError(outcome);
  };
}

/** Prompts for each of `nodes` that has `confirm`, unless `yes` is set. Rejects after a shutdown request. */
export async function requireConfirmation(nodes: readonly Node[], { yes }: { yes?: boolean }): Promise<void> {
  if (!yes) await confirmNodes(nodes, createConfirmer('Nothing was written.'));
  shutdownSignal.throwIfAborted();
}

/** Prompts for `nodes` before `operation` starts, and for any other node immediately before `operation` uses it. */
export async function runWithConfirmation<T>(
  nodes: readonly Node[],
  options: { yes?: boolean },
  operation: () => Promise<T>,
): Promise<T> {
  await requireConfirmation(nodes, options);
  if (options.yes) return operation();
  return runWithConfirmer(createConfirmer('That step was not run; any earlier steps were.'), nodes, operation);
}
