import { setImmediate as waitForImmediate } from 'node:timers/promises';
import t from 'tap';
import { check, command, device, local, times } from '../../tree/model/index.ts';
import { createSoftwareTree } from '../support/software-tree.ts';
import { startApp, timers } from './harness.ts';

const NODES = {
  Count: local('Counts', 5, { type: 'uint', counter: 'wraps', format: 'd' }),
  Mode: local('', 'a', { enum: { 0: 'a', 1: 'b' } }),
  Wait: command(
    '',
    ({ signal }) => new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason))),
  ),
  Lamp: device('', { On: local('', false) }),
  Item: times(30, () => local('', 0)),
};
const startGui = async (t, options, nodes = NODES) => startApp(t, await createSoftwareTree(t, nodes), options);
const getActiveTab = ({ display }) => display.lines[1].find(([, style]) => style === 'bar')?.[0].trim();
const hasQuit = ({ app }) => Promise.race([app.waitForQuit().then(() => true), waitForImmediate(false)]);

for (const [role, expected] of [
  ['other', ''],
  ['quadrature-counter', 'Encoder'],
  ['pgp-link', 'Lanes'],
  ['xpm', 'Groups'],
  ['xpm-mini', 'Groups'],
]) {
  t.test(`the role ${role} adds ${expected || 'no'} tab`, async (t) => {
    const { getLines } = await startGui(t, {}, { Block: device('', { A: local('', 0) }, { role }) });
    t.equal(getLines()[1], `1 Overview 2 Tree 3 ${expected ? `${expected} 4 Run 5` : 'Run 4'} Log`);
  });
}

for (const [keys, expected] of [
  ['TAB', '2 Tree'],
  ['4 TAB', '1 Overview'],
  ['SHIFT_TAB', '4 Log'],
  ['3 9 0', '3 Run'],
  ['?', undefined],
  ['3 ? ?', '3 Run'],
  ['3 ? ESCAPE', '3 Run'],
  ['3 ESCAPE', '3 Run'],
  ['/', '2 Tree'],
]) {
  t.test(`${keys} selects the tab ${expected}`, async (t) => {
    const gui = await startGui(t);
    gui.pressKeys(...keys.split(' '));
    t.equal(getActiveTab(gui), expected);
  });
}

for (const [keys, expected] of [
  ['DOWN', /^Mode/],
  ['j j k', /^Mode/],
  ['END', /^Item\[29\]/],
  ['END HOME', /^Count/],
  ['PAGE_DOWN', /^Item\[13\]/],
]) {
  t.test(`${keys} moves the selection`, async (t) => {
    const { pressKeys, getSelectedLine } = await startGui(t);
    pressKeys('2', ...keys.split(' '));
    t.match(getSelectedLine(), expected);
  });
}

t.test('a click selects the tab under it', async (t) => {
  const gui = await startGui(t);
  const tabs = [12, 79, 11].map((column) => {
    gui.app.handleClick(column, 1);
    return getActiveTab(gui);
  });
  t.strictSame(tabs, ['2 Tree', '2 Tree', '1 Overview']);
});

t.test('a click selects a body row, and a second click expands a device', async (t) => {
  const { app, pressKeys, getSelectedLine } = await startGui(t);
  pressKeys('2');
  for (const [row, expected] of [
    [5, '▸ Lamp'],
    [0, '▸ Lamp'],
    [19, '▸ Lamp'],
    [5, '▾ Lamp'],
    [2, 'Count ...'],
  ]) {
    app.handleClick(0, row);
    t.equal(getSelectedLine(), expected);
  }
});

t.test('a click below the last row is ignored', async (t) => {
  const { app, pressKeys, getSelectedLine } = await startGui(t, {}, { A: NODES.Mode, B: NODES.Mode });
  pressKeys('2');
  app.handleClick(0, 4);
  t.equal(getSelectedLine(), 'A ...');
});

t.test('a dialog receives clicks, and suppresses the highlight', async (t) => {
  const { app, display, pressKeys, waitForMessage } = await startGui(t);
  pressKeys('2', 'DOWN', 'ENTER');
  t.equal(display.selectedIndex, undefined);
  app.handleClick(0, 23);
  t.equal(await waitForMessage(), 'Mode = b');
});

t.test('the detail pane needs 16 lines, and the overview has none', async (t) => {
  const { display, pressKeys, getLines } = await startGui(t);
  const hasDetail = (rows) => {
    display.rows = rows;
    return getLines().includes('Counts');
  };
  pressKeys('2', 'p');
  t.strictSame([15, 16].map(hasDetail), [false, true]);
  pressKeys('1');
  t.strictSame([hasDetail(24), getLines().includes('Count * ...')], [false, true]);
});

