import { runAsCleanup } from '../base/call-context.ts';
import type { Clock } from '../base/clock.ts';
import { ScampError, SeveralErrors, flattenErrors } from '../base/errors.ts';
import type { Node } from '../model/node.ts';
import type { Value } from '../model/value.ts';

export interface Measurement {
  readonly name: string;
  readonly value: Value;
  readonly units?: string;
  readonly min?: number | bigint;
  readonly max?: number | bigint;
}

export interface RunContext {
  readonly clock: Clock;
  readonly signal: AbortSignal | undefined;
  readonly report: (text: string) => void;
  readonly measure: (measurement: Measurement) => void;
}

/** One validated, executable step. */
export interface Action {
  readonly title: string;
  /** The source file, line and column, or the name of a built-in sequence. */
  readonly location: string;
  /** The nodes that the step sets or runs, for confirmation prompts. */
  readonly targets?: readonly Node[];
  readonly run: (context: RunContext) => Promise<unknown>;
}

export interface Block {
  readonly steps: readonly Step[];
  readonly times?: number;
  /** Cleanup steps, which run after `steps` whether those succeed, fail or abort. */
  readonly cleanup?: readonly Step[];
}

export type Step = Action | Block;

export function listActions(step: Step): Action[] {
  return 'run' in step ? [step] : [...step.steps, ...(step.cleanup ?? [])].flatMap(listActions);
}

export interface Runner extends RunContext {
  /** Called and awaited before each action, as for single-stepping. */
  readonly before: (action: Action, isCleanup: boolean) => void | Promise<void>;
}

export async function runStep(step: Step, runner: Runner, isCleanup = false): Promise<void> {
  if ('run' in step) return runAction(step, runner, isCleanup);
  const failures: unknown[] = [];
  try {
    for (let iteration = 0; iteration < (step.times ?? 1); iteration++)
      for (const childStep of step.steps) await runStep(childStep, runner, isCleanup);
  } catch (error) {
    failures.push(error);
  }
  // Cleanup ignores the abort signal, and continues after a failed step.
  for (const childStep of step.cleanup ?? [])
    await runStep(childStep, { ...runner, signal: undefined }, true).catch((error) => failures.push(error));
  const areScampErrors = failures.every((failure) => failure instanceof ScampError);
  if (failures.length > 1 && areScampErrors) throw new SeveralErrors(failures.flatMap(flattenErrors));
  if (failures.length > 0) throw failures[0];
}

/** Emulated boards respond synchronously, so the runner yields to the event loop to receive SIGINT. */
const ACTIONS_PER_TICK = 256;
let actionCount = 0;

async function runAction(action: Action, runner: Runner, isCleanup: boolean): Promise<void> {
  if (++actionCount % ACTIONS_PER_TICK === 0) await runner.clock.hold(new Promise(setImmediate));
  runner.signal?.throwIfAborted();
  await runner.before(action, isCleanup);
  try {
    await (isCleanup ? runAsCleanup(() => action.run(runner)) : action.run(runner));
  } catch (error) {
    throw error instanceof ScampError ? error.withContext(`${action.location}: ${action.title}`) : error;
  }
}
