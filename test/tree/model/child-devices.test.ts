import t from 'tap';
import { mapChildDevices } from '../../../tree/model/child-devices.ts';
import { device, uint } from '../../../tree/model/index.ts';

const child = device('child', {});
const parent = device('', { Single: child, Field: uint(0, ''), Lane: [child, child], Fields: [uint(4, '')] });

t.test('child devices are replaced in a copy that keeps the order and the other members', async (t) => {
  const { nodes } = mapChildDevices(parent, (original, key) => ({ ...original, description: key }));
  t.strictSame(Object.keys(nodes), ['Single', 'Field', 'Lane', 'Fields']);
  t.strictSame(
    [nodes.Single, ...nodes.Lane].map(({ description }) => description),
    ['Single', 'Lane', 'Lane'],
  );
  t.equal(nodes.Fields, parent.nodes.Fields);
  t.equal(parent.nodes.Single, child);
});

t.test('the parent is not copied if no child changes', async (t) => {
  t.equal(
    mapChildDevices(parent, (original) => original),
    parent,
  );
});
