import { emulateBoards } from '../../devices/rig/emulate.ts';
import { loadBoard } from '../../tools/api/boards.ts';
import { open } from '../../tools/api/open.ts';
import { VirtualClock } from '../../tree/emulation/virtual-clock.ts';

/** Emulates one board of each of `types`, and opens a tree on each. Returns the trees with the models behind them. */
export async function openEmulatedBoards(t, types: string[], { faults = [], exclusive = true } = {}) {
  const clock = new VirtualClock();
  const definitions = await Promise.all(types.map((type) => loadBoard(type, '')));
  const { rig, links } = await emulateBoards(definitions, { clock, seed: 1, faults });
  const roots = await Promise.all(
    definitions.map((board, index) => open({ board, link: links[index], clock, exclusive })),
  );
  t.after(() => Promise.all(roots.map((root) => root.close())));
  return { clock, rig, links, roots };
}

/** Reads `paths` under `node` in order, and returns their values. */
export const getValues = (node, paths: string[]) => Promise.all(paths.map((path) => node.node(path).get()));