t.test('g plots a value in a quarter of the screen, and not a command', async (t) => {
  const { pressKeys, getLines } = await startGui(t);
  const countItems = () => getLines().filter((line) => line.startsWith('Item')).length;
  pressKeys('2', 'g');
  t.equal(countItems(), 7);
  pressKeys('j', 'j');
  t.equal(countItems(), 13);
});

t.test('the header has the flags, and the footer has the hints', async (t) => {
  const { pressKeys, getLines } = await startGui(t, { readOnly: true });
  t.equal(getLines()[0], 'devGui Root READ-ONLY');
  pressKeys(' ', '2');
  t.strictSame(
    [getLines()[0], getLines().at(-1)],
    ['devGui Root READ-ONLY PAUSED', '? help / search : command Enter edit/run e errors c changed a hidden q quit'],
  );
});

t.test('the status is polled only while it is displayed and not paused', async (t) => {
  const { session, pressKeys } = await startGui(t);
  const states = ['2', 'e', ' ', ' ', '3', '1'].map((key) => {
    pressKeys(key);
    return session.statusWatcher.isEnabled;
  });
  t.strictSame(states, [false, true, false, true, false, true]);
});

t.test('the node keys act on the selected node', async (t) => {
  const { display, pressKeys, waitForMessage, getSelectedLine, getLines } = await startGui(t);
  pressKeys('y');
  t.equal(await waitForMessage(), undefined);
  for (const key of '2rzy') {
    pressKeys(key);
    await waitForMessage();
  }
  t.strictSame(
    [getSelectedLine(), display.clipboard, getLines().at(-1)],
    ['Count +0 since z', 'Count', 'Copied Count'],
  );
  pressKeys('j', 'z');
  t.equal(await waitForMessage(), 'Mode is not a counter.');
  pressKeys('x');
  t.equal(await waitForMessage(), 'Integer format: hex');
});

t.test('Escape stops a running command', async (t) => {
  const { pressKeys, waitForMessage, getBody } = await startGui(t);
  pressKeys('2', 'j', 'j', 'ENTER');
  await waitForImmediate();
  pressKeys('4');
  t.match(getBody()[1], /exec Wait \(running\)$/);
  pressKeys('ESCAPE');
  t.match(await waitForMessage(), /Stopped\./);
});

for (const [state, ownsTree, keys, expected] of [
  ['running', true, 'q n', false],
  ['running', true, 'q y', true],
  ['running', false, 'q', true],
  ['reset', true, 'q', true],
  ['running', true, 'CTRL_C', true],
]) {
  t.test(`state ${state}, ownsTree ${ownsTree}: ${keys} ${expected ? 'quits' : 'does not quit'}`, async (t) => {
    const gui = await startGui(
      t,
      { ownsTree },
      { Daq: device('', { State: local('', state) }, { role: 'run-control' }) },
    );
    for (const key of keys.split(' ')) {
      gui.pressKeys(key);
      await waitForImmediate();
    }
    t.equal(await hasQuit(gui), expected);
  });
}

t.test('a resize draws a frame of the new height', async (t) => {
  const { app, display } = await startGui(t);
  display.rows = 30;
  app.handleResize();
  t.equal(display.lines.length, 30);
});

t.test('a selection that is scrolled out of view is not highlighted', async (t) => {
  const health = times(30, () => check('Check', [], () => 'Fault'));
  const { display, pressKeys } = await startGui(t, {}, { Lamp: device('', { On: local('', false) }, { health }) });
  const indexes = ['j', 'j', 'j'].map((key) => {
    pressKeys(key);
    return display.selectedIndex;
  });
  t.strictSame(indexes, [3, 2, undefined]);
});

t.test("the header displays a simulator's time", async (t) => {
  const { session, getLines } = await startGui(t);
  t.intercept(session.root.tree.clock, 'isSimulated', { value: true });
  t.match(getLines()[0], /^devGui Root SIMULATED [\d.]+ us$/);
});

t.test('closing during a search ends the search, and draws no more frames', async (t) => {
  const { app, display, pressKeys, waitForMessage } = await startGui(t);
  pressKeys('/');
  const { lines } = display;
  app.close();
  t.equal(await waitForMessage(), 'devGui was closed.');
  timers.tick(100);
  t.equal(display.lines, lines);
});
