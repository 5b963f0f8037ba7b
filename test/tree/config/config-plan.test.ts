import t from 'tap';
import { checkConfig, loadConfig } from '../../../tree/config/index.ts';
import { bool, choice, command, device, local, strobe, uint } from '../../../tree/model/index.ts';
import { AMBIGUOUS, INVALID, UNAMBIGUOUS, formatConfig, openBank } from '../../support/config-bank.ts';
import { openSourceBoard } from '../../support/source-board.ts';
import { captureError } from '../../support/trees.ts';

const { root, createFile, loadValues } = await openBank(t);
const createConfig = (entries) => createFile('run.yml', formatConfig(entries));

t.test('an entry with one meaning loads', async (t) => {
  for (const [entries, expected] of Object.entries(UNAMBIGUOUS))
    t.strictSame(await loadValues(createConfig(entries)), expected, entries);
});

t.test('the error for an ambiguous entry names both readings', async (t) => {
  for (const [entries, [, expected]] of Object.entries(AMBIGUOUS))
    t.match((await captureError(loadValues(createConfig(entries)))).message, expected, entries);
});

t.test('the error for an invalid entry names the cause', async (t) => {
  for (const [entries, expected] of Object.entries(INVALID))
    t.match((await captureError(loadValues(createConfig(entries)))).message, expected, entries);
});

t.test('a repeated top-level key is checked like a nested key', async (t) => {
  const repeatRoot = (count) => createFile('run.yml', formatConfig('Count: 1') + formatConfig(`Count: ${count}`));
  t.strictSame(await loadValues(repeatRoot(1)), { Count: 1 });
  t.match((await captureError(loadValues(repeatRoot(2)))).message, /:4:1: Duplicate key "Root"/);
});

t.test('a dotted key has at most 64 segments', async (t) => {
  const file = createFile('run.yml', `? ${'Root.'.repeat(100_000)}Bank.Count\n: 1`);
  t.match((await captureError(loadValues(file))).message, /at most 64 segments; received 100002/);
});

t.test('the markers that Rogue saves for invalid values are skipped', async (t) => {
  const { skipped } = await loadConfig(root, createConfig("Mode: 'INVALID: 7'|Scale: .nan"));
  t.strictSame(
    skipped.map(({ path }) => path),
    ['Bank.Mode', 'Bank.Scale'],
  );
});

const definition = device('Board', {
  Block: device(
    'Block',
    {
      Level: uint(0, 'Level'),
      Power: choice(4, 'Power', { 0: 'Enabled', 1: 'Disabled' }, { bits: 1 }),
      'Cell[0][0]': uint(0x10, 'Cell'),
      'Cell[0][1]': uint(0x14, 'Cell'),
      'Cell[2][0]': uint(0x18, 'Cell'),
      'Cell[2][1]': uint(0x1c, 'Cell'),
    },
    { upstreamOnly: ['AlignCheck', 'Raw', 'Monitor', 'LEVEL'] },
  ),
  Partial: device('Partly mapped', { Lane: [uint(0x20, 'Lane'), uint(0x24, 'Lane')] }, { stub: true }),
});
const board = await openSourceBoard(t, definition);
const checkText = (text) => checkConfig(board, createFile('board.yml', text));
const listPaths = ({ assignments }) => assignments.map(([{ path }]) => path);

t.test('names in upstreamOnly are skipped and listed, with any subscript', async (t) => {
  const keys = ['AlignCheck', 'Raw[0]', 'Raw[*]', 'Raw[1::2]', 'LEVEL'];
  const plan = await checkText(`Block.Monitor.Gain: 1\nBlock:\n${keys.map((key) => `  ${key}: 1\n`).join('')}`);
  t.strictSame(plan, {
    assignments: [],
    skipped: ['Monitor', ...keys].map((key) => ({ path: `Block.${key}`, reason: 'not in the firmware' })),
  });
});

t.test('a misspelling of a name in upstreamOnly is an error', async (t) => {
  t.match((await captureError(checkText('Block: { AlignChek: 1 }'))).message, /:1:10: Block has no "AlignChek"/);
});

