import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { saveConfig } from '../../tree/config/index.ts';
import { AMBIGUOUS, INVALID, UNAMBIGUOUS, formatConfig, openBank } from '../support/config-bank.ts';
import { needsRogue, projectDirectory, roguePython } from '../support/paths.ts';

const runPython = (args, cwd) => execFileSync(roguePython, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

function runRogue(...args) {
  const output = runPython([join(projectDirectory, 'test/interop/rogue_config.py'), ...args]);
  return JSON.parse(/^RESULT (.*)$/m.exec(output)[1]);
}

t.test('Rogue reads each entry as the tests of the loader state', needsRogue, async (t) => {
  const { createFile } = await openBank(t);
  const cases = [
    ...Object.entries(UNAMBIGUOUS),
    ...Object.entries(AMBIGUOUS).map(([entries, [rogueValues]]) => [entries, rogueValues]),
    ...Object.keys(INVALID).map((entries) => [entries, null]),
  ];
  const results = runRogue(
    'load',
    ...cases.map(([entries], index) => createFile(`${index}.yml`, formatConfig(entries))),
  );
  cases.forEach(([entries, expected], index) => t.strictSame(results[index], expected, entries));
});

t.test('Rogue and scamp select the same elements with each slice', needsRogue, async (t) => {
  const { createFile, loadValues } = await openBank(t);
  const bounds = ['', -5, -2, 1, 5];
  const slices = bounds.flatMap((start) =>
    bounds.flatMap((stop) => ['', 2, -2].map((step) => `${start}:${stop}:${step}`)),
  );
  const files = slices.map((slice, index) =>
    createFile(`${index}.yml`, formatConfig(`Gain[${slice}]: 1|Tap[${slice}]: 2`)),
  );
  const actual = [];
  for (const file of files) actual.push(await loadValues(file).catch(() => null));
  t.strictSame(actual, runRogue('load', ...files));
});

t.test('Rogue and scamp load the same from directories, lists, includes and archives', needsRogue, async (t) => {
  const { createFile, loadValues } = await openBank(t);
  mkdirSync(createFile('defaults/parts'), { recursive: true });
  createFile('defaults/10.yaml', formatConfig('Count: 1|Trim: 1'));
  createFile('defaults/2.yml', formatConfig('Count: 2|Channel[*]: !include parts/channel.yml'));
  createFile('defaults/parts/channel.yml', 'Delay: !include delay.yml');
  createFile('defaults/parts/delay.yml', '3');
  runPython(['-m', 'zipfile', '--create', 'all.zip', 'defaults'], createFile());
  const names = ['defaults', 'all.zip/defaults', 'all.zip/defaults/2.yml'].map((name) => createFile(name));
  names.push(`${names[1]},${createFile('defaults/10.yaml')}`);
  const actual = [];
  for (const name of names) actual.push(await loadValues(name));
  t.strictSame(actual, runRogue('load', ...names));
});

t.test('each loads the archives that the other saves', needsRogue, async (t) => {
  const { root, createFile, loadValues } = await openBank(t);
  const entries = 'Gain: [1, 2, 3, 4]|Trim: -5|Lit: True|Mode: Fast|Scale: 0.25|Wide: 1e18|Channel[1]: { Delay: 9 }';
  const rogueArchives = [createFile('state.yml.zip'), createFile('state.zip')];
  const expected = runRogue('save', createFile('run.yml', formatConfig(entries)), ...rogueArchives);
  t.equal(Object.keys(expected).length, 10);
  for (const archive of rogueArchives) t.strictSame(await loadValues(archive), expected);
  await saveConfig(root, createFile('saved.yml.zip'));
  t.strictSame(runRogue('load', createFile('saved.yml.zip/saved.yml')), [expected]);
});
