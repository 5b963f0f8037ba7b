import t from 'tap';
import { Blocks, findAvailableNodes, getFlowNodes } from '../../../../devices/daq/diagnostics/blocks.ts';
import { open } from '../../../../tools/api/open.ts';

const root = await open({ sim: true });
t.teardown(() => root.close());
const blocks = new Blocks(root);
const listBoards = (nodes) => [...new Set(nodes.map(({ path }) => path.split('.')[0]))].join();

t.test("the rig's devices declare their roles", async (t) => {
  const roles = ['timing-receiver', 'pgp-link', 'xpm', 'xpm-mini', 'homing', 'absolute-encoder', 'recorder', 'unused'];
  t.strictSame(
    roles.map((role) => listBoards(blocks.getDevices(role))),
    ['Encoder,Tdet', 'Encoder,Card', 'Xpm', 'Encoder', 'Homing', 'AbsoluteEncoder', 'Recorder', ''],
  );
  t.strictSame(
    blocks.getDevices('run-source').map(({ name }) => name),
    ['Encoder', 'Tdet'],
  );
});

t.test("the rig's checks declare their stages and categories", async (t) => {
  const categorized = (await root.health()).filter(({ category }) => category);
  t.strictSame(
    new Set(categorized.map(({ name, stage, category }) => `${name}: ${stage}, ${category}`)),
    new Set([
      'Blowoff: Event builder, discard',
      'BufferPause: Trigger buffer, back-pressure',
      'DmaPause: DMA, back-pressure',
      'XpmStarted: XPM, start-up',
      'DeadTime: XPM, back-pressure',
    ]),
  );
});

t.test("each stage's rate comes from its own boards, and DMA excludes the XPM", async (t) => {
  const flowNodes = getFlowNodes(blocks, await root.boards());
  t.strictSame(Object.values(flowNodes).map(listBoards), [
    'Encoder,Tdet',
    'Xpm',
    'Encoder,Tdet',
    'Encoder',
    'Encoder,Card',
    'Card,Tdet',
  ]);
});

t.test('the nodes that lose the home position declare it', async (t) => {
  const names = root
    .find('**', { everywhere: true })
    .filter(({ info }) => info.losesHome)
    .map(({ name }) => name);
  t.strictSame(names, ['PositionReset', 'Polarity', 'Home']);
});

t.test("a shared XPM's monitor is not read", async (t) => {
  t.strictSame(
    getFlowNodes(blocks, [
      { path: 'Xpm', exclusive: false },
      { path: 'Card', exclusive: true },
    ]).XPM,
    [],
  );
});

t.test('findAvailableNodes omits missing and unavailable nodes', async (t) => {
  const children = { A: { info: {} }, B: { info: { unavailable: 'Banked' } } };
  t.strictSame(findAvailableNodes({ child: (name) => children[name] }, ['A', 'B', 'C.D']), [children.A]);
});
