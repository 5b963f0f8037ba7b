// Split, reordered, indexed and non-bulk fields of a YAML map, on the emulator, which rejects unmapped addresses.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { diffConfig, loadConfig, saveConfig } from '../../../tree/config/index.ts';
import { parseUserMap } from '../../../tree/config/user-map.ts';
import { Registers } from '../../../tree/emulation/registers.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';
import { openSourceBoard } from '../../support/source-board.ts';

const SPLIT = `
  Split: { ranges: [{ offset: 0x10, bit: 4, bits: 4 }, { offset: 0x0, bit: 28, bits: 8 }] }
  Low: { offset: 0x10, bits: 4 }`;
const INDEXED = `
  Config[9]: { offset: 0x20, bits: 8 }
  Config[7]: { offset: 0x20, bit: 8, bits: 16, byteOrder: big }
  Config[3:0]: { offset: 0x24, bits: 4, bitOrder: reversed }
  a[1]: { offset: 0x28, count: 2, encoding: bfloat16 }
  Table[2]: { offset: 0x30, bits: 2, length: 3, enum: { 0: Idle, 2: Spare, 1: Spare } }
  3WIRE: { offset: 0x34, bits: 2, enum: { 0: Idle, 2: Spare, 1: Spare } }`;
const NON_BULK = `
  Gain: { offset: 0x0 }
  Port: { offset: 0x4, bulk: false }
  Twice: { expression: Ram.Size * 2 }
  Ram:
    offset: 0x10
    bulk: false
    nodes:
      Size: { offset: 0x0, kind: errorCounter, reset: 1 }
      Data: { offset: 0x4, bulk: false }
      Half: { expression: Size / 2 }`;

const parseNodes = (nodes) => parseUserMap(`name: Root\nnodes:${nodes}\n`);
const openEmulator = (t, nodes) => openSourceBoard(t, parseNodes(nodes));
const openMemory = (t, nodes) => openMemoryBoard(t, parseNodes(nodes).map.nodes);
const listPaths = (nodes) => nodes.map(({ path }) => path);

async function loadEntries(t, root, ...entries) {
  const file = join(t.testdir(), 'config.yml');
  writeFileSync(file, entries.join('\n'));
  return (await loadConfig(root, file)).assignments.map(([{ path }, value]) => `${path}=${value}`);
}

t.test('a split field preserves the other bits of its words, and does not access its gap', async (t) => {
  const root = await openEmulator(t, SPLIT);
  await root.Low.set(5);
  await root.Split.set(0xabc);
  t.strictSame(
    (await root.readAll()).map(({ value }) => value),
    [0xabc, 5],
  );
  t.strictSame(await root.Split.words(), [0xb000_0000, 0xa, 0, 0, 0xc5]);
  await t.rejects(root.Split.set(0x1000), /from 0 to 4095/);
});

t.test('a mismatch in any range of a split field is reported', async (t) => {
  const { root, link } = await openMemory(t, SPLIT);
  link.before = () => void link.words.set(0x10, 0);
  await t.rejects(root.Split.set(0xabc), { kind: 'mismatch', path: 'Split', address: 0x10 });
});

t.test('a read side effect applies to the words of the ranges, and not to the gap', async (t) => {
  const fifo = '\n  Fifo: { kind: fifo, access: ro, ranges: [{ offset: 0xc }, { offset: 0x18 }] }';
  t.strictSame(listPaths((await openEmulator(t, SPLIT + fifo)).values()), ['Split', 'Low']);
});

t.test('the overlap check covers each range', async (t) => {
  t.throws(() => parseNodes(`${SPLIT}\n  Other: { offset: 0x4, bit: 3 }`), /Other overlaps Split at 0x00000004/);
  t.doesNotThrow(() => parseNodes(`${SPLIT}\n  Other: { offset: 0x4, bit: 4, bits: 64 }`));
});

t.test('a model sees the value of a split or reordered field', async (t) => {
  const registers = new Registers(parseNodes(SPLIT + INDEXED + '\n  Gap: { offset: 0x8, reset: 7 }').map);
  const block = registers.getBlock();
  const writes = [];
  block.onWrite('Config[7]', (written) => writes.push(written));
  registers.write(0x20, Uint32Array.of(0x12_3400));
  t.strictSame([writes, block.get('Config[7]')], [[0x3412], 0x3412]);
  block.getField('Split').forceBits(8, 1);
  t.equal(block.get('Split'), 0x100);
  block.setValueProvider('Split', () => 0xabc);
  t.strictSame([...registers.read(0, 3)], [0xb000_0000, 0xb, 7]);
});

