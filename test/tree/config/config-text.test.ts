import * as fc from 'fast-check';
import t from 'tap';
import { parse } from 'yaml';
import { formatConfig } from '../../../tree/config/config-text.ts';
import { device, local } from '../../../tree/model/index.ts';
import { SEED } from '../../support/seeded.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';

const root = await createSoftwareTree(t, {
  Block: device('', { Inner: device('', { Flag: local('', false) }) }),
  Label: local('', ''),
  Level: local('', 0),
});

function formatValues(values, { start = '', commented = [] } = {}) {
  const readings = Object.entries(values).map(([path, value]) => ({ node: root.node(path), value }));
  return formatConfig(root.node(start), readings, new Set(commented.map((path) => root.node(path))));
}

t.test('values precede comments and child devices', async (t) => {
  t.equal(
    formatValues({ 'Block.Inner.Flag': true, Label: 'a', Level: 1.5 }, { commented: ['Label'] }),
    'Root:\n  Level: 1.5\n  # Label: a\n  Block:\n    Inner:\n      Flag: True\n',
  );
});

t.test('a device without values is omitted', async (t) => {
  t.equal(formatValues({ Label: 'a' }), 'Root:\n  Label: a\n');
  t.equal(formatValues({}), 'Root: {}\n');
});

t.test('the top-level key of a subtree is its dotted path', async (t) => {
  t.equal(
    formatValues({ 'Block.Inner.Flag': false }, { start: 'Block.Inner' }),
    '"Root.Block.Inner":\n  Flag: False\n',
  );
});

t.test('a numeric array is one string, and a string array is a list', async (t) => {
  t.equal(
    formatValues({ Label: ['a', 'b'], Level: [1.5, 2.5] }),
    `Root:\n  Label: ["a", "b"]\n  Level: '[1.5, 2.5]'\n`,
  );
});

t.test('a YAML 1.1 parser reads every string unchanged', async (t) => {
  const label = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('yes', 'Off', 'null', '12', 'a\u2028b', 'a: b'),
  );
  const isPreserved = (Label) => parse(formatValues({ Label }), { version: '1.1' }).Root.Label === Label;
  t.doesNotThrow(() => fc.assert(fc.property(label, isPreserved), { seed: SEED }));
});
