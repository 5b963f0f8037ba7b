// Upstream's bus traces and scamp's commands each run on an emulated board of their own. The settings must then agree.
import t from 'tap';
import { emulateBoards } from '../../devices/rig/emulate.ts';
import { loadBoard } from '../../tools/api/boards.ts';
import { open } from '../../tools/api/open.ts';
import { loadConfig, listSettings } from '../../tree/config/index.ts';
import { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
import { needsReference, readJsonLines, getReferencePath } from '../support/paths.ts';

const BUFFER = 'App.TimingRx.TriggerEventManager.TriggerEventBuffer[0]';
const TX_ID = "only TxId differs: upstream's has the host's address in it, and ours the board's place in the rig";
const DEFAULTS = getReferencePath('boards/encoder-defaults.yml');

async function rigOf(t, types, rest = {}) {
  const clock = new VirtualClock();
  const definitions = await Promise.all(types.map((type) => loadBoard(type, '')));
  const { links } = await emulateBoards(definitions, { clock, seed: 1, faults: ['power-on'] });
  const root = await open({ board: definitions[0], link: links[0], clock, exclusive: true, ...rest });
  t.after(() => root.close());
  return { root, bus: links[0].bus, clock };
}

async function replay({ bus, clock }, name, lastStep) {
  let step = '';
  for (const entry of readJsonLines(getReferencePath(`boards/traces/${name}.jsonl`))) {
    if (entry.op === 'step' && lastStep?.test(step)) return;
    if (entry.op === 'step') step = JSON.stringify(entry);
    if (entry.op === 'sleep') await clock.sleep(1000 * entry.seconds);
    // The I2C multiplexer is behind a proxy, and Rogue's load writes TPGMini words that the firmware lacks.
    if (entry.data && /write|post/.test(entry.op) && entry.at !== 'I2cMux') {
      await (async () => bus.write(Number(entry.addr), Uint32Array.from(entry.data)))().catch(() => {});
    }
  }
}

/** Path to upstream's value and ours. */
async function differences(theirs, ours) {
  const [before, after] = await Promise.all([theirs, ours].map((root) => root.readAll(listSettings(root))));
  return Object.fromEntries(
    before.flatMap(({ node, display }, index) =>
      display === after[index].display ? [] : [[node.path, [display, after[index].display]]],
    ),
  );
}

const exec =
  (...paths) =>
  async (root) => {
    for (const path of paths) await root.node(path).exec();
  };
const start = (command) => (root) => exec(command)(root).then(() => loadConfig(root, DEFAULTS));

const ENCODER_CASES = [
  [['configlclstimingv2'], exec('App.TimingRx.ConfigLclsTimingV2')],
  [['configurexpmmini'], exec('App.TimingRx.ConfigureXpmMini')],
  [['loadconfig'], (root) => loadConfig(root, DEFAULTS)],
  [['start-fibre'], start('BringUp')],
  [['start-fibre', 'startrun'], (root) => start('BringUp')(root).then(() => exec('StartRun')(root))],
  [
    ['start-fibre', 'startrun', 'stoprun', 'countreset', 'initialize', 'hardreset'],
    (root) =>
      start('BringUp')(root).then(() => exec('StartRun', 'StopRun', 'CountReset', 'Initialize', 'HardReset')(root)),
  ],
];

for (const [names, ours] of ENCODER_CASES) {
  t.test(`the encoder ends as after ${names.join(', ')}`, needsReference, async (t) => {
    const [theirs, mine] = [await rigOf(t, ['encoder-kcu105']), await rigOf(t, ['encoder-kcu105'])];
    for (const name of names) await replay(theirs, `encoder-${name}`);
    await ours(mine.root);
    t.strictSame(await differences(theirs.root, mine.root), {});
  });
}

t.test("the XPM's bring-up ends as upstream's start", needsReference, async (t) => {
  const [theirs, mine] = [await rigOf(t, ['xpm']), await rigOf(t, ['xpm'])];
  await replay(theirs, 'xpm-start');
  await mine.root.XPM.BringUp.exec();
  // The trace ends before pyxpm's EPICS layer takes the links out of reset and turns their dead time and the monitor stream on.
  const later = /(Link\[\d\]\.|XpmApp\.)(txReset|rxReset|fullEn|monStreamEnable)$/;
  t.strictSame(
    Object.entries(await differences(theirs.root, mine.root)).filter(([path]) => !later.test(path)),
    [],
  );
});

async function configured(t, name, receiver) {
  const boards = {
    [name]: { board: name === 'Tdet' ? 'kcu1500-tdet' : 'encoder-kcu105', link: 'sim:' },
    Xpm: { board: 'xpm', link: 'sim:' },
  };
  const root = await open({
    rig: { boards, groups: { 2: { rate: '10Hz', l0Delay: receiver.l0Delay } }, receivers: { [name]: { group: 2 } } },
  });
  t.after(() => root.close());
  await root.RunControl.Configure.exec();
  return root[name];
}

t.test("configure leaves the encoder as the DAQ's hrencoder_config does", needsReference, async (t) => {
  const theirs = await rigOf(t, ['encoder-kcu105']);
  await replay(theirs, 'encoder-psdaq-hrencoder', /hrencoder_config/);
  const ours = await configured(t, 'Encoder', { l0Delay: 89 });
  t.equal(await ours.node(`${BUFFER}.TriggerDelay`).get(), 1642);
  t.strictSame(Object.values(await differences(theirs.root, ours)), [['0xf1000102', '0xf1000001']], TX_ID);
});

t.test("configure leaves TDet as the DAQ's xpmdet_config does", needsReference, async (t) => {
  const theirs = await rigOf(t, ['kcu1500-tdet']);
  await replay(theirs, 'kcu1500-tdet-psdaq', /xpmdet_connect,/);
  t.strictSame(
    Object.values(await differences(theirs.root, await configured(t, 'Tdet', { l0Delay: 90 }))),
    [['0xfb000102', '0xfb000001']],
    TX_ID,
  );
});

t.test("upstream's three files load unchanged, on a board that is not exclusive", needsReference, async (t) => {
  for (const name of ['defaults', 'saveconfig', 'savestate']) {
    const { root } = await rigOf(t, ['encoder-kcu105'], { exclusive: false });
    await root.BringUpStandAlone.exec();
    t.ok((await loadConfig(root, getReferencePath(`boards/encoder-${name}.yml`))).assignments.length > 10, name);
  }
});
