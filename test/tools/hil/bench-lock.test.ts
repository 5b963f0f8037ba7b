import t from 'tap';
import { lockBoards } from '../../../tools/hil/bench-lock.ts';
import { Claim } from '../../../tree/access/claim.ts';
import { getLocalBoard } from '../../../tree/access/index.ts';
import { serveTcpMemory } from '../../../tree/transport/tcp/tcp-server.ts';
import { createBlinker } from '../../support/blinker.ts';
import { openBench } from './suites/benches.ts';

async function openSharedBoard(t) {
  const bus = { maxWords: 1, depth: 1, read: (_, count) => new Uint32Array(count), write() {} };
  const server = await serveTcpMemory({ bus });
  t.after(() => server.close());
  return (await openBench(t, { sim: false, board: createBlinker(t).map, link: server.url })).boards[0];
}

t.test('a responsive board is locked by its identity, and an unresponsive board by its link', async (t) => {
  const board = await openSharedBoard(t);
  const alias = { ...board, link: `${board.link}?alias` };
  t.after(await lockBoards([board]));
  await t.rejects(lockBoards([alias]), /Another regression is using/);
  t.after(await lockBoards([{ ...alias, isUnresponsive: true }]));
  await t.rejects(lockBoards([{ ...alias, isUnresponsive: true }]), /Another regression is using/);
});

t.test('a board that a run has claimed is rejected, and is left unlocked', async (t) => {
  const board = await openSharedBoard(t);
  const claim = new Claim({}, () => 'run 3');
  t.after(() => claim.release());
  await claim.add([{ path: '', board: await getLocalBoard(board.node).getKeys(), exclusive: ['lane 0'] }]);
  await t.rejects(lockBoards([board]), /run 3/);
  claim.release();
  t.after(await lockBoards([board]));
});
