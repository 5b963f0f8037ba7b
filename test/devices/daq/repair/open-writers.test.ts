import fs from 'node:fs';
import { open } from 'node:fs/promises';
import t from 'tap';
import { assertNoWriter } from '../../../../devices/daq/repair/open-writers.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { replaceBuiltin } from '../../../support/replace-builtin.ts';

async function openFile(t, flags) {
  const file = createTemporaryDirectory(t);
  const paths = [file('closed', ''), file('open', '')];
  const handle = await open(paths[1], flags);
  t.after(() => handle.close());
  return paths;
}

t.test('a reader is accepted', async (t) => {
  await t.resolves(assertNoWriter(await openFile(t, 'r')));
});

for (const flags of ['a', 'r+']) {
  t.test(`a file that is open with the flags ${flags} is refused, with the writer's pid`, async (t) => {
    await t.rejects(
      assertNoWriter(await openFile(t, flags)),
      new RegExp(`open is open for writing in pid ${process.pid}`),
    );
  });
}

t.test('a writer that is absent from /proc is refused', async (t) => {
  const paths = await openFile(t, 'a');
  const { readdirSync } = fs;
  replaceBuiltin(t, fs, 'readdirSync', (path, ...args) => (path === '/proc' ? [] : readdirSync(path, ...args)));
  await t.rejects(assertNoWriter(paths), /a process of another user or container/);
});