t.test('a wildcard selects the mapped members of a stub', async (t) => {
  t.strictSame(listPaths(await checkText('Partial:\n  Lane[*]: 1')), ['Partial.Lane[0]', 'Partial.Lane[1]']);
});

t.test('slices of nested arrays count indices, not members', async (t) => {
  t.strictSame(listPaths(await checkText('Block:\n  Cell[2:][*]: 1')), ['Block.Cell[2][0]', 'Block.Cell[2][1]']);
});

t.test('True is ambiguous for an enum in which Enabled is 0', async (t) => {
  const { message } = await captureError(checkText('Block: { Power: True }'));
  t.match(message, /"Enabled" \(raw 0\) as written and raw 1 in Rogue/);
});

const mixedBoard = await openSourceBoard(
  t,
  device('Board', {
    Child: device('Child device', { Level: uint(0x20, 'Level') }),
    Software: local('Software value', 0),
    High: uint(4, 'High bits', { bit: 8, bits: 8 }),
    Low: uint(4, 'Low bits', { bits: 8 }),
    First: uint(0, 'First word'),
    Status: uint(8, 'Status', { access: 'ro', length: 2, bits: 8 }),
    Fire: strobe(0xc, 'Fire'),
    Run: command('Run', () => {}),
    Clear: uint(0x10, 'Clear', { effect: 'write1ToClear' }),
    Debug: uint(0x14, 'Debug', { config: false }),
    Gate: device('Has a field named enable', { enable: bool(0x30, 'Enable'), Level: uint(0x34, 'Level') }),
    Tools: device('Excluded', { Note: local('Note', 0) }, { config: false }),
  }),
);
const planText = (text) => checkConfig(mixedBoard, createFile('mixed.yml', text));

t.test('the write order is fields by bit address, software values, and child devices', async (t) => {
  const plan = await planText('{ Child.Level: 1, Software: 1, High: 1, Low: 1, First: 1 }');
  t.strictSame(listPaths(plan), ['First', 'Low', 'High', 'Software', 'Child.Level']);
});

for (const [text, path, reason] of [
  ['Run: 1', 'Run', 'a command'],
  ['Status: [1]', 'Status', 'read-only'],
  ['Status[0]: [1, 2, 3]', 'Status[0]', 'read-only'],
  ['Clear: 1', 'Clear', 'a write has a side effect'],
  ['Debug: 1', 'Debug', 'not a setting'],
  ['Tools.Note: 1', 'Tools.Note', 'not a setting'],
  ['ForceWrite: True', 'ForceWrite', "Rogue's own"],
  ['Child: { enable: False, Unknown: 1 }', 'Child', 'enable is False'],
]) {
  t.test(`the entry ${text} is skipped with a reason`, async (t) => {
    t.strictSame(await planText(text), { assignments: [], skipped: [{ path, reason }] });
  });
}

t.test('a field named enable is written, and does not disable its device', async (t) => {
  t.strictSame(listPaths(await planText('Gate: { enable: False, Level: 1 }')), ['Gate.enable', 'Gate.Level']);
});

t.test('a derived enable state does not disable a device', async (t) => {
  for (const state of ['ParentFalse', 'ExtDepFalse', '1'])
    t.strictSame(listPaths(await planText(`Child: { enable: ${state}, Level: 1 }`)), ['Child.Level'], state);
});

for (const [text, message] of [
  ['[1]', /:1:1: A configuration must be a map/],
  ['Child: 1', /:1:8: Child is a device/],
  ['Child: { enable: maybe }', /enable must be True or False; received "maybe"/],
  ['Child: { enable: [] }', /enable must be True or False; received a list/],
  [`${'a.'.repeat(63)}a: 1`, /has no "a"/],
  [`${'a.'.repeat(64)}a: 1`, /at most 64 segments; received 65/],
]) {
  t.test(`planning reports: ${message.source}`, async (t) => {
    await t.rejects(planText(text), { message });
  });
}

t.test('a null is not a value of a packed array', async (t) => {
  await t.rejects(loadValues(createConfig('Gain:')), /at most 4 values; received no value/);
});
