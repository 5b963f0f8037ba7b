import fs, { chmodSync, readFileSync, readdirSync, existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { registry } from '../../../tools/api/registry.ts';
import { device, uint } from '../../../tree/model/index.ts';
import { readCachedMap, writeCachedMap } from '../../../tree/config/map-cache.ts';
import { listKeysInFileOrder, recordKeyOrder } from '../../../tree/config/key-order.ts';
import { loadUserMapWithBlocks } from '../../../tree/config/map-loader.ts';

const PADDING = `# ${'x'.repeat(8192)}\n`;
const MAP = `${PADDING}name: Top\nnodes: { A: { offset: 4 } }\n`;

function createFiles(t, files = { 'top.yml': MAP }) {
  const directory = t.testdir(files);
  process.env.XDG_CACHE_HOME = join(directory, 'cache');
  const path = join(directory, 'top.yml');
  const loadNodes = async () => (await loadUserMapWithBlocks(path, '', registry.blocks)).map.nodes;
  return { directory, path, cacheDirectory: join(directory, 'cache/scamp/maps'), loadNodes };
}

const replaceCachedOffset = (path) =>
  writeCachedMap(path, MAP, { data: { name: 'Top', nodes: { A: { offset: 8 } } }, isValidBoard: true });

t.test('a large map is stored in a private directory, and a small map is not stored', async (t) => {
  const { path, cacheDirectory, loadNodes } = createFiles(t, { 'top.yml': MAP.replace(PADDING, '') });
  await loadNodes();
  t.equal(existsSync(cacheDirectory), false);
  writeFileSync(path, MAP);
  await loadNodes();
  t.strictSame(readCachedMap(path, MAP), { data: { name: 'Top', nodes: { A: { offset: 4 } } }, isValidBoard: true });
  t.equal(statSync(cacheDirectory).mode & 0o777, 0o700);
});

t.test('an entry is used only for the same text', async (t) => {
  const { path, loadNodes } = createFiles(t);
  replaceCachedOffset(path);
  t.equal((await loadNodes()).A.offset, 8);
  writeFileSync(path, MAP.replace('4', '0'));
  t.equal((await loadNodes()).A.offset, 0);
});

t.test('a cache directory that other users can access is ignored', async (t) => {
  const { path, cacheDirectory, loadNodes } = createFiles(t);
  replaceCachedOffset(path);
  chmodSync(cacheDirectory, 0o770);
  t.equal((await loadNodes()).A.offset, 4);
});

t.test('a truncated entry is a cache miss', async (t) => {
  const { path, cacheDirectory, loadNodes } = createFiles(t);
  replaceCachedOffset(path);
  const entryFile = join(cacheDirectory, readdirSync(cacheDirectory)[0]);
  writeFileSync(entryFile, readFileSync(entryFile).subarray(0, -2));
  t.equal((await loadNodes()).A.offset, 4);
});

t.test('an entry keeps the file order of integer keys', async (t) => {
  const { path } = createFiles(t);
  const labels = { 1: 'On', 2: 'On' };
  recordKeyOrder(labels, new Map(Object.entries(labels).toReversed()));
  writeCachedMap(path, MAP, { data: { nodes: { A: { enum: labels } } } });
  t.strictSame(listKeysInFileOrder(readCachedMap(path, MAP).data.nodes.A.enum), ['2', '1']);
});

t.test('a number that JSON cannot represent is not stored', async (t) => {
  const { path } = createFiles(t);
  writeCachedMap(path, MAP, { data: { nodes: { A: { max: Infinity } } } });
  t.equal(readCachedMap(path, MAP), undefined);
});

for (const reference of ['{ include: part.yml }', '!include part.yml']) {
  t.test(`a change to the file of ${reference} is loaded, and its errors have locations`, async (t) => {
    const { directory, loadNodes } = createFiles(t, {
      'top.yml': `${PADDING}name: Top\nnodes:\n  D: ${reference}\n`,
      'part.yml': 'nodes: { A: { offset: 4 } }',
    });
    await loadNodes();
    writeFileSync(join(directory, 'part.yml'), 'nodes: { A: { offset: 8 } }');
    t.equal((await loadNodes()).D.nodes.A.offset, 8);
    writeFileSync(join(directory, 'part.yml'), 'nodes: { A: { offset: 8, stride: 4 } }');
    await t.rejects(loadNodes(), { message: /part.yml:1:13: A has a "stride"/ });
  });
}

t.test('an entry of another build is a cache miss', async (t) => {
  const { path } = createFiles(t);
  replaceCachedOffset(path);
  const { statSync: getOriginalStats } = fs;
  t.capture(fs, 'statSync', (file) => {
    const stats = getOriginalStats(file);
    return Object.assign(stats, { ctimeMs: stats.ctimeMs + 1 });
  });
  t.equal(readCachedMap(path, MAP), undefined);
});

t.test('cached files that were never loaded together are checked for overlaps', async (t) => {
  const { directory, loadNodes } = createFiles(t, {
    'top.yml': MAP.replace('} }', '}, D: { include: part.yml } }'),
    'part.yml': 'nodes: { B: { offset: 8 } }',
  });
  await loadNodes();
  const partPath = join(directory, 'part.yml');
  writeFileSync(partPath, `${PADDING}name: Part\nnodes: { B: { offset: 4 } }`);
  await loadUserMapWithBlocks(partPath, '');
  await t.rejects(loadNodes(), { message: /D.B overlaps A/ });
});

t.test('a cached map is checked for overlaps with a registered block that has changed', async (t) => {
  const { path } = createFiles(t, { 'top.yml': MAP.replace('} }', '}, D: { block: custom } }') });
  const loadWithBlockField = (offset) => {
    const entry = { load: async () => device('', { B: uint(offset, '') }) };
    return loadUserMapWithBlocks(path, '', { findEntry: () => entry });
  };
  await loadWithBlockField(8);
  await t.rejects(loadWithBlockField(4), { message: /D.B overlaps A/ });
});

const SOFTWARE_MAP = `${PADDING}
name: Top
nodes:
  Gain: { initial: 2 }
  Lane: { block: Lane, count: 2, stride: 0x10 }
blocks:
  Lane:
    hooks: { Initialize: Preset }
    nodes:
      Mode: { offset: 0, bits: 2, enum: { 0: Slow, 3: Fast } }
      Raw: { offset: 4, bits: 8, length: 2, confirm: Sure? }
      Scaled: { from: 'Raw[0]', scale: 0.5 }
      Sum: { expression: "Scaled + node('../Gain')", write: { 'Raw[0]': value + Mode + Other } }
      Other: { expression: 'Raw[1]', write: { 'Raw[1]': value + Sum } }
      Preset: { steps: [{ Mode: Fast }, { Sum: 5 }] }
`;

t.test('the software nodes of a cached map are compiled on first use', async (t) => {
  const { loadNodes } = createFiles(t, { 'top.yml': SOFTWARE_MAP });
  const listKinds = async () => Object.values((await loadNodes()).Lane[0].nodes).map(({ kind }) => kind);
  t.strictSame(await listKinds(), ['field', 'field', 'derived', 'derived', 'derived', 'command']);
  t.strictSame(await listKinds(), ['field', 'field', 'unlinked', 'unlinked', 'unlinked', 'unlinked']);
});

t.test('the enum fields of a cached map have the same definitions as those of a parsed map', async (t) => {
  const text = `${PADDING}name: Top
nodes:
  Decimal: { offset: 0, enum: { 1: On, 0: Off } }
  Hex: { offset: 4, enum: { 0x10: High, 0: Low } }
  Repeated: { offset: 8, enum: { 2: Reserved, 1: Reserved }, reset: 1 }
`;
  const { path, loadNodes } = createFiles(t, { 'top.yml': text });
  const parsedNodes = await loadNodes();
  t.equal(readCachedMap(path, text).isValidBoard, true);
  const cachedNodes = await loadNodes();
  t.strictSame(cachedNodes, parsedNodes);
  t.strictSame(cachedNodes.Hex.enum, { 0: 'Low', 16: 'High' });
  t.strictSame(cachedNodes.Repeated.enumAliases, { Reserved: 1 });
});

t.test('the instances of a cached block share only the devices that have no parent path', async (t) => {
  const text = `${PADDING}name: Top
blocks:
  Lane:
    nodes:
      Plain: { offset: 0, nodes: { A: { offset: 0 } } }
      Scaled: { offset: 4, nodes: { Value: { from: ../Gain, scale: 2 } } }
      Gain: { offset: 8 }
nodes:
  First: { block: Lane, offset: 0 }
  Second: { block: Lane, offset: 0x100 }
`;
  const { loadNodes } = createFiles(t, { 'top.yml': text });
  await loadNodes();
  const { First, Second } = await loadNodes();
  t.equal(First.nodes.Plain, Second.nodes.Plain);
  t.not(First.nodes.Scaled, Second.nodes.Scaled);
});

t.test('a cached map gives the same values and metadata as a parsed map', async (t) => {
  const { path } = createFiles(t, { 'top.yml': SOFTWARE_MAP });
  const runOperations = async () => {
    await using root = await open({ board: path, sim: true });
    await root.node('Lane[1].Other').set(1);
    await root.node('Initialize').exec();
    const values = (await root.readAll()).map(({ node, value }) => [node.path, value]);
    return { values: Object.fromEntries(values), infos: root.find('**').map(({ info }) => info) };
  };
  const expected = await runOperations();
  t.strictSame([expected.values['Lane[0].Sum'], expected.values['Lane[1].Sum']], [6, 7.5]);
  t.strictSame(await runOperations(), expected);
});
