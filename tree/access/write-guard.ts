// Rejects a write that changes a resource which a run has claimed.
import { type MaybePromise, andThen } from '../base/maybe-promise.ts';
import { type PendingWrite, type Resources, WHOLE_BOARD } from '../model/resources.ts';
import type { Value } from '../model/value.ts';
import { BankSpace } from './bank.ts';
import type { Board } from './board.ts';
import { createClaimError, findBlockingHolder, isPossiblyClaimed } from './claim.ts';
import type { DeviceNode } from './device-node.ts';
import type { FieldNode } from './field-node.ts';
import type { LocalNode } from './local-node.ts';
import { runWithoutTracing } from './trace.ts';

/** Values that earlier assignments of the same batch will have written. */
export type PendingValues = ReadonlyMap<FieldNode, Value>;

export const isClaimCheckRequired = (board: Board | undefined): board is Board =>
  board !== undefined && isPossiblyClaimed(board.isHostWide);

/**
 * Rejects a write to a claimed resource. `listResources` is called only if the board is claimed, since it may read
 * registers.
 */
function checkResources(
  node: LocalNode,
  listResources: () => MaybePromise<readonly string[]>,
  board = node.device.board,
): MaybePromise<void> {
  if (!isClaimCheckRequired(board)) return undefined;
  return andThen(board.getKeys(), (keys) => {
    if (!findBlockingHolder(node.tree, keys, [WHOLE_BOARD])) return undefined;
    return andThen(runWithoutTracing(listResources), async (resources) => {
      const holder = findBlockingHolder(node.tree, keys, resources);
      if (holder) throw createClaimError(holder.resource, await holder.describe()).withLocation({ path: node.path });
    });
  });
}

async function readField(field: FieldNode, pendingValues?: PendingValues): Promise<number> {
  return Number(pendingValues?.get(field) ?? (await field.readWithLockHeld()));
}

async function createPendingWrite(
  field: FieldNode,
  value: number,
  pendingValues?: PendingValues,
): Promise<PendingWrite> {
  const { space, definition } = field;
  const holdsValue = definition.access === 'rw' && definition.effect !== 'strobe' && !field.info.readChanges;
  const bankIndex =
    space instanceof BankSpace ? (space.index ?? (await readField(space.getSelector(), pendingValues))) : 0;
  return { value, changedBits: value ^ (holdsValue ? await readField(field) : 0), bankIndex };
}

/** Checks a field write against the claims. Must be called with the board's lock held, inside `Space.withAccess`. */
export function checkFieldWrite(field: FieldNode, value: Value): MaybePromise<void> {
  const resources = field.definition.resources ?? field.device.resources;
  return checkResources(field, () =>
    typeof resources === 'function' ? createPendingWrite(field, Number(value)).then(resources) : resources,
  );
}

/** As `checkFieldWrite`, before a batch's first write. The caller holds the board's lock, but not its host lock. */
export function checkPlannedWrite(field: FieldNode, value: Value, pendingValues: PendingValues): MaybePromise<void> {
  const { space, definition, device } = field;
  const resources = definition.resources ?? device.resources;
  return checkResources(field, async () => {
    if (typeof resources !== 'function') return resources;
    try {
      return resources(await space.withWriteAccess(() => createPendingWrite(field, Number(value), pendingValues)));
    } finally {
      space.board.hostLock?.release();
    }
  });
}

/**
 * Checks a write to a software value or a command against the claims. Resources that depend on a register are checked
 * when that register is written.
 */
export function checkSoftwareWrite(node: LocalNode, resources: Resources | undefined): MaybePromise<void> {
  return resources && typeof resources !== 'function' ? checkResources(node, () => resources) : undefined;
}

/** Checks a raw write to the board whose root is `root` against the claims. */
export function checkBoardWrite(root: DeviceNode, resources: readonly string[]): MaybePromise<void> {
  return checkResources(root, () => resources, root.board);
}
