import { randomUUID } from 'node:crypto';
import t, { type Test } from 'tap';
import {
  Claim,
  bypassClaim,
  findBlockingHolder,
  findOtherHolder,
  isPossiblyClaimed,
} from '../../../tree/access/claim.ts';
import { wallClock } from '../../../tree/base/clock.ts';
import { acquireSharedLock, listSharedLocks } from '../../../tree/base/host-lock.ts';

const ownerTree = { clock: wallClock };
const otherTree = { clock: wallClock };
const createBoardKeys = (isHostWide: boolean) => ({ keys: [randomUUID()], isHostWide });

async function createClaim(t: Test, board, resources, tree = ownerTree) {
  const claim = new Claim(tree, () => 'run 1');
  t.teardown(() => claim.release());
  await claim.add([{ path: 'Board', board, ...resources }]);
  return claim;
}

t.test('a claim blocks other trees on its resources until it is released', async (t) => {
  const board = createBoardKeys(false);
  const claim = await createClaim(t, board, { shared: ['lane 0'] });
  t.equal(findBlockingHolder(otherTree, board, ['lane 1', 'lane 0']).resource, 'lane 0');
  t.equal(findBlockingHolder(otherTree, board, ['lane 1']), undefined);
  t.strictSame(
    [findOtherHolder(otherTree, board, ['lane 0']).id, findOtherHolder(ownerTree, board, ['lane 0'])],
    [claim.id, undefined],
  );
  t.equal(isPossiblyClaimed(false), true);
  claim.release();
  t.equal(isPossiblyClaimed(false), false);
});

t.test('an enforced claim blocks its own tree, except during bypassClaim', async (t) => {
  const board = createBoardKeys(true);
  const claim = await createClaim(t, board, { exclusive: ['group 0'] });
  const isBlocked = (tree = ownerTree) => findBlockingHolder(tree, board, ['group 0']) !== undefined;
  t.equal(isBlocked(), false);
  await claim.startEnforcement();
  t.equal(isBlocked(), true);
  let laterCheck;
  await bypassClaim(ownerTree, async () => {
    t.strictSame([isBlocked(), isBlocked(otherTree)], [false, true]);
    laterCheck = new Promise(setImmediate).then(() => isBlocked());
  });
  t.equal(await laterCheck, true);
});

t.test('an exclusive resource has one owner, which may add it twice', async (t) => {
  const board = createBoardKeys(true);
  const resources = { exclusive: ['group 0'], shared: ['lane 0'] };
  const claim = await createClaim(t, board, resources);
  await claim.add([{ path: 'Board', board, ...resources }]);
  await t.resolves(createClaim(t, board, { shared: ['lane 0'] }, otherTree));
  await t.rejects(createClaim(t, board, resources, otherTree), /^Board: Refused: group 0 is in use by run 1/);
});

t.test('only the claim of a host-wide board is published as host locks', async (t) => {
  for (const isHostWide of [false, true]) {
    const board = createBoardKeys(isHostWide);
    const { id } = await createClaim(t, board, { shared: ['lane 0'] });
    t.strictSame(listSharedLocks().getHolderIds(`claim ${board.keys[0]}: lane 0`), isHostWide ? [id] : []);
  }
});

t.test("another process's claim blocks once the lock table expires, and ends with its release", async (t) => {
  const board = createBoardKeys(true);
  const release = await acquireSharedLock(`claim ${board.keys[0]}: lane 0`, '1-ab', () => 'run 2');
  const expiredNs = wallClock.nowNs() + 1e9;
  t.capture(wallClock, 'nowNs', () => expiredNs);
  t.strictSame([isPossiblyClaimed(true), isPossiblyClaimed(false)], [true, false]);
  t.equal(await findBlockingHolder(ownerTree, board, ['lane 0']).describe(), 'run 2');
  t.equal(findOtherHolder(ownerTree, board, ['lane 0']).id, '1-ab');
  release();
  t.equal(findBlockingHolder(ownerTree, board, ['lane 0']), undefined);
});
