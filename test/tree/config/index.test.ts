import { existsSync, readFileSync } from 'node:fs';
import t from 'tap';
import { checkConfig, diffConfig, listSettings, loadConfig, saveConfig } from '../../../tree/config/index.ts';
import { BusError } from '../../../tree/base/errors.ts';
import { derived, device, uint, variable } from '../../../tree/model/index.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';
import { openSourceBoard } from '../../support/source-board.ts';

const BOARD = device('Board', {
  Gain: uint(0x0, 'Gain'),
  Divisor: uint(0x4, 'Divisor', { appliedBy: 'Reload' }),
  Reload: uint(0x8, 'Reload', { access: 'wo', effect: 'strobe', bits: 1 }),
  Polarity: uint(0xc, 'Polarity', { confirm: 'The position is lost.' }),
  Key: uint(0x10, 'Key', { access: 'wo', confirm: 'The board reboots.' }),
  Status: uint(0x14, 'Status', { access: 'ro' }),
  Width: uint(0x18, 'Its reset value is out of range', { min: 1 }),
  Debug: device('Debug', { Level: uint(0x20, 'Level') }, { config: false }),
});
const createFile = createTemporaryDirectory(t);
const createConfig = (text) => createFile('run.yml', text);
const listPaths = (nodes) => nodes.map(({ path }) => path);
const listAssignedPaths = ({ assignments }) => assignments.map(([{ path }]) => path);

t.test('settings are the readable and writable values that configurations include', async (t) => {
  t.strictSame(listPaths(listSettings(await openSourceBoard(t, BOARD))), ['Gain', 'Divisor', 'Polarity', 'Width']);
});

t.test('a saved file labels an emulated board, and comments out an invalid value', async (t) => {
  const result = await saveConfig(await openSourceBoard(t, BOARD), createFile('saved.yml'));
  t.strictSame(result, { saved: 3, skipped: [{ path: 'Width', reason: 'the current value is invalid' }] });
  t.match(readFileSync(createFile('saved.yml'), 'utf8'), /^# .*not from a real board\n[^]*\n {2}# Width: 0x0\n$/);
});

t.test('a state file adds the read-only values', async (t) => {
  await saveConfig(await openSourceBoard(t, BOARD), createFile('state.yml'), { state: true });
  t.match(readFileSync(createFile('state.yml'), 'utf8'), /\n {2}Status: 0x0\n/);
});

t.test('an existing file is rejected before a read, and a failed read saves nothing', async (t) => {
  const readLevel = () => Promise.reject(new BusError('No response.'));
  const root = await createSoftwareTree(t, { Level: variable('', { type: 'uint', get: readLevel }) });
  await t.rejects(saveConfig(root, createFile('existing.yml', ''), { state: true }), /overwrite/);
  await t.rejects(saveConfig(root, createFile('failed.yml'), { state: true }), /No response[^]*Nothing was saved/);
  t.equal(existsSync(createFile('failed.yml')), false);
});

t.test('a diff omits equal and write-only values', async (t) => {
  const root = await openSourceBoard(t, BOARD);
  const { differences } = await diffConfig(root, createConfig('{ Gain: 3, Divisor: 0, Key: 1 }'));
  t.strictSame(
    differences.map(({ node, expected, actual }) => [node.path, expected, actual]),
    [['Gain', 3, 0]],
  );
});

t.test('the appliedBy field is written only after a change', async (t) => {
  const root = await openSourceBoard(t, BOARD);
  t.strictSame(listAssignedPaths(await loadConfig(root, createConfig('Divisor: 2'))), ['Divisor', 'Reload']);
  t.strictSame(listAssignedPaths(await loadConfig(root, createConfig('Divisor: 2'))), ['Divisor']);
});

t.test('a check and a dry run write nothing', async (t) => {
  const root = await openSourceBoard(t, BOARD);
  await checkConfig(root, createConfig('Gain: 2'));
  await loadConfig(root, createConfig('Gain: 2'), { dryRun: true });
  t.equal(await root.Gain.get(), 0);
});

t.test('a dry run reports a derived value that exceeds the range of its field', async (t) => {
  const Volts = derived('Volts', ['Raw'], (raw) => raw / 100, { write: (volts) => ({ Raw: 100 * volts }) });
  const root = await openSourceBoard(t, device('Board', { Raw: uint(0, 'Raw', { bits: 8 }), Volts }));
  await t.rejects(loadConfig(root, createConfig('Volts: 3'), { dryRun: true }), /Raw/);
});

t.test('confirm receives changed and write-only nodes, and its rejection prevents every write', async (t) => {
  const root = await openSourceBoard(t, BOARD);
  const confirm = (nodes) => Promise.reject(new Error(listPaths(nodes).join()));
  const loadText = (text) => loadConfig(root, createConfig(text), { confirm });
  await t.rejects(loadText('{ Gain: 1, Polarity: 1, Key: 1 }'), { message: /^Polarity,Key$/ });
  await t.rejects(loadText('{ Gain: 1, Polarity: 0, Key: 1 }'), { message: /^Key$/ });
  t.equal(await root.Gain.get(), 0);
});
