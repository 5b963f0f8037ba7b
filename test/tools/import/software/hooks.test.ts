import t from 'tap';
import { Catalog } from '../../../../tools/import/software/catalog.ts';
import { translateHooks } from '../../../../tools/import/software/hooks.ts';
import { Verifier } from '../../../../tools/import/software/verify.ts';
import {
  createMockSession,
  createReturnEvent,
  createWriteEvent,
  createWriteOperation,
  describeDevice,
  describeRemote,
} from '../../../support/traced-class.ts';

const steps = [{ Raw: 1 }];
const writingMethod = {
  paths: [[createWriteEvent('A.Raw', 1n), createReturnEvent()]],
  probe: () => ({ operations: [createWriteOperation(0, 1)] }),
};
const emptyMethod = { paths: [[createReturnEvent()]] };

/** Translates `method` of the devices A and B. `behaviors` has each overriding device's method, by path. */
async function translateMethod(method, behaviors, { ownNodes, topNodes, isEnabled = true } = {}) {
  const getKeys = (path) => ({ overrides: path in behaviors ? [method] : [] });
  const devices = [
    describeDevice('A', [describeRemote('Raw', 0)], { ...getKeys('A'), isEnabled }),
    describeDevice('B', [], getKeys('B')),
  ];
  const map = { nodes: { A: { nodes: { Raw: { offset: 0 }, ...ownNodes } }, B: { nodes: {} }, ...topNodes } };
  const catalog = new Catalog(describeDevice('Top', devices, getKeys('')), map);
  const session = createMockSession(
    Object.fromEntries(Object.entries(behaviors).map(([path, behavior]) => [`${method} ${path}`, behavior])),
  );
  const omissions = await translateHooks({ session, catalog, verifier: new Verifier(session, catalog) });
  return { map, device: map.nodes.A, omissions: omissions.map(({ path, reason }) => `${path}: ${reason}`) };
}

t.test('an override that writes becomes a hidden command, and one that only prints is ignored', async (t) => {
  const { map, device, omissions } = await translateMethod('hardReset', { A: writingMethod, B: emptyMethod });
  t.strictSame(device.hooks, { HardReset: 'HardResetHook' });
  t.strictSame(device.nodes.HardResetHook, { hidden: true, steps });
  t.strictSame([map.nodes.B.hooks, omissions], [undefined, []]);
});

t.test('a hook reuses a command that has the same steps', async (t) => {
  const { device } = await translateMethod('countReset', { A: writingMethod }, { ownNodes: { Clear: { steps } } });
  t.strictSame([device.hooks, Object.keys(device.nodes)], [{ CountReset: 'Clear' }, ['Raw', 'Clear']]);
});

t.test("an ancestor's override replaces those of its descendants", async (t) => {
  const { map, device } = await translateMethod('initialize', { '': writingMethod, A: writingMethod });
  t.strictSame([map.hooks, device.hooks], [{ Initialize: 'InitializeHook' }, undefined]);
});

t.test('one untranslatable override removes every Initialize hook, but no other CountReset hook', async (t) => {
  const behaviors = { A: writingMethod, B: { reason: 'it uses a link object' } };
  const { device, omissions } = await translateMethod('initialize', behaviors);
  t.equal(device.hooks, undefined);
  t.strictSame(omissions, [
    'B.initialize(): it uses a link object',
    'A.initialize(): Initialize would be incomplete without B.initialize(); run InitializeHook instead',
  ]);
  t.strictSame((await translateMethod('countReset', behaviors)).device.hooks, { CountReset: 'CountResetHook' });
});

t.test('no hook writes to a disabled device', async (t) => {
  t.equal((await translateMethod('initialize', { A: writingMethod }, { isEnabled: false })).device.hooks, undefined);
  t.match(
    (await translateMethod('initialize', { '': writingMethod }, { isEnabled: false })).omissions[0],
    /disabled by default/,
  );
});

t.test("a root node with the hook's name keeps that name", async (t) => {
  const { device, omissions } = await translateMethod(
    'countReset',
    { A: writingMethod },
    { topNodes: { CountReset: { offset: 8 } } },
  );
  t.equal(device.hooks, undefined);
  t.match(omissions[0], /already has a node named CountReset/);
});
