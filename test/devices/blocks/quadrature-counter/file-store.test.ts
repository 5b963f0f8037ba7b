import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import t from 'tap';
import { INITIAL_STATE } from '../../../../devices/blocks/quadrature-counter/axis-state.ts';
import { FileStore } from '../../../../devices/blocks/quadrature-counter/file-store.ts';
import { LOSSES } from '../../../../devices/blocks/quadrature-counter/losses.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const DNA = 0x4002_0000_0123n;
const HOME = { method: 'now', uncertaintyCounts: 0, homedAtMs: 5, boot: { timeMs: 5, upSeconds: 9 }, polarity: false };

/** Returns a function that opens the store in a named state directory, as one user of a host would. */
function createHost(t) {
  const getPath = createTemporaryDirectory(t);
  process.env.SCAMP_NOTICE_DIRECTORY = getPath('records');
  const openStore = (user = 'operator', deviceDna = DNA) => {
    process.env.SCAMP_STATE_DIRECTORY = getPath(user);
    return new FileStore(deviceDna);
  };
  return { getPath, openStore };
}

const storeHome = (store) => store.update((state) => ({ ...state, home: HOME, isHomingRequired: false }));

t.test('each board has its own state', async (t) => {
  const { openStore } = createHost(t);
  await storeHome(openStore());
  t.strictSame(openStore().load().home, HOME);
  t.strictSame(openStore('operator', DNA + 1n).load(), INITIAL_STATE);
});

t.test('concurrent updates are all kept, and leave one file', async (t) => {
  const { openStore, getPath } = createHost(t);
  const increment = () => openStore().update((state) => ({ ...state, generation: state.generation + 1 }));
  await Promise.all(Array.from({ length: 10 }, increment));
  t.equal(openStore().load().generation, 10);
  t.strictSame(readdirSync(getPath('operator')), ['axis-400200000123.json']);
});

t.test('other users can read the file whatever the umask', async (t) => {
  const store = createHost(t).openStore();
  const umask = process.umask(0o077);
  await storeHome(store).finally(() => process.umask(umask));
  t.equal(statSync(store.file).mode & 0o777, 0o644);
});

t.test('an update replaces a corrupt file by a state that requires homing', async (t) => {
  const store = createHost(t).openStore();
  await storeHome(store);
  writeFileSync(store.file, '');
  t.throws(() => store.load(), { kind: 'unavailable' });
  await store.update((state) => ({ ...state, sign: -1 }));
  t.hasStrict(store.load(), { sign: -1, isHomingRequired: true });
});

t.test("a loss in another state directory ends the homing, but not a later one, nor another board's", async (t) => {
  const { openStore } = createHost(t);
  await storeHome(openStore());
  await storeHome(openStore('operator', DNA + 1n));
  openStore('engineer').publishLoss(LOSSES.reset);
  t.hasStrict(openStore().load(), { home: undefined, isHomingRequired: false });
  t.strictSame(openStore('operator', DNA + 1n).load().home, HOME);
  await storeHome(openStore());
  t.strictSame(openStore().load().home, HOME);
});

t.test('an alarm in another state directory requires homing until it is withdrawn', async (t) => {
  const { openStore } = createHost(t);
  openStore('engineer').publishLoss(LOSSES.alarm);
  t.equal(openStore().load().isHomingRequired, true);
  openStore('engineer').removeAlarmRecord();
  t.equal(openStore().load().isHomingRequired, false);
});

t.test('an update that returns its argument writes nothing', async (t) => {
  const store = createHost(t).openStore();
  await store.update((state) => state);
  t.equal(existsSync(store.file), false);
});

t.test('a state directory that is a file is an error that names the state file', async (t) => {
  const { openStore, getPath } = createHost(t);
  writeFileSync(getPath('operator'), '');
  await t.rejects(storeHome(openStore()), { kind: 'unavailable', message: /^Cannot write .*axis-400200000123.json/ });
});

t.test('a state file that is a directory is unreadable', async (t) => {
  const store = createHost(t).openStore();
  mkdirSync(store.file, { recursive: true });
  t.throws(() => store.load(), { kind: 'unavailable', message: /axis-400200000123.json/ });
});

t.test('remove deletes the state', async (t) => {
  const store = createHost(t).openStore();
  await storeHome(store);
  store.remove();
  t.strictSame(store.load(), INITIAL_STATE);
});

t.test('a symbolic link loop is an error that names the state file', async (t) => {
  const store = createHost(t).openStore();
  mkdirSync(dirname(store.file));
  symlinkSync(store.file, store.file);
  t.throws(() => store.load(), { kind: 'unavailable', message: /^Cannot read .*axis-400200000123.json: / });
});
