// A claim reserves resources of boards, so that only its owner may write to them. Host locks publish it to other processes.
import { AsyncLocalStorage } from 'node:async_hooks';
import { type Cancel, wallClock } from '../base/clock.ts';
import { RefusedError } from '../base/errors.ts';
import {
  type SharedLocks,
  acquireSharedLock,
  createHolderId,
  describeHolder,
  listSharedLocks,
  tryHostLock,
} from '../base/host-lock.ts';
import type { BoardKeys } from '../model/context.ts';
import type { Tree } from '../model/node.ts';
import { WHOLE_BOARD } from '../model/resources.ts';

/** The lifetime of the cached table of host locks. `enforce` waits until tables that predate the claim have expired. */
const LOCK_TABLE_LIFETIME_MS = 10;

/** Resources of one board. Two claims may share a resource unless it is exclusive. */
export interface ClaimTarget {
  /** The board's path, for error messages. */
  readonly path: string;
  readonly board: BoardKeys;
  readonly exclusive?: readonly string[];
  readonly shared?: readonly string[];
}

/** The owner of a claim that includes `resource`. */
export interface Holder {
  readonly id: string;
  readonly resource: string;
  describe(): Promise<string>;
}

const localClaims = new Map<string, Claim>();
const bypassScope = new AsyncLocalStorage<{ tree: Tree | undefined }>();
let lockTable: { locks: SharedLocks; readMs: number } | undefined;

const getLockKeys = ({ keys }: BoardKeys, resource: string): string[] => keys.map((key) => `claim ${key}: ${resource}`);

export function createClaimError(resource: string, owner: string): RefusedError {
  return new RefusedError(`Refused: ${resource} is in use by ${owner}. \`scamp run stop\` ends a run.`);
}

export class Claim {
  readonly tree: Tree;
  readonly describe: () => string;
  readonly id = createHolderId();
  readonly lockKeys = new Set<string>();
  /** Whether the claim also restricts writes from the owning tree. While false, it restricts only other trees. */
  isEnforcedOnOwnTree = false;
  private readonly releases: Cancel[] = [];
  private lastLockMs = -Infinity;

  /** `describe` returns the owner's description, which follows "is in use by" in error messages. */
  constructor(tree: Tree, describe: () => string) {
    this.tree = tree;
    this.describe = describe;
    localClaims.set(this.id, this);
  }

  /**
   * Adds the targets to the claim. Each includes WHOLE_BOARD. Throws a RefusedError if another claim holds one of the
   * exclusive resources.
   */
  async add(targets: readonly ClaimTarget[]): Promise<void> {
    await this.acquireExclusiveLocks(targets.filter(({ board }) => board.isHostWide));
    for (const { board, exclusive = [], shared = [] } of targets) {
      for (const key of [WHOLE_BOARD, ...exclusive, ...shared].flatMap((resource) => getLockKeys(board, resource))) {
        if (this.lockKeys.has(key)) continue;
        this.lockKeys.add(key);
        if (!board.isHostWide) continue;
        this.releases.push(await acquireSharedLock(key, this.id, this.describe));
        this.lastLockMs = wallClock.nowMs();
      }
    }
  }

  /** Resolves once every process rejects new writes to the resources, except under `bypassClaim`. */
  async startEnforcement(): Promise<void> {
    this.isEnforcedOnOwnTree = true;
    const remainingMs = this.lastLockMs + 2 * LOCK_TABLE_LIFETIME_MS - wallClock.nowMs();
    if (remainingMs > 0) await this.tree.clock.hold(wallClock.sleep(remainingMs));
  }

  release(): void {
    localClaims.delete(this.id);
    for (const release of this.releases.splice(0)) release();
  }

  /** Acquires the locks in sorted order, so that one of two simultaneous claims succeeds. */
  private async acquireExclusiveLocks(targets: readonly ClaimTarget[]): Promise<void> {
    const locks = new Map(
      targets.flatMap(({ path, board, exclusive = [] }) =>
        exclusive.flatMap((resource) => getLockKeys(board, resource).map((key) => [key, { path, resource }] as const)),
      ),
    );
    for (const [key, { path, resource }] of [...locks].toSorted(([a], [b]) => (a < b ? -1 : 1))) {
      if (this.lockKeys.has(key)) continue;
      const release = await tryHostLock(key, this.describe);
      if (!release) {
        const [holderId] = listSharedLocks().getHolderIds(key);
        throw createClaimError(resource, await describeHolder(key, holderId)).withLocation({ path });
      }
      this.releases.push(release);
    }
  }
}

/**
 * Allows `operation` to write the resources that `tree` has claimed. Other owners' claims still apply. The permission
 * expires when `operation` settles, so timers and sockets that it creates do not retain it.
 */
export async function bypassClaim<T>(tree: Tree, operation: () => Promise<T>): Promise<T> {
  const scope: { tree: Tree | undefined } = { tree };
  try {
    return await bypassScope.run(scope, operation);
  } finally {
    scope.tree = undefined;
  }
}

function getHostLocks(): SharedLocks {
  const readMs = wallClock.nowMs();
  if (!lockTable || readMs - lockTable.readMs > LOCK_TABLE_LIFETIME_MS)
    lockTable = { locks: listSharedLocks(), readMs };
  return lockTable.locks;
}

/** Returns false if no claim can apply to a board. The check is cheap enough to run on every write. */
export function isPossiblyClaimed(isHostWide: boolean): boolean {
  return localClaims.size > 0 || (isHostWide && !getHostLocks().isEmpty);
}

function findMatchingHolder(
  locks: SharedLocks | undefined,
  board: BoardKeys,
  resources: readonly string[],
  isRelevant: (claim: Claim) => boolean,
): Holder | undefined {
  for (const resource of resources) {
    for (const key of getLockKeys(board, resource)) {
      const claim = localClaims.values().find((local) => local.lockKeys.has(key) && isRelevant(local));
      if (claim) return { id: claim.id, resource, describe: async () => claim.describe() };
      const id = locks?.getHolderIds(key).find((holderId) => !localClaims.has(holderId));
      if (id) return { id, resource, describe: () => describeHolder(key, id) };
    }
  }
  return undefined;
}

/** The owner of one of `resources`, other than `tree`. */
export function findOtherHolder(tree: Tree, board: BoardKeys, resources: readonly string[]): Holder | undefined {
  const locks = board.isHostWide ? listSharedLocks() : undefined;
  return findMatchingHolder(locks, board, resources, (claim) => claim.tree !== tree);
}

/** The owner whose claim forbids `tree` to write one of `resources` in the current asynchronous context. */
export function findBlockingHolder(tree: Tree, board: BoardKeys, resources: readonly string[]): Holder | undefined {
  const isBlockingHolder = (claim: Claim): boolean =>
    claim.tree !== tree || (claim.isEnforcedOnOwnTree && bypassScope.getStore()?.tree !== tree);
  const findHolder = (): Holder | undefined =>
    findMatchingHolder(board.isHostWide ? getHostLocks() : undefined, board, resources, isBlockingHolder);
  if (!findHolder()) return undefined;
  // The cached table may list a claim that has been released since.
  lockTable = undefined;
  return findHolder();
}
