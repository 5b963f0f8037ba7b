import type { BoardReport } from './info.ts';
import type { Node } from './node.ts';

/** Returns the root of the board that contains `node`, or the root of the tree if no board does. */
export function getBoardRoot(node: Node): Node {
  return node.info.rootName !== undefined || !node.parent ? node : getBoardRoot(node.parent);
}

/** The source of data. An origin other than `hardware` is labeled on screen and in files. */
export type Origin = 'hardware' | 'emulated' | 'simulated';

export function getOrigin(boards: readonly Pick<BoardReport, 'emulated' | 'simulated'>[]): Origin {
  if (boards.some(({ simulated }) => simulated)) return 'simulated';
  return boards.some(({ emulated }) => emulated) ? 'emulated' : 'hardware';
}

export async function readOrigin(node: Node): Promise<Origin> {
  return getOrigin(await node.boards());
}

/** The keys that `--json` output has for an origin. */
export function getOriginFlags(origin: Origin): { emulated: boolean; simulated: boolean } {
  return { emulated: origin === 'emulated', simulated: origin === 'simulated' };
}

/** `EMULATED`, `SIMULATED`, or empty for hardware. */
export function formatOrigin(origin: Origin): string {
  return origin === 'hardware' ? '' : origin.toUpperCase();
}

/** Returns text such as `time (EMULATED)`, or `text` unchanged for hardware. */
export function appendOrigin(text: string, origin: Origin): string {
  return origin === 'hardware' ? text : `${text} (${formatOrigin(origin)})`;
}
