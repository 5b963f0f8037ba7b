import type { Command } from 'commander';
import { InputError } from '../../../tree/base/errors.ts';
import { quoteString } from '../../../tree/base/text.ts';
import type { Node } from '../../../tree/model/index.ts';
import type { NodeReading } from '../../../tree/model/node.ts';
import { Reading } from '../../../tree/model/reading.ts';
import { resolveAssignments } from '../../../tree/model/uses.ts';
import { runWithConfirmation } from '../confirm.ts';
import { printDiagnostic, print, printJson, convertReadingToJson, formatTable, formatWithUnits } from '../output.ts';
import { runInterruptibleOperation } from '../shutdown.ts';
import { type Target, printBoardWarnings, runWithPaths, addTargetOptions } from '../target.ts';

export function splitAssignment(text: string): [string, string] {
  const separatorIndex = text.indexOf('=');
  if (separatorIndex < 1) throw new InputError(`Expected NAME=VALUE; received ${quoteString(text)}.`);
  return [text.slice(0, separatorIndex).trim(), text.slice(separatorIndex + 1)];
}

/** A derived value is read back, since its registers may store a rounded value. */
async function readDerivedValues(root: Node, nodes: readonly Node[]): Promise<Map<Node, NodeReading>> {
  const derivedNodes = nodes.filter(({ info }) => info.kind === 'derived' && !info.readChanges);
  const readings = derivedNodes.length > 0 ? await root.tree.read(derivedNodes) : [];
  for (const { node, error } of readings)
    if (error) printDiagnostic(`${node.path} was set, but its printed value was not read back: ${error.message}`);
  return new Map(readings.filter(({ error }) => !error).map((reading) => [reading.node, reading]));
}

async function setValues(root: Node, pairs: [string, string][], target: Target): Promise<void> {
  const assignments = resolveAssignments<Node>(root, pairs);
  const nodes = assignments.map(([node]) => node);
  await root.setAll(assignments, { dryRun: true });
  await printBoardWarnings(nodes);
  // A termination signal does not interrupt the batch.
  await runWithConfirmation(nodes, target, () => runInterruptibleOperation(() => root.setAll(assignments)));
  const readBacks = await readDerivedValues(root, nodes);
  const written = assignments.map(
    ([node, input]) => new Reading(node, readBacks.get(node)?.value ?? node.check(input), NaN, undefined),
  );
  if (target.json)
    printJson(Object.fromEntries(written.map((reading) => [reading.node.path, convertReadingToJson(reading)])));
  else print(formatTable(written.map((reading) => [reading.node.path, formatWithUnits(reading)])));
  const applyNodes = nodes.flatMap(({ info, parent }) => (info.appliedBy ? parent!.node(info.appliedBy) : []));
  for (const { path } of new Set(applyNodes)) printDiagnostic(`To apply the value, run: scamp set ${path}=1`);
}

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description('Write values, as one batch that is checked first and read back')
    .argument('<path=value...>')
    .action((texts: string[], target: Target) => {
      const pairs = texts.map(splitAssignment);
      return runWithPaths(target, { paths: pairs.map(([path]) => path), depth: 'node' }, (root) =>
        setValues(root, pairs, target),
      );
    });
}
