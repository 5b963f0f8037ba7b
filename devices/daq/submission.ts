// A run-control command and its settings, serialized as one JSON message.
import { resolve } from 'node:path';
import { InputError } from '../../tree/base/errors.ts';
import { formatList } from '../../tree/base/text.ts';
import type { Node } from '../../tree/model/index.ts';
import type { RunSettings } from './request.ts';

const COMMANDS = ['Configure', 'Start', 'Step', 'RunScan', 'Record'] as const;

export interface Submission {
  readonly command: (typeof COMMANDS)[number];
  readonly settings: RunSettings;
  /** The argument of Step. */
  readonly events?: number;
  /** Request id, returned in the recording's summary so that a client can identify its recording. */
  readonly id?: string;
}

/**
 * Returns the argument of RunControl.Submit. `root` is the parent of RunControl. A wildcard in `settings` selects its
 * first match. Undefined values are omitted, and a relative output directory is resolved in the calling process.
 */
export function formatSubmission(root: Node, { settings, ...rest }: Submission): string {
  const entries = Object.entries(settings)
    .filter(([, input]) => input !== undefined)
    .map(([pattern, input]) => {
      const [node] = root.find(pattern);
      const value = node.check(input);
      const path = root.path ? node.path.slice(root.path.length + 1) : node.path;
      return [path, node.info.isFilePath && value ? resolve(String(value)) : value];
    });
  return JSON.stringify({ ...rest, settings: Object.fromEntries(entries) });
}

export function parseSubmission(text: string): Submission {
  let submission: Partial<Submission> | null;
  try {
    submission = JSON.parse(text);
  } catch (error) {
    throw new InputError(`A submission must be JSON: ${(error as Error).message}.`);
  }
  const { command, settings = {}, events, id } = submission ?? {};
  if (!command || !COMMANDS.includes(command))
    throw new InputError(
      `A submission's "command" must be ${formatList(COMMANDS)}; received ${JSON.stringify(command)}.`,
    );
  if (typeof settings !== 'object' || settings === null || Array.isArray(settings))
    throw new InputError(
      `A submission's "settings" must be an object of values by path; received ${JSON.stringify(settings)}.`,
    );
  return { command, settings, events, id };
}
