import t from 'tap';
import { createRegisterSuite } from '../../../../tools/hil/suites/registers.ts';
import { serveTcpMemory } from '../../../../tree/transport/tcp/tcp-server.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { findTest, openBench, runTest } from './benches.ts';

const SAFE = 'bits: 4, safe: true, description: A safe setting';
const UNSAFE = 'bits: 4, description: A setting';

/** Opens a map of `nodes` on a memory. `writeWord(words, index, word)` models the board's address decoder. */
async function openMemoryBench(t, nodes, writeWord = (words, index, word) => (words[index] = word)) {
  const words = new Uint32Array(16);
  const bus = {
    maxWords: 1,
    depth: 1,
    read: (address, count) => words.slice(address / 4, address / 4 + count),
    write: (address, [word]) => void writeWord(words, address / 4, word),
  };
  const server = await serveTcpMemory({ bus });
  t.after(() => server.close());
  const nodeLines = Object.entries(nodes).map(([name, fields]) => `  ${name}: { ${fields} }\n`);
  const board = createTemporaryDirectory(t)('map.yml', `name: Map\ndescription: A map\nnodes:\n${nodeLines.join('')}`);
  const bench = await openBench(t, { sim: false, board, link: server.url });
  return { bench, words, runRegisterTest: (title) => runTest(bench, createRegisterSuite(bench), title) };
}

const createAliasedWriter = (sourceIndex, aliasIndex) => (words, index, word) => {
  words[index] = word;
  if (index === sourceIndex) words[aliasIndex] = word;
};

t.test('all-zero registers fail only on a board that has a version block', async (t) => {
  const { bench, words, runRegisterTest } = await openMemoryBench(t, { A: `offset: 0, ${UNSAFE}` });
  await t.resolves(runRegisterTest('every register'));
  bench.boards[0].identity = { image: 'Image', version: 1 };
  await t.rejects(runRegisterTest('every register'), {
    path: 'Map',
    expected: 'a non-zero register',
    seen: '0 in all 1',
  });
  words[0] = 1;
  await t.resolves(runRegisterTest('every register'));
});

for (const [description, fields, expected] of [
  ['an unsafe setting', `${UNSAFE}, reset: 1`, []],
  ['a constant with a reset value', `${UNSAFE}, access: ro, reset: 1`, ['reset values']],
  ['a constant with no reset value', `${UNSAFE}, access: ro`, []],
  ['a safe setting', SAFE, ['stuck', 'neighbours', 'alias']],
  ['a safe strobe', 'bit: 0, kind: strobe, safe: true, description: A strobe', ['strobes']],
  ['an unsafe strobe', 'bit: 0, kind: strobe, description: A strobe', []],
]) {
  t.test(`${description} enables the tests [${expected}]`, async (t) => {
    const tests = createRegisterSuite((await openMemoryBench(t, { A: `offset: 0, ${fields}` })).bench);
    const titles = ['reset values', 'stuck', 'neighbours', 'alias', 'strobes'];
    t.strictSame(
      titles.filter((title) => !findTest(tests, title).skip),
      expected,
    );
  });
}

const THREE_SETTINGS = {
  A: `offset: 0, ${SAFE}`,
  B: `offset: 8, ${SAFE}`,
  C: `offset: 16, ${SAFE}`,
  D: `offset: 24, ${UNSAFE}`,
};

t.test('a correct board passes the write tests, and keeps its values', async (t) => {
  const { words, runRegisterTest } = await openMemoryBench(t, { ...THREE_SETTINGS, E: `offset: 0, bit: 4, ${UNSAFE}` });
  words.set([0x21, 0, 3, 0, 4, 0, 5]);
  for (const title of ['stuck', 'neighbours', 'alias']) await runRegisterTest(title);
  t.strictSame([...words.subarray(0, 7)], [0x21, 0, 3, 0, 4, 0, 5]);
});

for (const [path, sourceIndex, aliasIndex] of [
  ['A', 2, 0],
  ['A', 4, 0],
  ['D', 0, 6],
]) {
  t.test(`a write of word ${sourceIndex} that also changes ${path} fails the alias test`, async (t) => {
    const { runRegisterTest } = await openMemoryBench(t, THREE_SETTINGS, createAliasedWriter(sourceIndex, aliasIndex));
    await t.rejects(runRegisterTest('alias'), new RegExp(`^${path}\\b`));
  });
}

t.test('a stuck bit fails the walking-bit test', async (t) => {
  const { runRegisterTest } = await openMemoryBench(
    t,
    THREE_SETTINGS,
    (words, index, word) => (words[index] = word & ~4),
  );
  await t.rejects(runRegisterTest('stuck'), { path: 'A', expected: /4$/, seen: /0$/ });
});

t.test('a write that changes another field of its word fails the neighbour test', async (t) => {
  const nodes = { A: `offset: 0, ${SAFE}`, B: `offset: 0, bit: 4, ${UNSAFE}` };
  const { runRegisterTest } = await openMemoryBench(
    t,
    nodes,
    (words, index, word) => (words[index] = (word & 15) * 17),
  );
  await t.rejects(runRegisterTest('neighbours'), { path: 'B' });
});

t.test('a strobe that reads 1 after its write fails', async (t) => {
  const nodes = { A: `offset: 0, ${SAFE}`, Fire: 'offset: 4, bit: 0, kind: strobe, safe: true, description: A strobe' };
  await t.rejects((await openMemoryBench(t, nodes)).runRegisterTest('strobes'), { path: 'Fire', seen: '1' });
  const clearStrobe = (words, index, word) => (words[index] = index === 1 ? 0 : word);
  await t.resolves((await openMemoryBench(t, nodes, clearStrobe)).runRegisterTest('strobes'));
});
