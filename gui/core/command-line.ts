import { readdirSync } from 'node:fs';
import { InputError } from '../../tree/base/errors.ts';
import { writeFileAtomic } from '../../tree/base/files.ts';
import { quoteString, suggestName } from '../../tree/base/text.ts';
import { completePath, getCompletionParent } from '../../tree/model/completion.ts';
import type { Node } from '../../tree/model/index.ts';
import { isWritable } from '../../tree/model/uses.ts';
import {
  loadConfiguration,
  confirmOverwrite,
  runCommand,
  runSequence,
  saveConfiguration,
  setValue,
} from './actions.ts';
import type { Session } from './session.ts';

interface LineCommand {
  readonly usage: string;
  /** Returns the path that is loaded from a lazy tree before `run`. The default is the whole tree. */
  readonly getPath?: (argumentText: string) => string;
  readonly complete: (session: Session, prefix: string) => string[];
  readonly run: (session: Session, argumentText: string, signal: AbortSignal) => Promise<string | void>;
}

const BUILT_IN_SEQUENCES = ['bringup', 'configure', 'clearreadout', 'start', 'step', 'stop', 'scan', 'home'];

/** In a lazy tree, also starts loading the device of `prefix`, whose children the next completion then lists. */
function completeLoadedPath(session: Session, prefix: string, isCandidate?: (node: Node) => boolean): string[] {
  const { root } = session;
  if (root.tree.isLazy) session.startTask(() => session.loadNodes(root, [getCompletionParent(prefix)], 'children'));
  return completePath(root, prefix, isCandidate);
}

function completeFile(_: Session, prefix: string): string[] {
  const directory = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  try {
    const names = readdirSync(directory || '.', { withFileTypes: true }).map(
      (entry) => `${directory}${entry.name}${entry.isDirectory() ? '/' : ''}`,
    );
    return names.filter((name) => name.startsWith(prefix));
  } catch {
    return [];
  }
}

const createSequenceCommand = (usage: string, isStepwise: boolean): LineCommand => ({
  usage,
  complete: (session, prefix) => [
    ...BUILT_IN_SEQUENCES.filter((name) => name.startsWith(prefix)),
    ...completeFile(session, prefix),
  ],
  run: (session, argumentText, signal) => runSequence(session, argumentText.split(/\s+/), isStepwise, signal),
});

export const LINE_COMMANDS: Record<string, LineCommand> = {
  go: {
    usage: 'PATH: select the node in the tree',
    getPath: (path) => path.replace(/\.$/, ''),
    complete: (session, prefix) => completeLoadedPath(session, prefix),
    run: async (session, path) => session.revealNode(session.root.node(path.replace(/\.$/, ''))),
  },
  set: {
    usage: 'PATH=VALUE',
    getPath: (argumentText) => argumentText.split('=')[0],
    complete: (session, prefix) => completeLoadedPath(session, prefix, isWritable),
    async run(session, argumentText) {
      const [, path, value] = /^([^=]+)=(.*)$/s.exec(argumentText) ?? [];
      if (!path) throw new InputError(`set expects PATH=VALUE; received ${quoteString(argumentText)}.`);
      return setValue(session, session.root.node(path), value.trim());
    },
  },
  exec: {
    usage: 'PATH [ARGUMENT]',
    getPath: (argumentText) => argumentText.split(/\s/)[0],
    complete: (session, prefix) => completeLoadedPath(session, prefix, ({ info }) => info.kind === 'command'),
    async run(session, argumentText, signal) {
      const [, path, argument] = /^(\S+)(?:\s+(.*))?$/s.exec(argumentText) ?? [];
      return runCommand(session, session.root.node(path), argument, signal);
    },
  },
  run: createSequenceCommand('SEQUENCE... [NAME=VALUE...]', false),
  step: createSequenceCommand('SEQUENCE: run one step at a time', true),
  save: {
    usage: 'FILE: save the configuration',
    complete: completeFile,
    run: (session, file) => saveConfiguration(session, file, false),
  },
  state: {
    usage: 'FILE: save the configuration and read-only values',
    complete: completeFile,
    run: (session, file) => saveConfiguration(session, file, true),
  },
  load: { usage: 'FILE: show the differences, then load', complete: completeFile, run: loadConfiguration },
  savelog: {
    usage: 'FILE: save the log as a sequence',
    getPath: () => '',
    complete: completeFile,
    async run(session, file) {
      if (!(await confirmOverwrite(session, file))) return 'Nothing was saved.';
      writeFileAtomic(file, await session.log.formatSequence(), { overwrite: true });
      return `Saved ${file}. Run it with: scamp run ${file}`;
    },
  },
};

/** Prompts for a command line that starts with `prefix`, and runs it. */
export async function openCommandLine(session: Session, signal: AbortSignal, prefix = ''): Promise<string | void> {
  const names = Object.keys(LINE_COMMANDS);
  const completeLine = (text: string): string[] => {
    const [, name, argumentText] = /^(\S*)(?: +(.*))?$/s.exec(prefix + text.trimStart()) ?? [];
    if (argumentText === undefined)
      return names.filter((candidate) => candidate.startsWith(name)).map((candidate) => `${candidate} `);
    return names.includes(name)
      ? LINE_COMMANDS[name]
          .complete(session, argumentText)
          .map((candidate) => `${name} ${candidate}`.slice(prefix.length))
      : [];
  };
  const text = await session.promptText(`:${prefix}`, { complete: completeLine });
  const [, name, argumentText] = /^(\S*)\s*(.*)$/s.exec(`${prefix}${text}`.trim()) ?? [];
  if (!text?.trim()) return undefined;
  if (!names.includes(name)) throw new InputError(`Unknown command ${quoteString(name)}. ${suggestName(name, names)}`);
  if (!argumentText) throw new InputError(`Usage: ${name} ${LINE_COMMANDS[name].usage}`);
  const { getPath, run } = LINE_COMMANDS[name];
  if (session.root.tree.isLazy)
    await session.loadNodes(session.root, [getPath?.(argumentText) ?? ''], getPath ? 'node' : 'descendants');
  return run(session, argumentText, signal);
}
