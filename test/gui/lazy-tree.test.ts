import { writeFileSync } from 'node:fs';
import t from 'tap';
import { attachToMock } from '../tree/server/rogue/client/mock-rogue.ts';
import { startApp } from './harness.ts';

async function startLazyApp(t) {
  const { root, rogue } = await attachToMock(t, { lazy: true });
  const gui = await startApp(t, root, { rows: 15 });
  const typeKeys = async (...names) => {
    await gui.session.waitForTasks();
    gui.pressKeys(...names);
    await gui.session.waitForTasks();
  };
  return { ...gui, root, rogue, typeKeys };
}

t.test("start-up fetches only the root's children, and does not claim that nothing is wrong", async (t) => {
  const { rogue, typeKeys, getBody } = await startLazyApp(t);
  await typeKeys();
  t.strictSame(rogue.listPaths('isVariable'), ['Top.enable', 'Top.PollEn', 'Top.Board', 'Top.Spare']);
  t.equal(getBody()[0], 'No fault was found, but some checks have not run.');
});

t.test('expanding a device lists its children', async (t) => {
  const { typeKeys, getBody } = await startLazyApp(t);
  await typeKeys('2', 'END', 'l');
  t.equal(getBody().at(-1), '▸ Inner');
});

t.test('a search finds nodes that were not loaded', async (t) => {
  const { typeKeys, getBody } = await startLazyApp(t);
  await typeKeys('/', ...'gain'.split(''), 'ENTER');
  t.strictSame(getBody(), ['Only matches of "gain": 1. Esc clears the filter.', 'Spare.Inner.Gain ...']);
});

t.test('the command line loads its path', async (t) => {
  const { rogue, typeKeys, getSelectedLine } = await startLazyApp(t);
  await typeKeys(':', ...'set Board.Scratch=3'.split(''), 'ENTER');
  t.equal(rogue.findNode('Top.Board.Scratch').value, 3n);
  await typeKeys(':', ...'go Spare.Inner.Gain'.split(''), 'ENTER');
  await typeKeys();
  t.match(getSelectedLine(), /^Gain/);
});

t.test('pinned nodes are loaded', async (t) => {
  const { session } = await startLazyApp(t);
  writeFileSync(session.options.pinFile, 'Spare.Inner.Gain\nOther.Path\n');
  await session.pins.loadPinnedNodes();
  t.strictSame(
    session.pins.nodes.map(({ path }) => path),
    ['Spare.Inner.Gain'],
  );
});
