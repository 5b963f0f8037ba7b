// Parses the arguments that name and construct a pyrogue class.
import { existsSync } from 'node:fs';
import { InputError } from '../../tree/base/errors.ts';
import { quoteString } from '../../tree/base/text.ts';

/** The parameters of introspect.py's `build`. */
export interface ClassSource {
  /** A module name, or the path of a .py file. */
  readonly module: string;
  readonly className: string;
  /** The constructor's keyword arguments, each a Python literal or else a string. */
  readonly args: Readonly<Record<string, string>>;
}

const DOTTED_NAME = /^[\p{ID_Start}_]\p{ID_Continue}*(\.[\p{ID_Start}_]\p{ID_Continue}*)*$/u;

function parseKeywordArguments(assignments: readonly string[]): ClassSource['args'] {
  const args = new Map<string, string>();
  for (const assignment of assignments) {
    const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/s.exec(assignment) ?? [];
    if (!name) throw new InputError(`--arg must be NAME=VALUE; received ${quoteString(assignment)}.`);
    if (args.has(name)) throw new InputError(`--arg ${name} is specified twice.`);
    args.set(name, value);
  }
  return Object.fromEntries(args);
}

/** Parses `MODULE:CLASS` and the `NAME=VALUE` arguments of the constructor. */
export function parseClassSource(text: string, assignments: readonly string[]): ClassSource {
  const [, module = '', className = ''] = /^(.+):([^:]+)$/s.exec(text) ?? [];
  const isFile = module.endsWith('.py');
  if (!DOTTED_NAME.test(className) || !(isFile || DOTTED_NAME.test(module))) {
    throw new InputError(
      `The class must be MODULE:CLASS, such as surf.axi:AxiVersion or board.py:Top; received ${quoteString(text)}.`,
    );
  }
  if (isFile && !existsSync(module)) throw new InputError(`The Python file ${quoteString(module)} does not exist.`);
  return { module, className, args: parseKeywordArguments(assignments) };
}
