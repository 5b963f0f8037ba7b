import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { ZipEntry, createZipArchiveSync } from 'node:zlib';
import t from 'tap';
import { ConfigFiles } from '../../../tree/config/config-files.ts';
import { saveConfig } from '../../../tree/config/index.ts';
import { formatConfig, openBank } from '../../support/config-bank.ts';
import { captureError } from '../../support/trees.ts';

/** `state.yml`, with `Root.Bank.Count: 7`, written by Python's zipfile with ZIP_LZMA. */
const LZMA_ARCHIVE = Buffer.from(
  'UEsDBD8AAgAOAAAAIQDXKVUTJwAAABMAAAAJAAAAc3RhdGUueW1sCQQFAF0AAIAAACkb7OguIRfLNF1s8qXgaNCFTH2TJPgsP//zOIAA' +
    'UEsBAj8DPwACAA4AAAAhANcpVRMnAAAAEwAAAAkAAAAAAAAAAAAAAIABAAAAAHN0YXRlLnltbFBLBQYAAAAAAQABADcAAABOAAAAAAA=',
  'base64',
);
const REQUIRES_XZ = { skip: spawnSync('xz', ['--version']).status !== 0 && 'xz is not installed' };

const { root, createFile, loadValues } = await openBank(t);
const getErrorMessage = async (name) => (await captureError(loadValues(name))).message;

function createZip(name, members, options = {}) {
  const entries = Object.entries(members).map(([path, text]) => ZipEntry.createSync(path, Buffer.from(text), options));
  return createFile(name, Buffer.concat([...createZipArchiveSync(entries)]));
}

const DEFAULTS = {
  'defaults/b.yaml': formatConfig('Count: 2|Channel[0]: !include parts/channel.yml'),
  'defaults/a.yml': formatConfig('Count: 1|Trim: 1'),
  'defaults/notes.txt': 'Not a configuration',
  'defaults/parts/channel.yml': 'Delay: 3',
};
const DEFAULT_VALUES = { Count: 2, Trim: 1, 'Channel[0].Delay': 3 };
const archive = createZip('all.zip', DEFAULTS);

t.test('a directory expands to its YAML files, sorted by name, with their includes', async (t) => {
  mkdirSync(createFile('defaults/parts'), { recursive: true });
  for (const [path, text] of Object.entries(DEFAULTS)) createFile(path, text);
  t.strictSame(await loadValues(createFile('defaults')), DEFAULT_VALUES);
});

t.test('a directory in an archive expands to its YAML files', async (t) => {
  t.strictSame(await loadValues(`${archive}/defaults/`), DEFAULT_VALUES);
});

t.test('a comma-separated list mixes files and archives, and the last value applies', async (t) => {
  const file = createFile('count.yml', formatConfig('Count: 9'));
  t.strictSame(await loadValues(`${archive}/defaults/a.yml,${file}`), { Count: 9, Trim: 1 });
  t.strictSame(await loadValues(`${file},${archive}/defaults/a.yml`), { Count: 1, Trim: 1 });
});

t.test('a directory whose name ends in .zip is not an archive', async (t) => {
  mkdirSync(createFile('extracted.zip'));
  t.strictSame(await loadValues(createFile('extracted.zip/a.yml', formatConfig('Count: 4'))), { Count: 4 });
});

t.test('saving to NAME.zip writes an archive that contains NAME', async (t) => {
  await root.Bank.Count.set(11);
  const file = createFile('saved.yml.zip');
  await saveConfig(root, file);
  t.strictSame(
    Array.from(ZipEntry.read(readFileSync(file)), ({ name }) => name),
    ['saved.yml'],
  );
  t.equal((await loadValues(file)).Count, 11);
});

t.test('an LZMA archive loads', REQUIRES_XZ, async (t) => {
  t.strictSame(await loadValues(createFile('state.yml.zip', LZMA_ARCHIVE)), { Count: 7 });
});

t.test('no corrupt byte of an LZMA archive changes a value', REQUIRES_XZ, async (t) => {
  const outcomes = new Set();
  for (let index = 0; index < LZMA_ARCHIVE.length; index++) {
    const file = createFile('corrupt.zip', Uint8Array.from(LZMA_ARCHIVE).with(index, LZMA_ARCHIVE[index] ^ 0x04));
    outcomes.add(await loadValues(file).then(JSON.stringify, ({ exitStatus }) => `exit ${exitStatus}`));
  }
  t.strictSame(outcomes, new Set(['exit 2', '{"Count":7}']));
});

