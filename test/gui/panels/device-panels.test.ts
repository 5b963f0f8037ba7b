// The panels that are selected by a device's role: Encoder, Lanes, Groups and Run.
import t from 'tap';
import { device, local } from '../../../tree/model/index.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';
import { openRoot, startApp } from '../harness.ts';

const rig = await openRoot(t, { sim: true });

async function openPanel(t, root, key, options) {
  const gui = await startApp(t, root, { rows: 60, ...options });
  gui.pressKeys(key);
  return gui;
}
const createCounter = () =>
  device('', { A: local('', true), B: local('', false), Elatch: local('', true) }, { role: 'quadrature-counter' });

t.test('Encoder: an indicator is unknown until it is read, and an active latch is an error', async (t) => {
  const { getBody, display, readVisibleNodes } = await openPanel(
    t,
    await createSoftwareTree(t, { Axis: createCounter() }),
    '3',
  );
  t.strictSame(getBody(), ['A ? B ? Elatch ?']);
  await readVisibleNodes();
  t.strictSame(getBody(), ['A ● B ○ Elatch ●']);
  t.strictSame(
    display.lines[2].map(([, style]) => style),
    ['good', 'dim', undefined, 'error'],
  );
});

t.test('Encoder: each of several counters has a heading', async (t) => {
  const root = await createSoftwareTree(t, { X: createCounter(), Y: createCounter() });
  const { getBody, readVisibleNodes } = await openPanel(t, root, '3', { ascii: true });
  await readVisibleNodes();
  t.strictSame(getBody(), ['X', 'A # B . Elatch #', 'Y', 'A # B . Elatch #']);
});

t.test("Encoder: the rig's panel has the counter, homing and the absolute encoder", async (t) => {
  t.match(
    (await openPanel(t, rig, '3')).getBody().join('|'),
    /\|Position .*\|Velocity .*\|Home .*\|AbsoluteEncoder\|Position .*\|ErrorRms/,
  );
});

t.test('Lanes: the card precedes the encoder, with a column for each link', async (t) => {
  const { getBody, readVisibleNodes } = await openPanel(t, rig, '4');
  await readVisibleNodes();
  const body = getBody();
  t.strictSame(
    [body[0], body[2], body[13]],
    ['Card', `Local ready True${' False'.repeat(7)}`, `Event rate${' 0 Hz'.repeat(8)}`],
  );
  t.strictSame(body.slice(14, 17), ['Encoder.Core', 'Pgp4AxiL', 'Local ready True']);
});

t.test('Lanes: a missing register is a dash', async (t) => {
  const root = await createSoftwareTree(t, { Link: device('', { A: local('', 0) }, { role: 'pgp-link' }) });
  t.strictSame((await openPanel(t, root, '3')).getBody().slice(0, 3), ['Root', 'Link', 'Local ready -']);
});

t.test('Groups: an exclusive XPM has a row for each group, and replaces XpmMini', async (t) => {
  const body = (await openPanel(t, rig, '5')).getBody();
  t.strictSame([body[0], body[9], body[10]], ['Xpm.XPM', `7${' ...'.repeat(7)}`, 'RunControl']);
  t.notMatch(body.join(), /XpmMini/);
});

t.test('Groups: a shared XPM has a note in place of its table', async (t) => {
  const createBlock = (role) => device('', { HwEnable: local('', false) }, { role });
  t.match(
    (await openPanel(t, await createSoftwareTree(t, { Xpm: createBlock('xpm') }), '3')).getBody()[1],
    /groups are banked/,
  );
  t.strictSame(
    (await openPanel(t, await createSoftwareTree(t, { Mini: createBlock('xpm-mini') }), '3')).getBody().slice(0, 2),
    ['Mini', 'HwEnable ...'],
  );
});

t.test('Run: it lists run control and the recorder, and a shortcut opens the command line', async (t) => {
  const { getBody, getLines, pressKeys } = await openPanel(t, rig, '6');
  t.match(getBody().join('|'), /^RunControl\|State .*\|Group\[1\]\.Rate .*\|Recorder\|Folder/);
  pressKeys('END', 'ENTER', ...Array.from('package.js'), 'TAB');
  t.equal(getLines().at(-1), ':load package.json');
});
