import { readFileSync, readdirSync } from 'node:fs';
import t from 'tap';
import { diffConfig, loadConfig, open, saveConfig } from 'scamp';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { captureError, openTree, readValues } from '../../support/trees.ts';

const MAP = `name: Blinker
nodes:
  Period: { offset: 0x0, bits: 16, units: ms }
  Mode: { offset: 0x0, bit: 16, bits: 2, enum: { 0: Dark, 1: Slow, 2: Fast } }
  Lit: { offset: 0x0, bit: 20, type: bool }
  Level: { offset: 0x4, type: int, access: ro }
  Fire: { offset: 0x8, bit: 0, kind: strobe }
  Lane: { offset: 0x100, count: 4, stride: 0x40, nodes: { Gain: { offset: 0 } } }
`;

async function openBlinker(t, map = MAP) {
  const createFile = createTemporaryDirectory(t);
  const writes = [];
  const root = await openTree(t, {
    board: createFile('the mäp.yml', map),
    sim: true,
    trace: ({ op, at }) => op === 'write' && writes.push(at),
  });
  return { root, createFile, writes, loadText: (text) => loadConfig(root, createFile('run.yml', text)) };
}

const TEXT_VARIANTS = {
  'CRLF and a byte-order mark': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'CR alone': (text) => text.replaceAll('\n', '\r'),
  'blank rows and comments': (text) => `# a note\n---\n${text.replaceAll('\n', ' \t# more\n\n')}`,
};

for (const [name, convertText] of Object.entries(TEXT_VARIANTS)) {
  t.test(`a map and a configuration with ${name}`, async (t) => {
    const { root, loadText } = await openBlinker(t, convertText(MAP));
    await loadText(
      convertText('Blinker:\n  Period: "0x10"\n  Mode: fast\n  Lane[0]: &same\n    Gain: 3\n  Lane[2:4]: *same\n'),
    );
    t.strictSame(Object.values(await readValues(root, ['Period', 'Mode', 'Lane[*].Gain'])), [16, 'Fast', 3, 0, 3, 3]);
  });
}

t.test('each error has its line and column, and nothing is written', async (t) => {
  const { loadText, writes } = await openBlinker(t);
  const { message, exitStatus } = await captureError(
    loadText('Blinker:\n  Period: 1\n  Perod: 2\n  Lit: 2\n  Period: 3\n'),
  );
  for (const pattern of [
    /run.yml:3:3: .*"Period"\?/,
    /run.yml:4:8: .*true or false/,
    /run.yml:5:3: .*Duplicate key/,
    /Nothing was written/,
  ])
    t.match(message, pattern);
  t.strictSame([exitStatus, writes], [2, []]);
});

t.test('an unambiguous number loads, and an ambiguous number is rejected', async (t) => {
  const { root, loadText } = await openBlinker(t);
  for (const [text, value] of Object.entries({ '1_000': 1000, '0X1F': 31, '0b101': 5, "'12'": 12 })) {
    await loadText(`Blinker: { Period: ${text} }`);
    t.equal(await root.Period.get(), value, text);
  }
  await loadText('Blinker: { Lit: TRUE }');
  t.equal(await root.Lit.get(), true);
  t.match((await captureError(loadText('Blinker: { Period: 010 }'))).message, /10.*8|8.*10/);
  t.match((await captureError(loadText('Blinker:\n  Period: 1:30'))).message, /90/);
});

t.test('tags, tabs, deep nesting and alias bombs are rejected with the cause', async (t) => {
  const { loadText } = await openBlinker(t);
  const bomb = Array.from(
    { length: 12 },
    (_, level) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
  ).join('\n');
  const cases = [
    [`a: [${'1,'.repeat(400_000)}]`, /too large/],
    ['Blinker:\n  Lit:\u00a0true\n  Period: 1', /no-break space at .*:2:7/],
    ['Blinker: !!python/object/apply:os.getcwd []', /never evaluated/],
    ['Blinker:\n\tPeriod: 1', /:2:1: Tabs/],
    [`a: ${'['.repeat(100)}${']'.repeat(100)}`, /nesting depth/],
    [`a0: &a0 1\n${bomb}`, /at most/],
  ];
  for (const [text, reason] of cases) t.match((await captureError(loadText(text))).message, reason);
});

t.test('a state file loads: commands are not run, and skipped keys are listed', async (t) => {
  const { loadText, writes } = await openBlinker(t);
  const { skipped } = await loadText(
    'Blinker: { Fire: 1, Level: 4, Period: 2, "Lane[1]": { enable: False, Gain: 1 } }',
  );
  t.strictSame([skipped.map(({ path }) => path), writes], [['Fire', 'Level', 'Lane[1]'], ['Period']]);
});

t.test('saving requires overwrite to replace a file, and the file restores the saved values', async (t) => {
  const { root, createFile } = await openBlinker(t);
  await root.setAll({ Period: 7, Mode: 'Slow' });
  const savedFile = createFile('saved.yml', 'old');
  t.match((await captureError(saveConfig(root, savedFile))).message, /overwrite/);
  t.equal(readFileSync(savedFile, 'utf8'), 'old');
  await saveConfig(root, savedFile, { overwrite: true });
  t.strictSame(readdirSync(createFile()).toSorted(), ['saved.yml', 'the mäp.yml']);
  await root.Period.set(8);
  t.hasStrict((await diffConfig(root, savedFile)).differences, [{ expected: 7, actual: 8 }]);
  await loadConfig(root, savedFile);
  t.strictSame((await diffConfig(root, savedFile)).differences, []);
});

t.test('errors in a map or a rig have source locations', async (t) => {
  const createFile = createTemporaryDirectory(t);
  const cases = [
    [{ board: createFile('a.yml', `${MAP}  Clash: { offset: 0, bit: 15, bits: 2 }`), sim: true }, /a.yml:9:.*Period/],
    [{ board: createFile('b.yml', `${MAP}  Odd: { ofset: 16 }`), sim: true }, /b.yml:9:10: .*"offset"/],
    [
      { rig: createFile('c.yml', 'boards:\n  E: { board: xpm, link: "sim:" }\nreceivers: { F: {} }') },
      /c.yml:3:.*no board "F"/,
    ],
  ];
  for (const [options, message] of cases) t.match((await captureError(open(options))).message, message);
});
