import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import t from 'tap';
import { BoardHostLock } from '../../../tree/access/board-host-lock.ts';
import { buildTree, mountBoard } from '../../../tree/access/index.ts';
import { wallClock } from '../../../tree/base/clock.ts';
import { NoReplyError } from '../../../tree/base/errors.ts';
import { tryHostLock } from '../../../tree/base/host-lock.ts';
import { RO, device, strobe, uint } from '../../../tree/model/index.ts';
import { createMemoryLink } from '../../support/memory.ts';

const SERIAL_ADDRESS = 0x10;
const map = device('', {
  Low: uint(0, '', { bits: 16 }),
  High: uint(0, '', { bit: 16, bits: 16 }),
  Other: uint(4, '', { effect: 'level' }),
  Fire: strobe(8, ''),
  Serial: uint(SERIAL_ADDRESS, '', RO),
});
const anonymousBoard = { type: 'test', rootName: 'Root', reach: 'card', map } as const;
const identifiedBoard = {
  ...anonymousBoard,
  identity: {
    inputs: [],
    judge: () => ({ image: '', version: 0, upSeconds: 0, emulated: false }),
    serialNumber: { path: 'Serial', isUnique: () => true },
  },
};

const createLock = (keys: string[], timeoutMs?: number) =>
  new BoardHostLock(() => ({ keys, isHostWide: true }), timeoutMs);
const createUrl = () => `test:${randomUUID()}`;
const waitForTick = () => new Promise(setImmediate);
const openTree = async (definition, link, url) =>
  buildTree('Root', await mountBoard(definition, link, wallClock, { url }), wallClock);

function createSlowLink() {
  const link = createMemoryLink({ [SERIAL_ADDRESS]: process.pid });
  link.before = waitForTick;
  return link;
}

async function isLocked(key: string): Promise<boolean> {
  const release = await tryHostLock(`registers ${key}`);
  release?.();
  return !release;
}

const sharedUrl = createUrl();
for (const [name, definitions, urls] of [
  ['one link', [anonymousBoard, anonymousBoard], [sharedUrl, sharedUrl]],
  ['two links to one serial number', [identifiedBoard, identifiedBoard], [createUrl(), createUrl()]],
  ['one link, where only one map has the serial number', [identifiedBoard, anonymousBoard], [sharedUrl, sharedUrl]],
] as const) {
  t.test(`two trees lose no write to one word through ${name}`, async (t) => {
    const link = createSlowLink();
    const first = await openTree(definitions[0], link, urls[0]);
    const second = await openTree(definitions[1], link, urls[1]);
    const words = [];
    const expected = [];
    for (let value = 1; value <= 20; value++) {
      await Promise.all([first.node('Low').set(value), second.setAll({ High: value })]);
      words.push(link.words.get(0));
      expected.push(value * 0x1_0001);
    }
    t.strictSame(words, expected);
  });
}

t.test('the lock covers a read-back and a command, and is released afterwards', async (t) => {
  const link = createMemoryLink();
  const url = createUrl();
  const root = await openTree(anonymousBoard, link, url);
  const states = [];
  link.before = async () => void states.push(await isLocked(url));
  await root.node('Low').set(1);
  await root.node('Fire').exec();
  await root.node('Low').get();
  t.strictSame(states, [true, true, true, true, false]);
});

t.test('another tree does not write between the steps of a batch', async (t) => {
  const link = createSlowLink();
  const url = createUrl();
  const first = await openTree(anonymousBoard, link, url);
  const second = await openTree(anonymousBoard, link, url);
  let write;
  link.before = () => {
    write ??= second.node('Other').set(100);
    return waitForTick();
  };
  const values = Array.from({ length: 99 }, (_, index) => index + 1);
  await first.setAll(values.map((value) => ['Other', value]));
  await write;
  t.strictSame(
    link.getWrites(),
    [...values, 100].map((value) => [4, value]),
  );
});

t.test('a failed set or batch releases the lock', async (t) => {
  const link = createMemoryLink();
  const url = createUrl();
  const root = await openTree(anonymousBoard, link, url);
  link.before = () => Promise.reject(new NoReplyError('No reply.'));
  await t.rejects(root.node('Low').set(1), NoReplyError);
  t.equal(await isLocked(url), false);
  await t.rejects(root.setAll({ Low: 1, Other: 2 }));
  t.equal(await isLocked(url), false);
});

t.test('nothing is written while the serial number gets no reply', async (t) => {
  const link = createMemoryLink();
  const root = await openTree(identifiedBoard, link, createUrl());
  link.before = (_, address) =>
    address === SERIAL_ADDRESS ? Promise.reject(new NoReplyError('No reply.')) : undefined;
  await t.rejects(root.node('Low').set(1), NoReplyError);
  t.strictSame(link.getWrites(), []);
});

t.test('a holder that reacquires immediately does not starve a waiter', async (t) => {
  const keys = [randomUUID()];
  const holder = createLock(keys);
  const waiter = createLock(keys);
  await holder.acquire();
  const progress = { isWaiting: true, holdCount: 0 };
  const waiting = Promise.resolve(waiter.acquire()).finally(() => {
    progress.isWaiting = false;
    waiter.release();
  });
  for (; progress.isWaiting; progress.holdCount++) {
    await wallClock.sleep(2);
    holder.release();
    await holder.acquire();
  }
  holder.release();
  await waiting;
  t.ok(progress.holdCount < 100);
});

t.test('a timeout names the holder', async (t) => {
  const keys = [randomUUID()];
  const holder = createLock(keys);
  await holder.acquire();
  await t.rejects(Promise.resolve(createLock(keys, 3).acquire()), {
    kind: 'unavailable',
    message: `for 3 ms by pid ${process.pid} `,
  });
  holder.release();
});

t.test('a killed holder frees the lock', async (t) => {
  const key = randomUUID();
  const program = join(import.meta.dirname, 'lock-holder.program.ts');
  const child = spawn(process.execPath, [program, key], { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(child.stdout, 'data');
  t.equal(await isLocked(key), true);
  const lock = createLock([key]);
  const acquired = Promise.resolve(lock.acquire());
  child.kill('SIGKILL');
  await t.resolves(acquired);
  lock.release();
});
