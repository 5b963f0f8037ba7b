import type { Command } from 'commander';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import type { Node } from '../../../tree/model/index.ts';
import { checkArgument, findMatches } from '../../../tree/model/uses.ts';
import { type Value, toJsonValue } from '../../../tree/model/value.ts';
import { runWithConfirmation } from '../confirm.ts';
import { print, printJson, createProgressReporter } from '../output.ts';
import { runInterruptibleOperation } from '../shutdown.ts';
import { type Target, printBoardWarnings, runWithPaths, addTargetOptions } from '../target.ts';

async function executeCommands(
  root: Node,
  path: string,
  argument: string | undefined,
  target: Target,
  signal: AbortSignal,
): Promise<void> {
  const isCommand = (node: Node): boolean => node.info.kind === 'command';
  const commands = path.includes('*') ? findMatches<Node>(root, path, isCommand, 'run') : [root.node(path)];
  for (const command of commands) {
    if (!isCommand(command)) throw command.createUsageError('exec');
    checkArgument(command, argument);
  }
  await printBoardWarnings(commands);
  const results = new Map<string, Value | undefined>();
  const { report, end } = createProgressReporter();
  await runWithConfirmation(commands, target, async () => {
    for (const command of commands) results.set(command.path, await command.exec(argument, { signal, report }));
  }).finally(end);
  if (target.json) {
    const entries = Array.from(results, ([key, value]) => [
      key,
      { value: value === undefined ? null : toJsonValue(value) },
    ]);
    return printJson(Object.fromEntries(entries));
  }
  for (const value of results.values()) {
    if (value !== undefined) print(String(value).split('\n').map(escapeControlCharacters).join('\n'));
  }
}

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description('Run a command')
    .argument('<path>')
    .argument('[argument]')
    .action((path: string, argument: string | undefined, target: Target) =>
      runInterruptibleOperation((signal) =>
        runWithPaths(target, { paths: [path], depth: 'node' }, (root) =>
          executeCommands(root, path, argument, target, signal),
        ),
      ),
    );
}
