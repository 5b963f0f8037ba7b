import t from 'tap';
import { emulateBoards } from '../../../devices/rig/emulate.ts';
import type { ModelRole } from '../../../devices/wiring/model-definition.ts';
import type { Wiring } from '../../../devices/wiring/wiring.ts';
import type { EmulatedBoard } from '../../../tree/emulation/emulated-board.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { type BoardDefinition, device, uint } from '../../../tree/model/index.ts';

/** Emulates a board for each of `roles`, and returns the models in construction order. */
async function emulateRoles(roles: readonly (ModelRole | undefined)[]) {
  const models: Model[] = [];
  class Model {
    readonly board: EmulatedBoard;
    readonly wiring: Wiring;

    constructor(board: EmulatedBoard, wiring: Wiring) {
      this.board = board;
      this.wiring = wiring;
      models.push(this);
    }
  }
  const map = device('A test board', { Word: uint(0, 'A register') });
  const definitions = roles.map((role): BoardDefinition => ({
    type: 'test',
    rootName: 'Root',
    reach: 'srp',
    map,
    model: { role, load: async () => Model },
  }));
  return { models, ...(await emulateBoards(definitions, { clock: new VirtualClock('manual'), seed: 1, faults: [] })) };
}

await t.test('models are constructed in role order, and those with no role last', async (t) => {
  const { models, boards } = await emulateRoles([undefined, 'encoder', 'xpm', 'card']);
  t.strictSame(
    models.map(({ board }) => boards.indexOf(board)),
    [2, 3, 1, 0],
  );
});

await t.test('only the first board of a role is connected to the shared rig', async (t) => {
  const { models, rig } = await emulateRoles(['encoder', 'encoder']);
  t.equal(rig.encoder, models[0]);
  t.strictSame(
    models.map(({ wiring }) => wiring === rig),
    [true, false],
  );
});

await t.test('all models with no role are connected to the shared rig', async (t) => {
  const { models, rig } = await emulateRoles([undefined, undefined]);
  t.strictSame(
    models.map(({ wiring }) => wiring === rig),
    [true, true],
  );
});