t.test('a command writes its value', async (t) => {
  const { root, link } = await openMemory(
    t,
    `
  Strobe: { offset: 0x0, bit: 28, bits: 8, kind: strobe, value: 0xa5 }
  Pulse: { offset: 0x8, bits: 16, byteOrder: big, kind: pulse, value: 3 }
  Posted: { offset: 0xc, bits: 32, kind: posted, value: 0xffffffff }`,
  );
  for (const command of [root.Strobe, root.Pulse, root.Posted]) await command.exec();
  t.strictSame(link.getWrites(), [
    [0, 0x5000_0000],
    [4, 0xa],
    [8, 0x300],
    [8, 0],
    [12, 0xffff_ffff],
  ]);
});

t.test('a write that would trigger a command of value 0 is refused', async (t) => {
  const root = await openEmulator(t, '\n  Zero: { offset: 0, kind: strobe, value: 0 }\n  Gain: { offset: 0, bit: 1 }');
  await root.Zero.exec();
  await t.rejects(root.Gain.set(1), /triggers another field/);
});

for (const [keys, message] of [
  ['kind: strobe, bits: 2, value: 4', /value of A must be an integer from 0 to 3/],
  ['kind: pulse, value: 0', /from 1 to 1/],
  ['kind: strobe, bits: 33, value: 1', /at most 32 bits/],
  ['value: 1', /requires kind strobe/],
  ['ranges: [{ offset: 0 }]', /cannot have "offset"/],
]) {
  t.test(`a field with ${keys} is rejected`, async (t) => {
    t.throws(() => parseNodes(`\n  A: { offset: 0, ${keys} }`), message);
  });
}

t.test('properties and paths select the same indexed nodes', async (t) => {
  const root = await openEmulator(t, INDEXED);
  const paths = ['Config[7]', 'Config[3:0]', 'a[1][1]', 'Table[2]', '3WIRE'];
  t.strictSame(listPaths([root.Config[7], root['Config[3:0]'], root.a[1][1], root.Table[2], root['3WIRE']]), paths);
  t.strictSame(listPaths(paths.map((path) => root.node(path))), paths);
  t.throws(() => root.node('Config[8]'), /It has Config\[9\], Config\[7\] and Config\[3:0\]/);
  t.throws(() => root.node('Table[2][3]'), /It has Table\[2\]\[0\] to Table\[2\]\[2\]/);
});

for (const [entry, expected] of [
  ['Config[*]: 1', ['Config[9]=1', 'Config[7]=1']],
  ['Config[2:8]: 1', ['Config[7]=1']],
  ['Config[-1]: 1', ['Config[9]=1']],
  ['Config[3:0]: 1', ['Config[3:0]=1']],
  ['a[*][1]: 1.5', ['a[1][1]=1.5']],
  ['Table[2][1:]: [Spare, 2]', ['Table[2][1]=Spare (1)', 'Table[2][2]=Spare (2)']],
]) {
  t.test(`the configuration entry ${entry} selects ${expected.length} nodes`, async (t) => {
    t.strictSame(await loadEntries(t, await openEmulator(t, INDEXED), entry), expected);
  });
}

t.test("a saved file has Rogue's spelling, and restores every value", async (t) => {
  const source = await openEmulator(t, SPLIT + INDEXED);
  const target = await openEmulator(t, SPLIT + INDEXED);
  await source.setAll({ Split: 0xabc, 'Config[*]': 3, 'a[1][0]': 0.1, 'Table[2]': [0, 1, 2], '3WIRE': 2 });
  const file = join(t.testdir(), 'saved.yml');
  await saveConfig(source, file);
  t.match(readFileSync(file, 'utf8'), 'Table[2]: ["Idle", "Spare", 0x2]\n  "3WIRE": 0x2\n');
  t.equal((await diffConfig(target, file)).differences.length, 8);
  await loadConfig(target, file);
  const readValues = async (root) => (await root.readAll()).map(({ value }) => value);
  t.strictSame(await readValues(target), await readValues(source));
});

t.test('bulk reads, wildcards and health checks skip non-bulk nodes, and values derived from them', async (t) => {
  const root = await openEmulator(t, NON_BULK);
  t.strictSame([listPaths(root.values()), listPaths(root.select(['**']))], [['Gain'], ['Gain']]);
  t.strictSame(
    (await root.health()).filter(({ path }) => path === 'Ram'),
    [],
  );
  t.throws(() => root.select(['Po*']), /Wildcards skip nodes with `bulk: false`/);
});

t.test('a non-bulk node is read by its own path', async (t) => {
  const root = await openEmulator(t, NON_BULK);
  t.strictSame(listPaths(root.select(['Port', 'Ram'])), ['Port', 'Ram.Size', 'Ram.Half']);
  t.equal(await root.Twice.get(), 2);
});

t.test('a non-bulk value is not saved, but can be loaded', async (t) => {
  const root = await openEmulator(t, NON_BULK);
  t.strictSame(await loadEntries(t, root, 'Port: 3'), ['Port=3']);
  t.equal((await saveConfig(root, join(t.testdir(), 'state.yml'), { state: true })).saved, 1);
});
