import t from 'tap';
import { open } from '../../../../tools/api/open.ts';
import { writeYamlFile } from '../../../support/yaml-files.ts';

async function openMap(t, nodes) {
  const root = await open({ board: writeYamlFile(t, `name: Board\nnodes:\n${nodes}`), sim: true });
  t.teardown(() => root.close());
  return root;
}
const listStages = async (root) => (await root.health()).map(({ path, stage }) => `${path} ${stage}`);

t.test("a map with no role or stage keys is classified by upstream's names", async (t) => {
  const root = await openMap(
    t,
    `
  Fmc: { nodes: { Elatch: { offset: 0, kind: alarm } } }
  Lane: { offset: 0x10, count: 2, stride: 4, nodes: { RxStatus: { nodes: { Errors: { offset: 0, kind: errorCounter } } } } }
  Fan: { offset: 0x20, nodes: { Stopped: { offset: 0, kind: alarm } } }`,
  );
  t.strictSame(
    [root.Fmc, root.Lane[1], root.Fan].map(({ info }) => info.role),
    ['quadrature-counter', 'pgp-link', undefined],
  );
  t.strictSame(await listStages(root), [
    'Fmc Encoder',
    'Lane[0].RxStatus PGP link',
    'Lane[1].RxStatus PGP link',
    'Fan undefined',
  ]);
});

t.test('declared keys take precedence over names, and a stage is inherited', async (t) => {
  const root = await openMap(
    t,
    `
  Fmc: { role: chiller, stage: DMA, nodes: { Elatch: { offset: 0 }, Pump: { nodes: { Dry: { offset: 4, kind: alarm } } } } }`,
  );
  t.equal(root.Fmc.info.role, 'chiller');
  t.strictSame(await listStages(root), ['Fmc.Pump DMA']);
});

t.test('a declared stage also applies to a descendant with an upstream name', async (t) => {
  const root = await openMap(
    t,
    '  Box: { stage: DMA, nodes: { Fmc: { nodes: { Dry: { offset: 0, kind: alarm } } } } }',
  );
  t.strictSame(await listStages(root), ['Box.Fmc DMA']);
});

t.test('an unknown stage, and a role on a field, are rejected', async (t) => {
  await t.rejects(openMap(t, '  Fan: { stage: Cooling, nodes: {} }'), /:3:\d+: .*Cooling/);
  await t.rejects(openMap(t, '  Fan: { offset: 0, role: xpm }'), /cannot have "role"/);
});

t.test('losesHome passes from a field to the nodes that write it', async (t) => {
  const root = await openMap(
    t,
    `
  Zero: { offset: 0, losesHome: true }
  Scaled: { from: Zero, scale: 2 }
  Reset: { steps: [{ Zero: 1 }] }
  Other: { offset: 4 }`,
  );
  t.strictSame(
    root.children.map(({ info }) => info.losesHome),
    [true, true, true, undefined],
  );
});
