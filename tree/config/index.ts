// Configuration and state files, in Rogue's YAML.
import { DisabledError, aggregateErrors } from '../base/errors.ts';
import { assertFileDoesNotExist, writeFileAtomic } from '../base/files.ts';
import { formatOrigin, readOrigin } from '../model/boards.ts';
import type { Node, NodeReading } from '../model/node.ts';
import { isReadable } from '../model/uses.ts';
import { type Value, isSameValue } from '../model/value.ts';
import type { ConfigPlan, PlanOptions, Skipped } from './config-plan.ts';
import { formatConfig } from './config-text.ts';

export type { ConfigPlan, Skipped };

export interface Difference {
  readonly node: Node;
  readonly expected: Value;
  readonly actual: Value;
}

/** Lists the readable settings under `node`, including banked settings. */
export function listSettings(node: Node): Node[] {
  const settings: Node[] = [];
  const collectSettings = (current: Node): void => {
    const { config, unavailable, readChanges, bulk } = current.info;
    if (config === false || unavailable || readChanges || (bulk === false && current !== node)) return;
    if (config && isReadable(current)) settings.push(current);
    else current.children.forEach(collectSettings);
  };
  collectSettings(node);
  return settings;
}

const isDisabled = ({ error }: NodeReading): boolean => error instanceof DisabledError;

function assertReadingsValid(readings: readonly NodeReading[], outcome?: string): void {
  const errors = readings.flatMap(({ error }) => error ?? []);
  if (errors.length > 0) throw aggregateErrors(errors, outcome);
}

/** Reads the nodes. Throws one error that lists every failed read. */
export async function readNodesOrThrow(root: Node, nodes: readonly Node[], outcome?: string): Promise<NodeReading[]> {
  const readings = await root.tree.read(nodes);
  assertReadingsValid(readings, outcome);
  return readings;
}

export function isSettable({ node, value }: NodeReading): boolean {
  try {
    node.check(value);
    return true;
  } catch {
    return false;
  }
}

/** Reads the hardware, and writes the file atomically. `state` adds the read-only values. */
export async function saveConfig(
  root: Node,
  file: string,
  { state = false, overwrite = false } = {},
): Promise<{ saved: number; skipped: Skipped[] }> {
  if (!overwrite) assertFileDoesNotExist(file);
  const nodes = state ? [...new Set([...root.values(), ...listSettings(root)])] : listSettings(root);
  const allReadings = await root.tree.read(nodes);
  const disabledNodes = allReadings.filter(isDisabled).map(({ node }) => node);
  const readings = allReadings.filter((reading) => !isDisabled(reading));
  assertReadingsValid(readings, 'Nothing was saved.');
  // A value that a load would reject is written as a comment, so that the file remains loadable.
  const invalidNodes = readings
    .filter((reading) => reading.node.info.access === 'rw' && !isSettable(reading))
    .map(({ node }) => node);
  const origin = formatOrigin(await readOrigin(root));
  const label = origin && `# ${origin}: not from a real board\n`;
  const text = label + formatConfig(root, readings, new Set(invalidNodes));
  // As in Rogue, `state.yml.zip` is an archive that contains `state.yml`.
  const memberPath = /([^/]+)\.zip$/i.exec(file)?.[1];
  const content = memberPath ? (await import('./zip-archive.ts')).createArchive(memberPath, text) : text;
  writeFileAtomic(file, content, { overwrite });
  const skipped = invalidNodes.map(({ path }) => ({ path, reason: 'the current value is invalid' }));
  for (const { path } of disabledNodes) skipped.push({ path, reason: 'its device is disabled' });
  return { saved: readings.length - invalidNodes.length, skipped };
}

/** Validates files, directories, archives or comma-separated lists against the tree, without hardware access. */
export async function checkConfig(
  root: Node,
  files: string | readonly string[],
  options?: PlanOptions,
): Promise<ConfigPlan> {
  const plan = (await import('./config-plan.ts')).planConfig(root, [files].flat(), options);
  await root.tree.write(plan.assignments, true);
  return plan;
}

async function findDifferences(root: Node, assignments: ConfigPlan['assignments']): Promise<Difference[]> {
  const readable = assignments.filter(([node]) => isReadable(node) && !node.info.readChanges);
  const readings = await readNodesOrThrow(
    root,
    readable.map(([node]) => node),
  );
  return readable
    .map(([node, expected], index) => ({ node, expected, actual: readings[index].value! }))
    .filter(({ expected, actual }) => !isSameValue(expected, actual));
}

/** Returns the values that a load would change. Write-only values cannot be compared, and are omitted. */
export async function diffConfig(
  root: Node,
  files: string | readonly string[],
  options?: PlanOptions,
): Promise<{ differences: Difference[]; skipped: Skipped[] }> {
  const { assignments, skipped } = await checkConfig(root, files, options);
  return { differences: await findDifferences(root, assignments), skipped };
}

export interface LoadOptions extends PlanOptions {
  readonly dryRun?: boolean;
  /** Receives the nodes that require a confirmation and would change, before the first write. A rejection aborts the load. */
  readonly confirm?: (nodes: Node[]) => Promise<void>;
}

/** Writes validated values, and then the `appliedBy` field of each changed node. Returns every assignment. */
export async function applyConfig(
  root: Node,
  assignments: ConfigPlan['assignments'],
  { dryRun = false, confirm }: LoadOptions = {},
): Promise<ConfigPlan['assignments']> {
  const sensitiveAssignments = assignments.filter(([{ info }]) => info.appliedBy ?? info.confirm);
  const changedNodes = (await findDifferences(root, sensitiveAssignments)).map(({ node }) => node);
  const applyNodes = changedNodes.flatMap(({ info, parent }) => (info.appliedBy ? parent!.node(info.appliedBy) : []));
  const allAssignments = [...assignments, ...Array.from(new Set(applyNodes), (node) => [node, 1] as const)];
  if (dryRun) return allAssignments;
  await confirm?.([...changedNodes, ...sensitiveAssignments.map(([node]) => node).filter((node) => !isReadable(node))]);
  await root.tree.write(allAssignments, false);
  return allAssignments;
}

/** Validates every file first, writes in tree order and then address order, and reads back. Commands are never run. */
export async function loadConfig(
  root: Node,
  files: string | readonly string[],
  options: LoadOptions = {},
): Promise<ConfigPlan> {
  const { assignments, skipped } = (await import('./config-plan.ts')).planConfig(root, [files].flat(), options);
  if (options.dryRun) await root.tree.write(assignments, true);
  return { assignments: await applyConfig(root, assignments, options), skipped };
}
