import type { Clock } from '../base/clock.ts';
import { asScampError } from '../base/errors.ts';
import type { BoardHandle } from '../model/context.ts';
import type { BoardDefinition } from '../model/definition.ts';
import type { Node } from '../model/node.ts';
import type { Link } from '../transport/link.ts';
import { Board, type BoardOptions } from './board.ts';
import { DeviceNode, type MountedDefinition } from './device-node.ts';
import { LocalTree } from './local-tree.ts';

export type { BoardOptions } from './board.ts';
export type { MountedDefinition } from './device-node.ts';
export type { TraceEntry, Tracer } from './trace.ts';

/** The board that a device belongs to. Undefined for a software device, and for a device on a server. */
export function getLocalBoard(device: Node): BoardHandle | undefined {
  return device instanceof DeviceNode ? device.board : undefined;
}

/** The resources that every write to a device changes. */
export function getDeclaredResources(device: Node): readonly string[] {
  return device instanceof DeviceNode && typeof device.resources !== 'function' ? device.resources : [];
}

/** Binds `definition` to `link`. It writes no register. */
export async function mountBoard(
  definition: BoardDefinition,
  link: Link,
  clock: Clock,
  options: BoardOptions,
): Promise<MountedDefinition> {
  const board = new Board(definition, link, clock, options);
  const tryReadWord = async (address: number): Promise<number | undefined> => {
    try {
      return (await board.port.read(address, 1, { traceLabel: '' }, 'read', true))[0];
    } catch (error) {
      return void asScampError(error);
    }
  };
  return { ...((await definition.fit?.(tryReadWord, options.url)) ?? definition.map), board };
}

/** Builds the tree of `root`: a mounted board, or a device that contains mounted boards and software devices. */
export async function buildTree(
  name: string,
  root: MountedDefinition,
  clock: Clock,
  afterClose?: () => void,
): Promise<Node> {
  const tree = new LocalTree(name, root, clock, afterClose);
  // An emulated board is exclusive by default. Over a socket, only its build stamp identifies it as emulated.
  const unidentifiedBoards = [...tree.bankedBoards].filter(
    ({ options }) => options.exclusive === undefined && !options.emulated,
  );
  await Promise.all(unidentifiedBoards.map((board) => board.readReport()));
  return tree.root;
}
