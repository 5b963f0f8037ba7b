import t from 'tap';
import { generateSchedule } from '../../../devices/data-master/generate.ts';
import { open } from '../../../tools/api/open.ts';
import { command, device, local, strobe, uint } from '../../../tree/model/index.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

const ENCODER = { board: 'encoder-kcu105', link: 'sim:' };
const CARD = { board: 'kcu1500-pgp4', link: 'sim:' };
const MOTOR = device('A motor', { Position: local('Its position', 0) });
const assertCollision = (t, name, options) =>
  t.rejects(open(options), { kind: 'input', message: new RegExp(`"${name}".*Rename`) }, name);

t.test('a board cannot have the name of a built-in node', async (t) => {
  for (const name of ['Recorder', 'RunControl', 'Homing', 'CountReset'])
    await assertCollision(t, name, { rig: { boards: { Encoder: ENCODER, [name]: CARD } } });
  await assertCollision(t, 'RunControl', { rig: { boards: { RunControl: CARD } } });
});

t.test('a receiver cannot have the name of a node of RunControl', async (t) => {
  for (const name of ['State', 'Events', 'Scan', 'Start'])
    await assertCollision(t, name, { rig: { boards: { [name]: ENCODER } } });
});

t.test('a server cannot have the name of a built-in node', async (t) => {
  for (const name of ['Recorder', 'Initialize', 'RunControl']) {
    const servers = { [name]: { url: 'tcp://127.0.0.1:0' } };
    await assertCollision(t, name, { rig: { boards: { Encoder: ENCODER }, servers } });
  }
});

t.test("a user's device cannot replace a built-in node, a board or a node of a map", async (t) => {
  for (const name of ['Recorder', 'Xpm', 'HardReset'])
    await assertCollision(t, name, { sim: true, devices: { [name]: MOTOR } });
  await assertCollision(t, 'App', { ...ENCODER, devices: { App: MOTOR } });
});

t.test("a lone board's node cannot have the name of a built-in node", async (t) => {
  const schedule = createTemporaryDirectory(t)('schedule.dot', generateSchedule({ mode: 'booster', injections: 1 }));
  await assertCollision(t, 'DataMaster', { sim: true, board: device('', { DataMaster: uint(0, '') }), schedule });
  const lane = device('', { Clear: strobe(0, '') }, { hooks: { CountReset: 'Clear' } });
  const board = device('', { Lane: lane, CountReset: command('', () => {}) });
  await assertCollision(t, 'CountReset', { sim: true, board });
});

t.test("a map's command may have the name of the hook that it is", async (t) => {
  const text = 'name: M\nhooks: { CountReset: CountReset }\nnodes: { CountReset: { offset: 0, bit: 0, kind: strobe } }';
  await using root = await open({ sim: true, board: createTemporaryDirectory(t)('map.yml', text) });
  t.equal(root.node('CountReset').info.address, 0);
});

t.test('names that differ in letter case, or in their parent, are both kept', async (t) => {
  await using root = await open({ rig: { boards: { recorder: ENCODER, state: ENCODER, State: CARD } } });
  const paths = ['recorder.App', 'Recorder.Folder', 'RunControl.state.Events', 'RunControl.State', 'State.Lane[0]'];
  t.strictSame(
    paths.map((path) => root.node(path).path),
    paths,
  );
});
