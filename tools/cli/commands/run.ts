import type { Command } from 'commander';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import type { Node } from '../../../tree/model/index.ts';
import { type Action, listActions, runStep } from '../../../tree/sequence/action.ts';
import { compileSequences, createSilentRunner } from '../../api/sequences.ts';
import { runWithConfirmation } from '../confirm.ts';
import { printDiagnostic, print, printJson, createProgressReporter } from '../output.ts';
import { appendOptionValue } from '../program.ts';
import { runInterruptibleOperation } from '../shutdown.ts';
import { type Target, printBoardWarnings, runWithTarget, addTargetOptions } from '../target.ts';
import { splitAssignment } from './set.ts';

interface Options extends Target {
  readonly param?: string[];
  readonly dryRun?: boolean;
  readonly realTime?: boolean;
}

async function runSequenceCommand(root: Node, names: string[], options: Options, signal: AbortSignal): Promise<void> {
  const block = await compileSequences(root, names, Object.fromEntries((options.param ?? []).map(splitAssignment)));
  const { clock } = root.tree;
  const startMs = clock.nowMs();
  const printStep = ({ title, location }: Pick<Action, 'title' | 'location'>, seconds?: number): void => {
    if (options.json) printJson({ seconds, step: title, place: location });
    else
      print(
        escapeControlCharacters(
          `${seconds === undefined ? '' : `${seconds.toFixed(3).padStart(9)} s  `}${title}${location && `  (${location})`}`,
        ),
      );
  };
  const printTimedStep = (action: Pick<Action, 'title' | 'location'>): void =>
    printStep(action, (clock.nowMs() - startMs) / 1000);
  if (options.dryRun) {
    for (const action of listActions(block)) printStep(action);
    return printDiagnostic('Every step is valid. Nothing was run.');
  }
  await printBoardWarnings([root]);
  const nodes = listActions(block).flatMap(({ targets = [] }) => targets);
  const { report, end } = createProgressReporter();
  const runner = { ...createSilentRunner(root), signal, report, before: printTimedStep };
  await runWithConfirmation(nodes, options, () => runStep(block, runner)).finally(end);
  printTimedStep({ title: 'done', location: '' });
  if (!options.server && (await root.child('RunControl')?.child('State')?.get()) === 'running') {
    printDiagnostic(
      'The run ends when this process exits. To keep a run active, use `scamp serve`, or `scamp record`.',
    );
  }
}

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description('Run sequences, in order')
    .argument(
      '<sequence...>',
      'bringup, configure, clearreadout, start, step, stop, scan, home, a state, or a .yml or .js file',
    )
    .option('-p, --param <name=value>', 'a parameter; may be repeated', appendOptionValue)
    .option('--dry-run', 'validate and list the steps without running them')
    .option('--real-time', 'pace an emulated rig to the wall clock')
    .action((names: string[], options: Options) =>
      runInterruptibleOperation((signal) =>
        runWithTarget(options, (root) => runSequenceCommand(root, names, options, signal), {
          realTime: options.realTime,
          offline: options.dryRun,
          // The process that owns the run holds the encoder's PCIe destination. A stop request does not require that link.
          keepGoing: names.every((name) => name.toLowerCase() === 'stop'),
        }),
      ),
    );
}
