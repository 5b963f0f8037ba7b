import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import fs from 'node:fs/promises';
import { join } from 'node:path';
import t from 'tap';
import { DamageJournal, NO_PENDING_DAMAGE, readJournal } from '../../../../devices/daq/recorder/damage-journal.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { replaceBuiltin } from '../../../support/replace-builtin.ts';
import { RUN_START, createWriter, readL1Accepts } from './streams.ts';

const createStamp = (seconds) => ({ seconds, nanoseconds: 0, env: 1 });
const createState = (firstUnverifiedIndex, spans = []) => ({ firstUnverifiedIndex, spans, damage: 4 });

function createJournal(t) {
  const path = createTemporaryDirectory(t)('journal');
  const journal = new DamageJournal(path);
  journal.beginEnable(createStamp(1));
  return { path, journal };
}

t.test('only a state that marks more events is synced, and an unchanged state is not written', async (t) => {
  const { journal } = createJournal(t);
  const flushFlags = [];
  replaceBuiltin(t, fs, 'appendFile', async (_path, _line, { flush }) => void flushFlags.push(flush));
  for (const index of [undefined, undefined, 5, 5, 9, undefined]) await journal.recordState(createState(index));
  await journal.recordState(createState(undefined, [{ firstIndex: 1, count: 2 }]));
  t.strictSame(flushFlags, [false, true, false, false, true]);
});

t.test('each Enable has its last state, also if no append was awaited', async (t) => {
  const { path, journal } = createJournal(t);
  for (let index = 0; index <= 20; index++) void journal.recordState(createState(index));
  journal.beginEnable(createStamp(2));
  await journal.recordState(createState(20));
  t.equal((await readJournal(path, createStamp(1))).firstUnverifiedIndex, 20);
  t.equal((await readJournal(path, createStamp(2))).firstUnverifiedIndex, 20);
  t.equal(await readJournal(path, createStamp(3)), NO_PENDING_DAMAGE);
});

for (const line of ['{"enable":"1.0', '\0\0\0', 'null', '{"enable":"1.000000000","spans":[{}],"damage":4}']) {
  t.test(`${JSON.stringify(line)} is ignored as the last line, and otherwise invalidates the journal`, async (t) => {
    const { path, journal } = createJournal(t);
    await journal.recordState(createState(7));
    const validLine = readFileSync(path, 'utf8');
    appendFileSync(path, line);
    t.equal((await readJournal(path, createStamp(1))).firstUnverifiedIndex, 7);
    appendFileSync(path, `\n${validLine}`);
    t.equal(await readJournal(path, createStamp(1)), undefined);
  });
}

t.test('removal waits for a pending append', async (t) => {
  const { path, journal } = createJournal(t);
  const appending = journal.recordState(createState(0));
  await journal.remove();
  await appending;
  t.equal(existsSync(path), false);
});

t.test('during an append, the writer accepts events, but writes none', async (t) => {
  const { writer, writeTransitions, writeEvents } = await createWriter(t);
  const chunk = `${writer.chunks[0]}.inprogress`;
  await writeTransitions(RUN_START);
  await writer.flush();
  const { size } = statSync(chunk);
  const append = Promise.withResolvers();
  replaceBuiltin(t, fs, 'appendFile', () => append.promise);
  writer.recordPendingDamage(createState(0));
  await writeEvents(3);
  const flushing = writer.flush();
  // These requests follow any write of the events in the thread pool's queue.
  for (let request = 0; request < 10; request++) await fs.stat(chunk);
  t.equal(statSync(chunk).size, size);
  append.resolve();
  await flushing;
  t.equal(readL1Accepts(chunk).length, 3);
});

t.test('a failed append fails the writer, and its events are not written', async (t) => {
  const { writer, writeTransitions, writeEvents } = await createWriter(t);
  mkdirSync(join(writer.smalldata, '../test-r0001-s000-c000.journal.inprogress'));
  await writeTransitions(RUN_START);
  writer.recordPendingDamage(createState(0));
  await writeEvents(3);
  await t.rejects(writer.flush(), /Cannot write .*journal.inprogress/);
  t.strictSame(readL1Accepts(`${writer.chunks[0]}.inprogress`), []);
});
