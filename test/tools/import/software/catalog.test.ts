import t from 'tap';
import { Catalog, createUniqueName, getRelativePath } from '../../../../tools/import/software/catalog.ts';
import { createCatalog, describeDevice, describeLink } from '../../../support/traced-class.ts';

t.test('a relative path ascends to the common ancestor', async (t) => {
  t.equal(getRelativePath('', 'A.X'), 'A.X');
  t.equal(getRelativePath('A', 'A.B.X'), 'B.X');
  t.equal(getRelativePath('A.B', 'AB.X'), '../../AB.X');
});

t.test('an address restarts on another link, and an omitted device is not listed', async (t) => {
  const children = [
    describeDevice('Near', [], { offset: 4 }),
    describeDevice('Far', [], { offset: 8, memory: 1 }),
    describeDevice('Omitted', []),
  ];
  const { devices } = new Catalog(describeDevice('Top', children, { offset: 0x100 }), {
    nodes: { Near: { nodes: {} }, Far: { nodes: {} } },
  });
  t.strictSame(
    devices.map(({ address }) => address),
    [0x100, 0x104, 8],
  );
});

t.test('an omitted node cannot be a dependency, and its name stays reserved', async (t) => {
  const catalog = createCatalog({}, describeLink('Volts'));
  t.throws(() => catalog.requireNode('Volts'), { message: 'it uses Volts, which is omitted' });
  t.equal(createUniqueName(catalog.devices[0], 'Volts'), 'Volts_');
});
