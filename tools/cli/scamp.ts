import type { Command } from 'commander';
import { moveCommandFirst } from './find-command.ts';
import { createProgram, runProgram } from './program.ts';

type CommandDefiner = (command: Command, allNames: readonly string[]) => void;

/** Lazy loaders by command name, so that only the invoked command's module is imported. */
const COMMANDS: Record<string, () => Promise<{ defineCommand: CommandDefiner }>> = {
  get: () => import('./commands/get.ts'),
  set: () => import('./commands/set.ts'),
  exec: () => import('./commands/exec.ts'),
  peek: () => import('./commands/peek.ts'),
  poke: () => import('./commands/poke.ts'),
  ls: () => import('./commands/ls.ts'),
  watch: () => import('./commands/watch.ts'),
  map: () => import('./commands/map.ts'),
  snapshot: () => import('./commands/snapshot.ts'),
  import: () => import('./commands/import.ts'),
  config: () => import('./commands/config.ts'),
  status: () => import('./commands/status.ts'),
  discover: () => import('./commands/discover.ts'),
  run: () => import('./commands/run.ts'),
  record: () => import('./commands/record.ts'),
  dump: () => import('./commands/dump.ts'),
  export: () => import('./commands/export.ts'),
  repair: () => import('./commands/repair.ts'),
  hil: () => import('./commands/hil.ts'),
  schedule: () => import('./commands/schedule.ts'),
  sim: () => import('./commands/sim.ts'),
  serve: () => import('./commands/serve.ts'),
  feedback: () => import('./commands/feedback.ts'),
  keygen: () => import('./commands/keygen.ts'),
  schema: () => import('./commands/schema.ts'),
  completion: () => import('./commands/completion.ts'),
};

const isCommand = (word: string): boolean => Object.hasOwn(COMMANDS, word);

async function loadCommand(program: Command, name: string): Promise<Command> {
  const command = program.command(name);
  (await COMMANDS[name]()).defineCommand(command, Object.keys(COMMANDS));
  return command;
}

export async function runScamp(args: string[]): Promise<void> {
  const program = createProgram('scamp').description('Read, configure and run the FPGA boards of the LCLS-II DAQ');
  const ordered = await moveCommandFirst(args, (name) =>
    isCommand(name) ? loadCommand(createProgram('scamp'), name) : undefined,
  );
  for (const name of isCommand(ordered[0]) ? [ordered[0]] : Object.keys(COMMANDS)) await loadCommand(program, name);
  await runProgram(program, ordered);
}
