import { getBoardType } from '../../devices/blocks/version/identity.ts';
import { getDefaultPinFile } from '../../gui/core/pins.ts';
import { InputError } from '../../tree/base/errors.ts';
import { isAsciiTerminal } from '../../tree/base/plot.ts';
import { SimulatorClock } from '../../tree/base/simulator-clock.ts';
import type { Rig } from '../../tree/config/rig.ts';
import { coerce } from '../../tree/model/coerce.ts';
import type { Node } from '../../tree/model/index.ts';
import { getRegistry } from '../api/registry.ts';
import { compileSequences } from '../api/sequences.ts';
import { createProgram, runProgram, createIntegerParser } from './program.ts';
import { runInterruptibleOperation } from './shutdown.ts';
import { type Target, runWithTarget, addTargetOptions } from './target.ts';

interface Options extends Target {
  readonly dev?: string;
  readonly lane?: number;
  readonly standAloneMode?: string | boolean;
  readonly color: boolean;
  readonly ascii?: boolean;
}

/** Builds the rig for --dev and --lane: the encoder on that lane, and the card with its detected image. */
async function createDefaultRig({ dev = '/dev/datadev_0', lane = 0 }: Options): Promise<Rig> {
  const { image = '' } = await (await import('../../tree/transport/pcie/list-cards.ts')).describeCard(dev);
  const card = getBoardType(image) === 'kcu1500-lcls2-pgp4' ? 'kcu1500-lcls2-pgp4' : 'kcu1500-pgp4';
  return {
    boards: {
      Encoder: { board: 'encoder-kcu105', link: `pcie:${dev}?lane=${lane}` },
      Card: { board: card, link: `pcie:${dev}` },
    },
  };
}

function findStandAloneCommand(root: Node, { standAloneMode = false }: Options): Node | undefined {
  if (!coerce({ type: 'bool' }, standAloneMode, '--standAloneMode')) return undefined;
  const commands = [root, ...root.children].flatMap((node) => node.child('BringUpStandAlone') ?? []);
  if (commands.length === 1) return commands[0];
  throw new InputError(`--standAloneMode requires exactly one encoder; found ${commands.length}.`);
}

async function startGui(options: Options, signal: AbortSignal): Promise<void> {
  const { board, rig, sim, server, link, dev, lane, readOnly, yes } = options;
  const hasTarget = Boolean(board ?? rig ?? sim ?? server ?? link);
  if (hasTarget && (dev ?? lane) !== undefined)
    throw new InputError('--dev and --lane cannot be combined with --board, --link, --rig, --sim or --server.');
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb') {
    throw new InputError(
      'devGui needs a terminal. Over ssh, use ssh -t. In a script, use `scamp status`, `scamp get` or `scamp watch`.',
    );
  }
  const { runGui } = await import('../../gui/index.ts');
  const theme = { color: options.color && !process.env.NO_COLOR, ascii: options.ascii ?? isAsciiTerminal() };
  const runOnTree = (root: Node): Promise<void> => {
    // The header displays the simulated time, and progress on standard error would corrupt the screen.
    if (root.tree.clock instanceof SimulatorClock) root.tree.clock.onProgress = undefined;
    return runGui(root, {
      theme,
      signal,
      readOnly,
      yes,
      ownsTree: !server,
      panels: getRegistry(root).panels.listRegistrations(),
      pinFile: getDefaultPinFile(),
      startupCommand: findStandAloneCommand(root, options),
      compileSequences: (names, parameters) => compileSequences(root, names, parameters),
    });
  };
  await runWithTarget(options, runOnTree, {
    realTime: true,
    keepGoing: true,
    lazy: !options.standAloneMode,
    ...(!hasTarget && { rig: await createDefaultRig(options) }),
  });
}

export function runDevGui(args: string[]): Promise<void> {
  const program = addTargetOptions(createProgram('devGui'))
    .description(
      'Monitor and control boards in a terminal. The default target is the encoder on lane 0 of /dev/datadev_0, and its card',
    )
    .option('--dev <device>', "the card's device file")
    .option('--lane <n>', "the encoder's PGP lane", createIntegerParser(0, 7))
    .option('--standAloneMode [true|false]', 'bring up the encoder with its internal timing; this writes registers')
    .option('--no-color', 'disable color, as NO_COLOR does')
    .option('--ascii', 'use only ASCII, as outside a UTF-8 locale')
    .action((options: Options) => runInterruptibleOperation((signal) => startGui(options, signal)));
  return runProgram(program, args);
}
