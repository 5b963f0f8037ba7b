// Protects a shared bench during a regression: a lock, a check for active runs, and a saved configuration.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError, RefusedError } from '../../tree/base/errors.ts';
import { getStatePath, writeFileAtomic } from '../../tree/base/files.ts';
import { formatConfig } from '../../tree/config/config-text.ts';
import { applyConfig, isSettable, diffConfig, readNodesOrThrow, listSettings } from '../../tree/config/index.ts';
import type { Node } from '../../tree/model/index.ts';
import { isSameValue } from '../../tree/model/value.ts';
import { isSharedLink } from '../../tree/transport/link-identity.ts';
import { lockBoards } from './bench-lock.ts';
import type { Bench } from './bench.ts';

export interface GuardOptions {
  /** Called with the recovery file of a killed regression: true restores it, and false discards it. */
  readonly onRecoveryFile?: (file: string) => Promise<boolean>;
  /** Reset run control on release, for a caller that may leave a run active. */
  readonly resetsRunControl?: boolean;
}

const hashText = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** The links that another process can also open. */
const listSharedLinks = ({ boards }: Bench): string[] =>
  [...new Set(boards.map(({ link }) => link))].filter(isSharedLink).toSorted();

async function assertRigIdle({ root, boards, rig, xpm, absent, scale, options }: Bench): Promise<void> {
  const throwRigBusyError = (evidence: string): never => {
    throw new RefusedError(`The rig is acquiring data (${evidence}). Stop the run first. Nothing was written.`);
  };
  for (const group of xpm ? Object.keys(rig.groups ?? { 0: 0 }) : []) {
    if (await xpm!.node(`Group[${group}].l0En`).get()) throwRigBusyError(`group ${group} is enabled`);
  }
  const findPresentNodes = (pattern: string): Node[] =>
    absent.filterPresentNodes(boards.flatMap(({ node, isUnresponsive }) => (isUnresponsive ? [] : node.find(pattern))));
  // On a slow bench the idle check can be shorter than the trigger period, so also read the trigger enable bit.
  if (scale.speed < 1 && rig.bench?.timing === 'stand-alone') {
    const enabled = (await root.tree.read(findPresentNodes('**.Config_L0Select_Enabled'))).find(({ value }) => value);
    if (enabled) throwRigBusyError(`${enabled.node.path} is set`);
  }
  const counters = findPresentNodes('**.L0Count');
  if (counters.length === 0) return;
  const before = await root.tree.read(counters);
  await root.tree.clock.sleep(scale.idleCheckMs, options.signal);
  const activeCounter = (await root.tree.read(counters)).find(({ value }, index) => value !== before[index].value);
  if (activeCounter) throwRigBusyError(`${activeCounter.node.path} is counting`);
}

function rejectRecoveryFile(file: string): never {
  throw new InputError(
    `A regression was killed before it could restore this bench. The saved configuration is in ${file}. ` +
      'Add --restore to load it first, or --discard to delete it.',
  );
}

async function saveConfiguration(bench: Bench, file: string | undefined): Promise<() => Promise<void>> {
  const { root } = bench;
  const settings = bench.boards.flatMap(({ node, isUnresponsive }) => (isUnresponsive ? [] : listSettings(node)));
  // Read errors are ignored here: the tests report them.
  const saved = (await root.tree.read(bench.absent.filterPresentNodes(settings))).filter(
    (reading) => !reading.error && isSettable(reading),
  );
  if (file) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic(file, formatConfig(root, saved, new Set<Node>()), { overwrite: true });
  }
  return async () => {
    const current = await readNodesOrThrow(
      root,
      saved.map(({ node }) => node),
      `The configuration was not restored.${file ? ` It is in ${file}.` : ''}`,
    );
    const changed = saved.filter(({ value }, index) => !isSameValue(value, current[index].value));
    await applyConfig(
      root,
      changed.map(({ node, value }) => [node, value!] as const),
    );
    if (file) rmSync(file);
  };
}

/** Locks the bench. `bench.release` then closes the stimulus, restores the configuration and releases the locks. */
export async function acquireBench(
  bench: Bench,
  { onRecoveryFile = rejectRecoveryFile, resetsRunControl }: GuardOptions,
): Promise<void> {
  const links = listSharedLinks(bench);
  const file = links.length > 0 ? getStatePath(`hil-${hashText(links.join())}.yml`) : undefined;
  const unlock = await lockBoards(bench.boards);
  try {
    const restoresFirst = file !== undefined && existsSync(file) && (await onRecoveryFile(file));
    // The killed run may have left triggers enabled.
    if (restoresFirst)
      await bench.root
        .child('RunControl')
        ?.node('Stop')
        .exec()
        .catch(() => {});
    await assertRigIdle(bench);
    if (restoresFirst) {
      const { differences } = await diffConfig(bench.root, [file]);
      await applyConfig(
        bench.root,
        differences.map(({ node, expected }) => [node, expected] as const),
      );
    }
    const restore = await saveConfiguration(bench, file);
    const runControl = resetsRunControl ? bench.root.child('RunControl') : undefined;
    bench.onRelease = () =>
      Promise.try(async () => void (await bench.stimulus.close?.()))
        .finally(() => runControl?.node('GoTo').exec('reset'))
        .finally(restore)
        .finally(unlock);
  } catch (error) {
    unlock();
    throw error;
  }
}
