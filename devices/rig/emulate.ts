import { EmulatedBoard } from '../../tree/emulation/emulated-board.ts';
import type { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
import type { BoardDefinition } from '../../tree/model/index.ts';
import type { Link } from '../../tree/transport/link.ts';
import { MODEL_ROLES } from '../wiring/model-definition.ts';
import { XpmLink } from '../wiring/wiring.ts';
import { EmulatedRig } from './rig.ts';
import { attachStandaloneModels } from './standalone-models.ts';

export interface EmulationOptions {
  readonly clock: VirtualClock;
  readonly seed: number;
  /** Names of the faults to inject, from the fault catalog. */
  readonly faults: readonly string[];
  /** 32-bit ID that is unique among the host's emulators. Set if the boards are served to other processes. */
  readonly instanceId?: number;
}

export interface Emulation {
  readonly rig: EmulatedRig;
  /** Emulated boards. `boards` and `links` have the same order as the board definitions. */
  readonly boards: readonly EmulatedBoard[];
  readonly links: readonly Link[];
}

const getConstructionOrder = ({ definition: { model } }: EmulatedBoard): number =>
  model?.role ? MODEL_ROLES.indexOf(model.role) : MODEL_ROLES.length;

/**
 * Creates the emulated boards. The first board of each role is connected to the shared rig, and each additional board
 * of that role to a separate rig.
 */
export async function emulateBoards(
  definitions: readonly BoardDefinition[],
  options: EmulationOptions,
): Promise<Emulation> {
  const { clock, seed, faults, instanceId = 0 } = options;
  const rig = new EmulatedRig(clock, seed);
  const boards = definitions.map(
    (definition) => new EmulatedBoard(definition, clock, definition.model !== undefined && definition.reach === 'card'),
  );
  for (const board of boards) board.instanceId = instanceId;
  for (const board of boards.toSorted((a, b) => getConstructionOrder(a) - getConstructionOrder(b))) {
    if (!board.definition.model) {
      await attachStandaloneModels(board);
      continue;
    }
    const { role, load } = board.definition.model;
    const boardRig = role && rig[role] ? new EmulatedRig(clock, seed) : rig;
    const model = new (await load())(board, boardRig);
    if (role) Object.assign(boardRig, { [role]: model });
    board.closeCallbacks.push(() => boardRig.path.close());
  }
  if (rig.xpm && rig.tdet) {
    rig.plc = new (await import('../encoder/absolute/plc.model.ts')).PlcModel(rig.head, clock);
    rig.xpm.app.endpoints[XpmLink.plc].connectPort(rig.plc, 0);
    rig.path.outlets.push(rig.plc);
  }
  const sim = boards.find(({ definition }) => definition.type === 'sim');
  if (sim || faults.length > 0) {
    const injector = new (await import('./faults/injector.ts')).FaultInjector(rig);
    boards[0].closeCallbacks.push(() => injector.close());
    if (sim) (await import('./sim-board.model.ts')).attachSimBoardModel(sim, rig, injector);
    for (const name of faults) injector.inject(name);
  }
  return { rig, boards, links: boards.map((board) => board.createLink()) };
}
