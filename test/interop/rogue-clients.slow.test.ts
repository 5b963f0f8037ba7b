import { join } from 'node:path';
import t from 'tap';
import { needsRogue, projectDirectory, roguePython } from '../support/paths.ts';
import { findFreePort } from '../support/ports.ts';
import { createTemporaryDirectory, spawnProgram } from '../support/programs.ts';
import { openBoard, serveBoard } from '../tree/server/rogue/server/served-board.ts';

t.test("Rogue's clients use each type, a long command, and a restarted server", needsRogue, async (t) => {
  const { root, clock } = await openBoard(t);
  const options = {
    port: await findFreePort(3),
    writable: ['**'],
    stateDirectory: createTemporaryDirectory(t)('state'),
  };
  const timer = setInterval(() => void clock.advance(1000), 100);
  t.after(() => clearInterval(timer));
  const server = await serveBoard(t, root, options);
  // Ends the reconnection window, so that the second server uses the saved paths and not the fallback.
  await clock.advance(10_000);
  const clients = spawnProgram(t, roguePython, [
    join(projectDirectory, 'test/interop/rogue_clients.py'),
    `${options.port}`,
  ]);
  await clients.waitForOutput(/Ready for a restart/);
  await server.close();
  await root.Word.set(77);
  await serveBoard(t, root, options);
  clients.child.stdin.write('\n');
  await clients.waitForOutput(/Reconnected/);
  await root.Word.set(78);
  await clients.waitForOutput(/Passed/);
  t.strictSame(await root.Table.get(), [1, 2, 9, 4]);
});
