import type { Cancel } from '../../../base/clock.ts';
import { asScampError } from '../../../base/errors.ts';
import type { ExecOptions, ReportCallback } from '../../../model/node.ts';
import type { Value } from '../../../model/value.ts';
import type { RogueConnection } from './connection.ts';
import type { RogueNode } from './nodes.ts';
import { convertResult, convertToPython } from './values.ts';
import { appendUnknownOutcome } from './writer.ts';

const PROGRESS_PERIOD_MS = 1000;

function convertArgument({ definition: { type } }: RogueNode, argument: Value | undefined): unknown {
  if (argument === undefined || !type) return null;
  const pythonArgument = convertToPython(type, argument);
  // Rogue parses a string argument of an enum as a label.
  return type.enumKeys && typeof pythonArgument === 'string' ? argument : pythonArgument;
}

function startProgressReports({ path, tree: { clock } }: RogueNode, report: ReportCallback | undefined): Cancel {
  const startMs = clock.nowMs();
  const reportProgress = (): void => {
    report?.(`Waiting for Rogue to finish ${path}: ${Math.round((clock.nowMs() - startMs) / 1000)} s`, 'progress');
    cancelTimer = clock.after(PROGRESS_PERIOD_MS, reportProgress);
  };
  let cancelTimer = clock.after(PROGRESS_PERIOD_MS, reportProgress);
  return () => cancelTimer();
}

/**
 * Sends `command` synchronously, and resolves to its result. `signal` aborts the wait, but does not cancel the command.
 */
export async function callCommand(
  connection: Pick<RogueConnection, 'sendRequest'>,
  command: RogueNode,
  argument: Value | undefined,
  { signal, report }: ExecOptions,
): Promise<Value | undefined> {
  using cleanup = new DisposableStack();
  cleanup.defer(startProgressReports(command, report));
  const abort = Promise.withResolvers<never>();
  const onAbort = (): void => {
    report?.(`Rogue cannot cancel ${command.path}, so it continues to run.`);
    abort.reject(signal?.reason);
  };
  signal?.addEventListener('abort', onAbort);
  cleanup.defer(() => signal?.removeEventListener('abort', onAbort));
  const request = { path: command.roguePath, attribute: '__call__', args: [convertArgument(command, argument)] };
  const reply = connection.sendRequest(request, { isCommand: true }).catch((error) => {
    throw appendUnknownOutcome(asScampError(error), 'The command may or may not have completed.');
  });
  return convertResult(await Promise.race([reply, abort.promise]));
}
