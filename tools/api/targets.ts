// Resolves the options of `open` to board definitions and link URLs.
import type { Rig, RigBoard } from '../../tree/config/rig.ts';
import type { BoardDefinition, Node } from '../../tree/model/index.ts';
import type { Registry } from '../../tree/registry/registry.ts';
import { getScheme } from '../../tree/transport/link-url.ts';
import type { Link, LinkOptions } from '../../tree/transport/link.ts';
import type { SimulatorOptions } from '../../tree/transport/tcp/simulator-options.ts';
import { loadBoard } from './boards.ts';
import { DEFAULT_LINK } from './links.ts';
import type { OpenOptions } from './open-options.ts';
import { checkRunDefaults, checkRunPaths } from './rig-checks.ts';

/** A board to open. `name` is empty for a single board outside a rig. */
export interface BoardTarget extends Omit<RigBoard, 'board' | 'link'> {
  readonly name: string;
  readonly definition: BoardDefinition;
  url: string;
  link?: Link;
  simulator?: SimulatorOptions;
  /** Set on a LinkedTarget: the name of its address space, and the reason why it has no link. */
  readonly addressSpace?: string;
  unavailableReason?: string;
  linkedTargets?: readonly LinkedTarget[];
  connections?: LinkOptions['connections'];
}

/** The devices of a board's map that have the same `link`. */
export interface LinkedTarget extends BoardTarget {
  readonly linkKey: string;
}

export async function loadRig({ rig, sim }: OpenOptions): Promise<Rig> {
  if (!rig && !sim) return { boards: {} };
  if (!rig) return (await import('../../devices/rig/built-in-rig.ts')).BUILT_IN_RIG;
  const { checkRig, checkRigValues, loadRigFile } = await import('../../tree/config/rig-file.ts');
  const loadedRig = typeof rig === 'string' ? loadRigFile(rig) : checkRig(rig);
  checkRigValues(loadedRig, (check) => checkRunDefaults(loadedRig, check));
  return loadedRig;
}

/** Checks the node paths in the rig's run settings against the tree of `root`. */
export async function checkRigPaths(rig: Rig, root: Node): Promise<void> {
  const { checkRigValues } = await import('../../tree/config/rig-file.ts');
  checkRigValues(rig, (check) => checkRunPaths(rig, root, check));
}

export function resolveRigTargets(rig: Rig, registry?: Registry): Promise<BoardTarget[]> {
  return Promise.all(
    Object.entries(rig.boards).map(async ([name, { board, link = DEFAULT_LINK, ...rest }]) => ({
      ...rest,
      name,
      definition: await loadBoard(board, link, registry),
      url: link,
    })),
  );
}

export async function resolveSingleTarget(
  { board, sim, link = sim ? 'sim:' : DEFAULT_LINK }: OpenOptions,
  registry?: Registry,
): Promise<BoardTarget> {
  const provided =
    typeof board === 'string' ? await loadBoard(board, typeof link === 'string' ? link : '', registry) : board!;
  const definition: BoardDefinition =
    'map' in provided ? provided : { type: 'custom', rootName: 'Root', reach: 'card', map: provided };
  return typeof link === 'string'
    ? { name: '', definition, url: link }
    : { name: '', definition, url: 'custom:', link };
}

export const isEmulated = ({ url }: BoardTarget): boolean => getScheme(url) === 'sim';
