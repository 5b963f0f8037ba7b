import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  closeSync,
  constants,
  lstatSync,
  openSync,
  readFileSync,
  readdirSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { homedir } from 'node:os';
import t from 'tap';
import { getStatePath, isOutputStream, readBytes, readText, writeFileAtomic } from '../../../tree/base/files.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

const MIB = 2 ** 20;

t.test('readBytes accepts maxBytes, and rejects one more byte', async (t) => {
  const createFile = createTemporaryDirectory(t);
  t.equal(readBytes(createFile('max', Buffer.alloc(MIB)), MIB).length, MIB);
  t.throws(() => readBytes(createFile('large', Buffer.alloc(MIB + 1)), MIB), {
    kind: 'input',
    message: /maximum of 1 MiB/,
  });
});

t.test('a read error names the file once, without the error code', async (t) => {
  const file = createTemporaryDirectory(t)('missing');
  t.throws(() => readBytes(file, MIB), new RegExp(`^Cannot read ${file}: no such file or directory\\.$`));
});

t.test('readText removes a byte-order mark, and rejects invalid UTF-8', async (t) => {
  const createFile = createTemporaryDirectory(t);
  t.equal(readText(createFile('bom', '\ufeffé'), MIB), 'é');
  t.throws(() => readText(createFile('latin1', Buffer.of(0xe9)), MIB), /not UTF-8/);
});

t.test('an existing file is replaced only with overwrite, and keeps its mode', async (t) => {
  const file = createTemporaryDirectory(t)('file', 'old');
  chmodSync(file, 0o600);
  t.throws(() => writeFileAtomic(file, 'new'), /exists.*--overwrite/);
  const { ino } = statSync(file);
  writeFileAtomic(file, 'new', { overwrite: true });
  t.equal(readFileSync(file, 'utf8'), 'new');
  t.equal(statSync(file).mode & 0o777, 0o600);
  t.not(statSync(file).ino, ino, 'it is replaced by a rename');
});

t.test('a write through a symbolic link replaces the target', async (t) => {
  const createFile = createTemporaryDirectory(t);
  symlinkSync(createFile('target', 'old'), createFile('link'));
  writeFileAtomic(createFile('link'), 'new', { overwrite: true });
  t.equal(lstatSync(createFile('link')).isSymbolicLink(), true);
  t.equal(readFileSync(createFile('target'), 'utf8'), 'new');
});

t.test('a successful or failed write leaves no temporary file', async (t) => {
  const createFile = createTemporaryDirectory(t);
  writeFileAtomic(createFile('new'), 'text');
  t.throws(() => writeFileAtomic(createFile('missing/file'), 'text'), { kind: 'input', message: /^Cannot write/ });
  t.throws(() => writeFileAtomic(createFile(), 'text', { overwrite: true }), /illegal operation on a directory/);
  t.strictSame(readdirSync(createFile()), ['new']);
});

t.test('a full disk is not an input error', async (t) => {
  const fs = process.getBuiltinModule('node:fs');
  const file = createTemporaryDirectory(t)('file');
  t.capture(fs, 'renameSync', () => {
    throw Object.assign(new Error('ENOSPC: no space left on device, rename'), { code: 'ENOSPC' });
  });
  t.throws(() => writeFileAtomic(file, 'text'), { kind: 'unavailable', message: /no space left on device\.$/ });
});

t.test('standard streams, devices and pipes are output streams', async (t) => {
  const createFile = createTemporaryDirectory(t);
  execFileSync('mkfifo', [createFile('pipe')]);
  t.strictSame(['/dev/stdout', '/dev/fd/999', '/dev/null', createFile('pipe')].map(isOutputStream), [
    true,
    true,
    true,
    true,
  ]);
  t.strictSame([createFile('file', ''), createFile('missing')].map(isOutputStream), [false, false]);
});

t.test('the state directory defaults to ~/.local/state', async (t) => {
  process.env.XDG_STATE_HOME = '/state';
  t.equal(getStatePath('history'), '/state/scamp/history');
  process.env.XDG_STATE_HOME = '';
  t.equal(getStatePath('history'), `${homedir()}/.local/state/scamp/history`);
});

t.test('a pipe is written to, not replaced', async (t) => {
  const pipe = createTemporaryDirectory(t)('pipe');
  execFileSync('mkfifo', [pipe]);
  const descriptor = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
  t.teardown(() => closeSync(descriptor));
  writeFileAtomic(pipe, 'text', { overwrite: true });
  t.equal(readFileSync(descriptor, 'utf8'), 'text');
});
