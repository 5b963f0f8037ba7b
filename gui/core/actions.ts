// The user's writes, commands and sequences. Each is recorded in the write log.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { RefusedError } from '../../tree/base/errors.ts';
import { applyConfig, checkConfig, diffConfig, saveConfig } from '../../tree/config/index.ts';
import type { Node } from '../../tree/model/index.ts';
import { checkArgument, isReadable, isWritable } from '../../tree/model/uses.ts';
import type { ValueType } from '../../tree/model/value.ts';
import { listActions, runStep } from '../../tree/sequence/action.ts';
import type { Session } from './session.ts';
import { formatInput } from './write-log.ts';

const CANCELED_MESSAGE = 'Nothing was written.';

function assertWritable(session: Session, node?: Node): void {
  if (session.options.readOnly) throw new RefusedError('devGui was started with --read-only.');
  if (node?.info.unavailable) throw new RefusedError(node.info.unavailable);
}

/** Returns the labels of a scalar bool or enum, and undefined for any other type. */
function listChoices({ type, enum: labels, length }: Partial<ValueType>): string[] | undefined {
  if (length) return undefined;
  return type === 'bool' ? ['False', 'True'] : labels && Object.values(labels);
}

export async function setValue(session: Session, node: Node, input: string): Promise<string> {
  assertWritable(session, node);
  const text = formatInput(node, node.check(input));
  if (!(await session.confirmNodes([node]))) return CANCELED_MESSAGE;
  await session.log.recordOperation(`set ${node.path} = ${text}`, { set: { [node.path]: text } }, () =>
    session.runWithConfirmation([node], () => node.set(input)),
  );
  if (isReadable(node) && !node.info.readChanges) session.live.receiveReadings(await node.tree.read([node]));
  const { appliedBy } = node.info;
  return `${node.path} = ${text}${appliedBy ? `. It takes effect when ${appliedBy} is set to 1.` : ''}`;
}

export async function runCommand(
  session: Session,
  node: Node,
  argument: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  assertWritable(session, node);
  if (node.info.kind !== 'command') throw node.createUsageError('exec');
  checkArgument(node, argument);
  if (!(await session.confirmNodes([node]))) return CANCELED_MESSAGE;
  const showProgress = (text: string): void => session.showMessage(`${node.name}: ${text}`);
  showProgress('running. Press Esc to stop.');
  const step = { exec: node.path, argument };
  const result = await session.log.recordOperation(`exec ${node.path} ${argument ?? ''}`, step, () =>
    session.runWithConfirmation([node], () => node.exec(argument, { signal, report: showProgress })),
  );
  return `${node.path}: ${result === undefined ? 'done' : String(result)}`;
}

/** Prompts for a new value if `node` is a value, or runs it if it is a command. */
export async function activateNode(session: Session, node: Node, signal: AbortSignal): Promise<string | void> {
  const { kind, argument } = node.info;
  assertWritable(session, node);
  if (kind === 'command' && !argument) return runCommand(session, node, undefined, signal);
  if (kind !== 'command' && !isWritable(node)) throw node.createUsageError('set');
  const value = session.live.getValue(node);
  const initial = value === undefined ? undefined : formatInput(node, value);
  const label = argument ? `${node.name}, ${argument.description}: ` : `${node.name} = `;
  const choices = listChoices(argument ?? node.info);
  const validateInput = (text: string): unknown => (argument ? checkArgument(node, text) : node.check(text));
  const input = await (choices
    ? session.promptChoice(label, choices, initial)
    : session.promptText(label, { initial, validate: validateInput }));
  if (input === undefined) return undefined;
  return argument ? runCommand(session, node, input, signal) : setValue(session, node, input);
}

export async function confirmOverwrite(session: Session, file: string): Promise<boolean> {
  return !existsSync(file) || session.promptConfirmation(`${file} exists. Replace it?`);
}

export async function saveConfiguration(session: Session, file: string, includeState: boolean): Promise<string> {
  if (!(await confirmOverwrite(session, file))) return 'Nothing was saved.';
  return `Saved ${(await saveConfig(session.root, file, { state: includeState, overwrite: true })).saved} values in ${file}`;
}

/** Loads a configuration file: displays the differences, and writes them only after a confirmation. */
export async function loadConfiguration(session: Session, file: string): Promise<string> {
  const { root } = session;
  const { assignments, skipped } = await checkConfig(root, file);
  const { differences } = await diffConfig(root, file);
  const details = [
    ...differences.map(
      ({ node, actual, expected }) => `${node.path}: ${formatInput(node, actual)} -> ${formatInput(node, expected)}`,
    ),
    ...skipped.map(({ path, reason }) => `skipped (${reason}): ${path}`),
  ];
  if (
    !(await session.promptConfirmation(
      `Load ${file}? It changes ${differences.length} of its ${assignments.length} values.`,
      details,
    ))
  )
    return CANCELED_MESSAGE;
  assertWritable(session);
  if (!(await session.confirmNodes(differences.map(({ node }) => node)))) return CANCELED_MESSAGE;
  await session.log.recordOperation(`load ${file}`, { load: resolve(file) }, () => applyConfig(root, assignments));
  return `Loaded ${file}`;
}

/**
 * Runs the sequences in `words`, which contains sequence names and name=value parameters. If `isStepwise` is true, each
 * step requires a confirmation.
 */
export async function runSequence(
  session: Session,
  words: readonly string[],
  isStepwise: boolean,
  signal: AbortSignal,
): Promise<string> {
  assertWritable(session);
  const names = words.filter((word) => !word.includes('='));
  const parameters = Object.fromEntries(
    words.filter((word) => word.includes('=')).map((word) => /^(.*?)=(.*)$/s.exec(word)!.slice(1)),
  );
  const sequence = await session.options.compileSequences(names, parameters);
  const nodes = listActions(sequence).flatMap(({ targets = [] }) => targets);
  if (!(await session.confirmNodes(nodes))) return CANCELED_MESSAGE;
  const completedSteps: string[] = [];
  const confirmStep = async ({ title }: { title: string }, isCleanUp: boolean): Promise<void> => {
    if (isStepwise && !isCleanUp && !(await session.promptConfirmation(`Next: ${title}`, completedSteps.slice(-8))))
      throw new RefusedError(`Stopped before: ${title}`);
    completedSteps.push(`done: ${title}`);
    session.showMessage(title);
  };
  const runner = {
    clock: session.root.tree.clock,
    signal,
    before: confirmStep,
    report: (text: string) => session.showMessage(text),
    measure() {},
  };
  const calls = names.map((name) => ({
    call: /\.\w+$/.test(name) ? resolve(name) : name,
    ...(words.length > names.length && { with: parameters }),
  }));
  await session.log.recordOperation(
    `run ${words.join(' ')}`,
    calls.length === 1 ? calls[0] : { repeat: 1, steps: calls },
    () => session.runWithConfirmation(nodes, () => runStep(sequence, runner)),
  );
  return `${names.join(' ')}: done`;
}
