import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { parse } from 'yaml';
import { LINE_COMMANDS } from '../../../gui/core/command-line.ts';
import { command, device, local } from '../../../tree/model/index.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';
import { startApp } from '../harness.ts';

async function startGui(t) {
  const root = await createSoftwareTree(t, {
    Lamp: device('', {
      Label: local('', ''),
      Light: command('', () => {}),
      Fail: command('', () => Promise.reject(new Error('Broken.'))),
    }),
  });
  const gui = await startApp(t, root);
  const runLine = (text) => {
    gui.typeText(`:${text}`);
    gui.pressKeys('ENTER');
    return gui.waitForMessage();
  };
  return { ...gui, runLine };
}

for (const [text, expected] of [
  ['set Lamp.Label= a=b', /^Lamp.Label = a=b$/],
  ['set Lamp', /^set expects PATH=VALUE; received "Lamp"/],
  ['exec', /^Usage: exec PATH/],
  ['exce Lamp', /^Unknown command "exce"/],
  ['exec Lamp.Light', /^Lamp.Light: done$/],
]) {
  t.test(`:${text}`, async (t) => t.match(await (await startGui(t)).runLine(text), expected));
}

t.test('a blank line does nothing', async (t) => t.equal(await (await startGui(t)).runLine(' '), undefined));

for (const [text, expected] of [
  ['ex', ':exec'],
  ['exec Lamp.L', ':exec Lamp.Light'],
  ['run clearr', ':run clearreadout'],
  ['nope L', ':nope L'],
]) {
  t.test(`Tab completes "${text}"`, async (t) => {
    const { typeText, pressKeys, getLines } = await startGui(t);
    typeText(`:${text}`);
    pressKeys('TAB');
    t.equal(getLines().at(-1), expected);
  });
}

t.test('file names complete, with a slash after a directory', async (t) => {
  const { session, directory } = await startGui(t);
  mkdirSync(join(directory, 'runs'));
  const completeFile = (prefix) => LINE_COMMANDS.load.complete(session, prefix);
  t.strictSame([`${directory}/r`, `${directory}/missing/`, 'package.js'].map(completeFile), [
    [`${directory}/runs/`],
    [],
    ['package.json'],
  ]);
});

t.test('go selects a node in the tree', async (t) => {
  const { runLine, getSelectedLine } = await startGui(t);
  await runLine('go Lamp.Light');
  t.equal(getSelectedLine(), 'Light [run]');
});

t.test('the log lists each operation, and savelog saves those that succeeded', async (t) => {
  const { runLine, pressKeys, getBody, directory, typeText, waitForDialog, waitForMessage } = await startGui(t);
  const file = join(directory, 'log.yml');
  pressKeys('4');
  t.strictSame(getBody(), ['No writes in this session.']);
  for (const text of ['set Lamp.Label=a', 'exec Lamp.Fail', `savelog ${file}`]) await runLine(text);
  t.strictSame(parse(readFileSync(file, 'utf8')).steps, [{ set: { 'Lamp.Label': 'a' } }]);
  typeText(`:savelog ${file}`);
  pressKeys('ENTER');
  await waitForDialog();
  pressKeys('n');
  t.equal(await waitForMessage(), 'Nothing was saved.');
  t.match(getBody().join('|'), /^Newest first[^|]*\|\S+ exec Lamp.Fail\|[^|]*Broken\.\|\S+ set Lamp.Label = a$/);
});
