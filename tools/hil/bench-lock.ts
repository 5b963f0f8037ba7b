// Prevents a regression from sharing a board with another regression, or with a run.
import { createClaimError, findOtherHolder } from '../../tree/access/claim.ts';
import { getLocalBoard } from '../../tree/access/index.ts';
import type { Cancel } from '../../tree/base/clock.ts';
import { RefusedError } from '../../tree/base/errors.ts';
import { describeHolder, tryHostLock } from '../../tree/base/host-lock.ts';
import { WHOLE_BOARD } from '../../tree/model/index.ts';
import { isSharedLink } from '../../tree/transport/link-identity.ts';
import type { BenchBoard } from './bench.ts';

/** Returns a board's lock keys. The only key of a remote or unresponsive board is its link URL. */
async function listLockKeys({ node, link, isUnresponsive }: BenchBoard): Promise<readonly string[]> {
  const board = isUnresponsive ? undefined : getLocalBoard(node);
  return board ? (await board.getKeys()).keys : [link];
}

/** Throws if another holder has claimed the board. This also detects a run between steps, with triggers disabled. */
async function assertBoardUnclaimed({ node }: BenchBoard): Promise<void> {
  const board = getLocalBoard(node);
  const holder = board && findOtherHolder(node.tree, await board.getKeys(), [WHOLE_BOARD]);
  if (holder) throw createClaimError(holder.resource, await holder.describe()).withLocation({ path: node.path });
}

/** Locks the boards, and returns a function that releases the locks. */
export async function lockBoards(boards: readonly BenchBoard[]): Promise<Cancel> {
  const sharedBoards = boards.filter(({ link }) => isSharedLink(link));
  const linksByKey = new Map<string, string>();
  for (const board of sharedBoards) for (const key of await listLockKeys(board)) linksByKey.set(key, board.link);
  using locks = new DisposableStack();
  for (const [boardKey, link] of linksByKey) {
    const key = `regression ${boardKey}`;
    const release = await tryHostLock(key);
    if (!release) throw new RefusedError(`Another regression is using ${link}: ${await describeHolder(key)}.`);
    locks.defer(release);
  }
  for (const board of sharedBoards) if (!board.isUnresponsive) await assertBoardUnclaimed(board);
  const heldLocks = locks.move();
  return () => heldLocks.dispose();
}
