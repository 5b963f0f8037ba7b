import { type Command, Option } from 'commander';
import { getBoardRoot, formatOrigin, getOrigin } from '../../tree/model/boards.ts';
import type { Node } from '../../tree/model/index.ts';
import { type LoadDepth, loadNodes } from '../../tree/model/loading.ts';
import type { OpenOptions } from '../api/open-options.ts';
import { open } from '../api/open.ts';
import { printDiagnostic } from './output.ts';
import { PLUGIN_HELP, appendOptionValue, createDurationParser, createIntegerParser } from './program.ts';

/** The options of `open` that have a command-line option of the same name. */
const FORWARDED_OPTIONS = [
  'board',
  'link',
  'rig',
  'sim',
  'server',
  'schedule',
  'dialect',
  'key',
  'serverKey',
  'serverUser',
  'seed',
  'readOnly',
  'exclusive',
  'force',
  'transitionTimeout',
  'retries',
  'trace',
  'overwrite',
] as const satisfies (keyof OpenOptions)[];

/** Excludes objects and functions, which cannot be passed on the command line. */
type ForwardedOptions = { readonly [Name in (typeof FORWARDED_OPTIONS)[number]]?: Exclude<OpenOptions[Name], object> };

/** The parsed options of `addTargetOptions`. */
export interface Target extends ForwardedOptions {
  readonly fault?: OpenOptions['faults'];
  readonly plugin?: readonly string[];
  readonly timeout?: OpenOptions['timeoutMs'];
  readonly json?: boolean;
  readonly yes?: boolean;
}

export function addTargetOptions(command: Command): Command {
  return command
    .optionsGroup('Target:')
    .option(
      '--board <type>',
      'encoder-kcu105, kcu1500-pgp4, kcu1500-lcls2-pgp4, kcu1500-tdet, xpm, a map file or a module',
    )
    .option('--link <url>', 'the link to the board (default: pcie:/dev/datadev_0)')
    .option('--rig <file>', 'a rig file that lists several boards')
    .option('--plugin <file>', PLUGIN_HELP, appendOptionValue)
    .option('--sim', 'the emulated rig; with --board, only that board')
    .option('--server <url>', 'URL of a running `scamp serve`, or rogue://HOST:PORT of a Rogue application')
    .option('--schedule <file>', 'a schedule, for an emulated Data Master to run')
    .addOption(new Option('--dialect <version>', 'the carpeDM version of --schedule').choices(['v8', 'v9']))
    .option('--key <file>', "the client's secret key file, for a server that requires keys")
    .option('--server-key <file>', "the server's public key file")
    .option('--server-user <name>', 'the user that a server without keys runs as (default: the current user, or root)')
    .option('--fault <name>', 'inject a fault into emulated boards; may be repeated', appendOptionValue)
    .option('--seed <n>', 'seed of the emulator', createIntegerParser(0, 2 ** 32 - 1))
    .option('--read-only', 'reject all writes')
    .option('--exclusive', 'declare that no other program accesses the registers; permits bank selection')
    .option('--force', 'write even to a board that reports a different firmware image')
    .option(
      '--timeout <ms>',
      'reply timeout (default: 1000; for a Rogue application, 3000)',
      createDurationParser('ms', 1, 600_000),
    )
    .option('--transition-timeout <time>', 'run-control transition timeout (default: 12.5s; on a simulator, 500us)')
    .option('--retries <n>', 'retry count of a read with no side effect (default: 1)', createIntegerParser(0, 100))
    .option('--trace <file>', 'log each bus operation')
    .option('--overwrite', 'replace output files that exist')
    .option('--json', 'print JSON')
    .option('-y, --yes', 'confirm operations that reboot a board or lose the home position')
    .optionsGroup('Options:');
}

export function toOpenOptions(target: Target): OpenOptions {
  const forwarded = Object.fromEntries(FORWARDED_OPTIONS.map((name) => [name, target[name]]));
  return { ...forwarded, plugins: target.plugin, faults: target.fault, timeoutMs: target.timeout };
}

/** Opens the target, runs `operation` and closes the target. */
export async function runWithTarget<T>(
  target: Target,
  operation: (root: Node) => Promise<T>,
  overrides?: OpenOptions,
): Promise<T> {
  const root = await open({ ...toOpenOptions(target), ...overrides });
  let result: T;
  try {
    result = await (root.tree.clock.isSimulated
      ? (await import('./simulator-progress.ts')).runOnSimulator(root, operation)
      : operation(root));
  } catch (error) {
    await root.close().catch(() => {});
    throw error;
  }
  await root.close();
  return result;
}

/** As `runWithTarget`, but fetches only `paths`, to `depth`, from a Rogue application. */
export function runWithPaths<T>(
  target: Target,
  { paths, depth }: { paths: readonly string[]; depth: LoadDepth },
  operation: (root: Node) => Promise<T>,
  overrides?: OpenOptions,
): Promise<T> {
  const loadAndRun = async (root: Node): Promise<T> => {
    await loadNodes(root, paths, depth);
    return operation(root);
  };
  return runWithTarget(target, loadAndRun, { ...overrides, lazy: true });
}

/** Prints the origin (emulated or simulated) and the warnings of the boards that contain `nodes`, on standard error. */
export async function printBoardWarnings(nodes: readonly Node[]): Promise<void> {
  const roots = new Set(nodes.map(getBoardRoot));
  const reports = (await Promise.all(Array.from(roots, (root) => root.boards()))).flat();
  const boards = [...new Map(reports.map((board) => [board.path, board])).values()];
  for (const [label, members] of Map.groupBy(boards, (board) => formatOrigin(getOrigin([board])))) {
    if (label) printDiagnostic(`${label}: ${members.map((board) => board.path || board.type).join(', ')}`);
  }
  // An access to a whole device skips its unavailable linked devices, so no error would name them.
  const hasDevice = nodes.some(({ info }) => info.kind === 'device');
  for (const { findings, isUnavailable } of boards) {
    for (const { path, category, severity, message } of findings) {
      if (severity !== 'ok' && (category !== 'link' || (hasDevice && isUnavailable)))
        printDiagnostic(path ? `${path}: ${message}` : message);
    }
  }
}
