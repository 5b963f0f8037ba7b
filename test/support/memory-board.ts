import type { Test } from 'tap';
import { type BoardOptions, buildTree, mountBoard } from '../../tree/access/index.ts';
import { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
import type { BoardDefinition, DeviceOptions, Members } from '../../tree/model/definition.ts';
import { device } from '../../tree/model/devices.ts';
import { createMemoryLink } from './memory.ts';

interface MemoryBoardOptions extends Partial<BoardOptions>, Pick<BoardDefinition, 'identity' | 'fit'> {
  readonly link?: ReturnType<typeof createMemoryLink>;
  readonly deviceOptions?: DeviceOptions;
}

/** Opens a board of `nodes` on a memory link and a virtual clock. The tree is closed when the test ends. */
export async function openMemoryBoard(t: Test, nodes: Members, options: MemoryBoardOptions = {}) {
  const { link = createMemoryLink(), deviceOptions, identity, fit, ...boardOptions } = options;
  const clock = new VirtualClock();
  const map = device('', nodes, deviceOptions);
  const definition = { type: 'test', rootName: 'Root', reach: 'card', map, identity, fit } as const;
  const mounted = await mountBoard(definition, link, clock, { url: 'custom:', ...boardOptions });
  const root = await buildTree('Root', mounted, clock);
  t.teardown(() => root.close());
  return { root, link, clock, board: mounted.board };
}

/** Makes each bus call for which `isAffected` returns true throw `error`. */
export function injectFailure(
  link,
  error: Error,
  isAffected: (op: string, address: number) => boolean = (): boolean => true,
): void {
  link.before = (op: string, address: number) => {
    if (isAffected(op, address)) throw error;
  };
}
