import t from 'tap';
import { createPluginScreen } from '../../../gui/panels/plugin.ts';
import { device, uint } from '../../../tree/model/index.ts';
import { openBoard, startApp } from '../harness.ts';

const Lamp = device('', { Level: uint(0, ''), Limit: uint(4, ''), Mode: uint(8, '') }, { role: 'lamp' });
const createPanel = (keys) => ({
  subject: 'The panel',
  entry: { title: 'Lamps', role: 'lamp', paths: ['L*'], ...keys },
});

t.test("a plugin's tab lists the selected nodes of each device with its role", async (t) => {
  const { root, link } = await openBoard(t, { Lamp });
  link.words.set(0, 5);
  const gui = await startApp(t, root, { panels: [createPanel(), createPanel({ title: 'Other', role: 'other' })] });
  t.match(gui.getLines()[1], /4 Log 5 Lamps$/);
  gui.pressKeys('5');
  await gui.readVisibleNodes();
  t.strictSame(gui.getBody().slice(0, 3), ['Lamp', 'Level 0x5', 'Limit 0x0']);
});

t.test('an unknown path names the panel', async (t) => {
  const { session } = await startApp(t, (await openBoard(t, { Lamp })).root);
  t.throws(() => createPluginScreen(session, createPanel({ paths: ['Levl'] })), {
    message: /^The panel has an invalid path/,
  });
});

t.test('a node outside the device is labeled with its full path', async (t) => {
  const { root } = await openBoard(t, { Lamp, Supply: device('', { Volts: uint(0x10, '') }) });
  const gui = await startApp(t, root, { panels: [createPanel({ paths: ['../Supply.Volts'] })] });
  gui.pressKeys('5');
  t.strictSame(gui.getBody().slice(0, 2), ['Lamp', 'Supply.Volts ...']);
});
