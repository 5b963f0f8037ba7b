import type { Command } from 'commander';
import { type Skipped, checkConfig, diffConfig, loadConfig, saveConfig } from '../../../tree/config/index.ts';
import { formatValue } from '../../../tree/model/display.ts';
import type { Node, Value } from '../../../tree/model/index.ts';
import { type ValueType, toJsonValue } from '../../../tree/model/value.ts';
import { requireConfirmation } from '../confirm.ts';
import { printDiagnostic, print, printJson, formatTable } from '../output.ts';
import { runInterruptibleOperation } from '../shutdown.ts';
import { type Target, printBoardWarnings, runWithPaths, addTargetOptions } from '../target.ts';

interface Options extends Target {
  readonly at: string;
  readonly state?: boolean;
  readonly dryRun?: boolean;
  readonly skipUnknown?: boolean;
}

const formatNodeValue = (node: Node, value: Value): string => formatValue(node.info as ValueType, value);

/** Prints skipped nodes grouped by device and reason, since a state file can have hundreds of them. */
function printSkippedNodes(skipped: readonly Skipped[]): void {
  const getNodeName = ({ path }: Skipped): string => path.slice(path.lastIndexOf('.') + 1);
  const lines = Map.groupBy(
    skipped,
    ({ path, reason }) => `Skipped (${reason}): ${path.slice(0, path.lastIndexOf('.') + 1)}`,
  );
  for (const [prefix, entries] of lines) printDiagnostic(prefix + entries.map(getNodeName).join(', '));
}

async function saveConfiguration(root: Node, file: string, options: Options): Promise<void> {
  const { saved, skipped } = await saveConfig(root, file, options);
  if (options.json) return printJson({ saved, skipped });
  printSkippedNodes(skipped);
  printDiagnostic(`Saved ${saved} values in ${file}`);
}

async function loadConfigurationFiles(root: Node, files: string[], options: Options): Promise<void> {
  const { dryRun, skipUnknown } = options;
  // `confirm` cancels the load if a termination signal precedes the first write. A later signal does not interrupt it.
  const { assignments, skipped } = await runInterruptibleOperation(() =>
    loadConfig(root, files, { dryRun, skipUnknown, confirm: (nodes) => requireConfirmation(nodes, options) }),
  );
  if (options.json) {
    return printJson({
      written: Object.fromEntries(assignments.map(([{ path }, value]) => [path, toJsonValue(value)])),
      skipped,
    });
  }
  printSkippedNodes(skipped);
  if (dryRun && assignments.length > 0)
    print(formatTable(assignments.map(([node, value]) => [node.path, formatNodeValue(node, value)])));
  printDiagnostic(
    dryRun
      ? `A load would write these ${assignments.length} values. Nothing was written.`
      : `Wrote ${assignments.length} values.`,
  );
}

async function printConfigurationDiff(root: Node, files: string[], options: Options): Promise<void> {
  const { differences, skipped } = await diffConfig(root, files, options);
  if (differences.length > 0) process.exitCode = 1;
  if (options.json) {
    const entries = differences.map(({ node, expected, actual }) => [
      node.path,
      { file: toJsonValue(expected), hardware: toJsonValue(actual) },
    ]);
    return printJson({ differences: Object.fromEntries(entries), skipped });
  }
  printSkippedNodes(skipped);
  const rows = differences.map(({ node, expected, actual }) => [
    node.path,
    formatNodeValue(node, actual),
    formatNodeValue(node, expected),
  ]);
  print(rows.length > 0 ? formatTable([['Path', 'Hardware', 'File'], ...rows]) : 'No differences.');
}

async function checkConfigurationFiles(root: Node, files: string[], options: Options): Promise<void> {
  const { assignments, skipped } = await checkConfig(root, files, options);
  if (options.json) return printJson({ values: assignments.length, skipped });
  printSkippedNodes(skipped);
  print(`${assignments.length} values, all valid.`);
}

export function defineCommand(command: Command): void {
  command.description("Save, load, compare and check configurations, in Rogue's YAML");
  const addSubcommand = <A>(
    name: string,
    description: string,
    action: (root: Node, files: A, options: Options) => Promise<void>,
  ): Command =>
    addTargetOptions(command.command(name))
      .description(description)
      .option('--at <path>', 'only this board or device', '')
      .action((files: A, options: Options) => {
        const offline = action === (checkConfigurationFiles as unknown);
        const runAction = async (root: Node): Promise<void> => {
          if (!offline) await printBoardWarnings([root.node(options.at)]);
          await action(root.node(options.at), files, options);
        };
        return runWithPaths(
          options,
          { paths: [options.at], depth: 'descendants' },
          runAction,
          offline ? { offline, exclusive: true } : {},
        );
      });
  addSubcommand(
    'save <file>',
    'Read the settings, and save them. A name that ends in .zip is an archive',
    saveConfiguration,
  ).option('--state', 'include read-only values');
  const load = addSubcommand(
    'load <file...>',
    'Check files, directories or ZIP archives completely, then write them and read back',
    loadConfigurationFiles,
  ).option('--dry-run', 'list the writes without executing them');
  const diff = addSubcommand(
    'diff <file...>',
    'List the values that differ from the hardware. Exits with status 1 if there are any',
    printConfigurationDiff,
  );
  const check = addSubcommand(
    'check <file...>',
    'Check files against the map. No link is opened',
    checkConfigurationFiles,
  );
  for (const subcommand of [load, diff, check])
    subcommand.option('--skip-unknown', 'skip and list the keys that name no node, as Rogue does');
}
