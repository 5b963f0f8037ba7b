import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import t from 'tap';
import { OutputFile } from '../../../../devices/daq/recorder/output-file.ts';
import { xtc2Framing } from '../../../../tree/protocol/xtc2/decode.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

async function createFile(t) {
  const directory = createTemporaryDirectory(t)();
  await using handle = await open(directory, 'r');
  const file = await OutputFile.create(join(directory, 'run.xtc2'), xtc2Framing);
  t.after(() => file.abandon());
  return { directory, file, handlePrototype: Object.getPrototypeOf(handle) };
}

t.test('the file is synced before it is renamed, and its directory afterwards', async (t) => {
  const { directory, file, handlePrototype } = await createFile(t);
  const calls = [];
  for (const method of ['datasync', 'sync'])
    t.capture(handlePrototype, method, async () => void calls.push([method, ...readdirSync(directory)]));
  await file.finish();
  t.strictSame(calls, [
    ['datasync', 'run.xtc2.inprogress'],
    ['sync', 'run.xtc2'],
  ]);
});

t.test('a file that cannot be synced keeps its unfinished name', async (t) => {
  const { directory, file, handlePrototype } = await createFile(t);
  t.capture(handlePrototype, 'datasync', () => Promise.reject(new Error('EIO: i/o error')));
  await t.rejects(file.finish(), /EIO.*was not renamed/);
  t.strictSame(readdirSync(directory), ['run.xtc2.inprogress']);
});

t.test('an existing unfinished file is not overwritten', async (t) => {
  const { directory } = await createFile(t);
  await t.rejects(OutputFile.create(join(directory, 'run.xtc2'), xtc2Framing), /run.xtc2.inprogress exists/);
});

t.test('a path under a file cannot be created', async (t) => {
  await t.rejects(
    OutputFile.create(join(createTemporaryDirectory(t)('file', ''), 'run'), xtc2Framing),
    /^Cannot create/,
  );
});

t.test('finish does not replace a file that was created meanwhile', async (t) => {
  const { directory, file } = await createFile(t);
  writeFileSync(join(directory, 'run.xtc2'), 'other');
  await t.rejects(file.finish(), /final name already exists/);
});

t.test('EINVAL is the only tolerated failure of the directory sync', async (t) => {
  const finishWithError = async (code) => {
    const { file, handlePrototype } = await createFile(t);
    t.capture(handlePrototype, 'sync', () => Promise.reject(Object.assign(new Error(code), { code })));
    await file.finish();
  };
  await t.resolves(finishWithError('EINVAL'));
  await t.rejects(finishWithError('EIO'), /Cannot sync the directory .*EIO/);
});

for (const [writtenBytes, expectedBytes] of [
  [7, 4],
  [8, 8],
]) {
  t.test(
    `a write that fails after ${writtenBytes} bytes leaves ${expectedBytes} bytes of 4-byte records`,
    async (t) => {
      const { directory, handlePrototype } = await createFile(t);
      const file = await OutputFile.create(join(directory, 'words'), { noun: 'word', getRecordSize: () => 4 });
      t.after(() => file.abandon());
      t.capture(handlePrototype, 'writev', async () => ({ bytesWritten: writtenBytes }));
      t.capture(handlePrototype, 'write', () => Promise.reject(new Error('ENOSPC')));
      await t.rejects(
        file.append([new Uint8Array(12)]),
        new RegExp(`ENOSPC.* ${expectedBytes} bytes of complete words`),
      );
      t.equal(statSync(join(directory, 'words.inprogress')).size, expectedBytes);
    },
  );
}

t.test('a background sync starts at 8 MiB, one at a time, and its failure fails finish', async (t) => {
  const SYNC_INTERVAL_BYTES = 8 * 2 ** 20;
  const { file, handlePrototype } = await createFile(t);
  const sync = Promise.withResolvers();
  let syncCount = 0;
  t.capture(handlePrototype, 'writev', async ([page]) => ({ bytesWritten: page.length }));
  t.capture(handlePrototype, 'datasync', () => (++syncCount === 1 ? sync.promise : Promise.resolve()));
  const syncCounts = [];
  for (const length of [SYNC_INTERVAL_BYTES - 1, 1, SYNC_INTERVAL_BYTES]) {
    await file.append([new Uint8Array(length)]);
    syncCounts.push(syncCount);
  }
  t.strictSame(syncCounts, [0, 1, 1]);
  sync.reject(new Error('EIO'));
  await t.rejects(file.finish(), /EIO/);
});
