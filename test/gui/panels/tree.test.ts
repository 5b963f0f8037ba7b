import t from 'tap';
import { check, device, local } from '../../../tree/model/index.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';
import { startApp } from '../harness.ts';

async function startTree(t, options) {
  const health = [check('On', [], () => 'Off'), check('Other', [], () => 'Hot')];
  const root = await createSoftwareTree(t, {
    Top: local('', 0),
    Lamp: device('', { On: local('', 0), Bulb: device('', { Age: local('', 0) }) }, { health }),
    Debug: device('', { Secret: local('', 0) }, { hidden: true }),
  });
  // 15 lines exclude the detail pane.
  const gui = await startApp(t, root, { rows: 15, ...options });
  gui.pressKeys('2');
  const formatTree = () => {
    const selectedLine = gui.getSelectedLine();
    return gui
      .getBody()
      .map((line) => (line === selectedLine ? `>${line}` : line).replace(' ...', ''))
      .join('|');
  };
  return { ...gui, root, formatTree };
}

for (const [keys, expected] of [
  ['j RIGHT', 'Top|>▾ Lamp|On|▸ Bulb'],
  ['j l h', 'Top|>▸ Lamp'],
  ['j ENTER ENTER', 'Top|>▸ Lamp'],
  ['j l j LEFT', 'Top|>▸ Lamp'],
  ['j l j l h', 'Top|>▸ Lamp'],
  ['j l j j l h', 'Top|▾ Lamp|On|>▸ Bulb'],
  ['j l k h', '>Top|▾ Lamp|On|▸ Bulb'],
  ['j a', 'Top|>▸ Lamp|▸ Debug'],
  ['a END l j a', '>Top|▸ Lamp'],
  ['j e', 'Only errors: 2. Esc clears the filter.|>Lamp.On|Lamp'],
  ['e e', 'Top|>▸ Lamp'],
  ['e ESCAPE', 'Top|▾ Lamp|>On|▸ Bulb'],
  ['j l e j ENTER', 'Top|>▾ Lamp|On|▸ Bulb'],
  ['e c l h', 'Only changed values: 0. Esc clears the filter.'],
  ['c c', '>Top|▸ Lamp'],
  ['/ s e c ENTER', 'Only matches of "sec": 1. Esc clears the filter.|>Debug.Secret'],
  ['/ s e c ENTER ESCAPE', 'Top|▸ Lamp|▾ Debug|>Secret'],
  ['/ z BACKSPACE', 'Top|▸ Lamp'],
  ['/ z ESCAPE', '>Top|▸ Lamp'],
]) {
  t.test(`${keys} displays ${expected}`, async (t) => {
    const { root, session, pressKeys, formatTree, waitForMessage } = await startTree(t);
    root.watch = () => () => {};
    pressKeys(...keys.split(' '));
    if (!session.dialog) await waitForMessage();
    t.equal(formatTree(), expected);
  });
}

t.test('the change filter lists changed values, ignores failed reads, and stops its poll', async (t) => {
  const { root, pressKeys, formatTree } = await startTree(t);
  const watch = { isActive: true };
  root.watch = (_, listener) => {
    watch.listener = listener;
    return () => (watch.isActive = false);
  };
  pressKeys('c');
  watch.listener([
    { node: root.Top, value: 1 },
    { node: root.Lamp.On, value: 1 },
  ]);
  watch.listener([
    { node: root.Top, error: {} },
    { node: root.Lamp.On, value: 2 },
  ]);
  t.equal(formatTree(), 'Only changed values: 1. Esc clears the filter.|>Lamp.On');
  pressKeys('c');
  t.equal(watch.isActive, false);
});

t.test('the ASCII theme has ASCII markers', async (t) =>
  t.equal((await startTree(t, { ascii: true })).formatTree(), '>Top|+ Lamp'),
);
