import { lstatSync, readlinkSync, symlinkSync } from 'node:fs';
import t from 'tap';
import { openPseudoTerminal } from '../../../../tree/transport/serial/pty-server.ts';
import { loadTerminalCalls } from '../../../../tree/transport/serial/terminal-calls.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const openTerminal = (alias?: string) => openPseudoTerminal(() => {}, alias);

t.test('a stale symbolic link is replaced, and close removes the new one', async (t) => {
  const createPath = createTemporaryDirectory(t);
  symlinkSync(createPath('removed'), createPath('tty'));
  const terminal = await openTerminal(createPath('tty'));
  t.match(readlinkSync(terminal.path), /^\/dev\/pts\/\d+$/);
  await terminal.close();
  t.equal(lstatSync(terminal.path, { throwIfNoEntry: false }), undefined);
});

t.test('a closed terminal sends nothing, and does not remove the symbolic link of its successor', async (t) => {
  const alias = createTemporaryDirectory(t)('tty');
  const first = await openTerminal(alias);
  await first.close();
  t.doesNotThrow(() => first.send('text'));
  const second = await openTerminal(alias);
  t.after(() => second.close());
  await first.close();
  t.equal(lstatSync(alias).isSymbolicLink(), true);
});

t.test('output that no client reads is discarded', async (t) => {
  const terminal = await openTerminal();
  t.after(() => terminal.close());
  t.doesNotThrow(() => {
    for (let count = 0; count < 8; count++) terminal.send('x'.repeat(0x1_0000));
  });
});

t.test('a failed terminal call throws with its errno', async (t) => {
  const calls = await loadTerminalCalls();
  t.throws(() => calls.setRawMode(-1), /tcgetattr.* failed with errno 9/);
});