t.test('a corrupt digit in an uncompressed member is detected', async (t) => {
  const content = readFileSync(createZip('stored.zip', { 'a.yml': formatConfig('Count: 4') }, { method: 'store' }));
  content.write('Count: 5', content.indexOf('Count: 4'));
  t.match(await getErrorMessage(createFile('stored.zip', content)), /stored.zip\/a.yml: .*CRC/);
});

t.test('without xz, the error for an LZMA archive names it', async (t) => {
  const file = createFile('state.yml.zip', LZMA_ARCHIVE);
  const searchPath = process.env.PATH;
  t.teardown(() => void (process.env.PATH = searchPath));
  process.env.PATH = createFile();
  t.match(await getErrorMessage(file), /requires the program xz/);
});

t.test('an error in an archive reports its member, line and column', async (t) => {
  t.match(await getErrorMessage(createZip('bad.zip', { 'a.yml': formatConfig('Cuont: 1') })), /bad.zip\/a.yml:3:5: /);
});

t.test('an archive that cannot be loaded is rejected with the cause', async (t) => {
  const manyFiles = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`${index}.yml`, '{}']));
  const cases = [
    [archive, /no file at its top level. It contains defaults\/b.yaml, /],
    [`${archive}/default`, /no file or directory default\. /],
    [`${'a'.repeat(300)}.zip`, /name too long/],
    [createFile('text.zip', 'Count: 1'), /text.zip as a ZIP archive/],
    [createZip('include.zip', { 'a.yml': 'Root: !include b.yml' }), /include.zip\/b.yml: the archive has no such file/],
    [createZip('large.zip', { 'a.yml': ' '.repeat(2 ** 25 + 1) }), /larger than 32 MiB/],
    [createZip('many.zip', manyFiles), /more than 1000 YAML files/],
  ];
  for (const [name, expected] of cases) t.match(await getErrorMessage(name), expected);
});

t.test('a comma is part of the name of an existing file or archive', async (t) => {
  const file = createFile('a,b.yml', '{}');
  const commaArchive = createZip('a,b.zip', { 'x.yml': '{}', 'y.yml': '{}' });
  t.strictSame(new ConfigFiles().listFiles(file), [file]);
  t.strictSame(new ConfigFiles().listFiles(`${commaArchive}/y.yml`), [`${commaArchive}/y.yml`]);
});

t.test('hidden files are ignored, and a directory without YAML files is an error', async (t) => {
  t.throws(() => new ConfigFiles().listFiles(t.testdir({ '.a.yml': '', 'a.txt': '' })), /contains no \.yml/);
});

t.test('the only member of an archive is selected only if no member is named', async (t) => {
  const file = createZip('single.zip', { state: '{}' });
  t.strictSame(new ConfigFiles().listFiles(file), [`${file}/state`]);
  t.throws(() => new ConfigFiles().listFiles(`${file}/other`), /no file or directory other\. It contains state\.$/);
});

t.test('the error for a missing member lists at most 5 members', async (t) => {
  const listMissingMember = (names) => () =>
    new ConfigFiles().listFiles(`${createZip('list.zip', Object.fromEntries(names.map((name) => [name, ''])))}/x`);
  t.throws(listMissingMember(['a', 'b', 'c', 'd', 'e']), /It contains a, b, c, d, e\.$/);
  t.throws(listMissingMember(['a', 'b', 'c', 'd', 'e', 'f']), /It contains a, b, c, d, e, \.\.\.\.$/);
});

t.test('a load reads 1000 files, and rejects the next', async (t) => {
  const members = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`${index}.yml`, '{}']));
  const configFiles = new ConfigFiles();
  const files = configFiles.listFiles(createZip('limit.zip', members, { method: 'store' }));
  t.equal(files.map((file) => configFiles.readText(file)).length, 1000);
  t.throws(() => configFiles.readText(createFile('extra.yml', '{}')), /at most 1000 files/);
});
