import t from 'tap';
import { translateLink } from '../../../../tools/import/software/links.ts';
import {
  createBranchEvent,
  createCatalog,
  createConstantTerm,
  createReturnEvent,
  createTree,
  createVariableTerm,
  createWriteEvent,
  describeLink,
} from '../../../support/traced-class.ts';

const raw = createVariableTerm('Raw');
const argument = ['argument'];
const half = createConstantTerm(0.5);
const fields = {
  Raw: { offset: 0, bit: 0, bits: 16 },
  Level: { offset: 4, access: 'ro' },
  Table: { offset: 8, bit: 0, bits: 32, length: 4, strideBits: 32, bulk: false },
};

/** Returns the first candidate. `getter` is a list of traced paths, and so is `setter`. */
async function translateTraces(getter, setter) {
  const catalog = createCatalog(fields, describeLink('Link'));
  const [{ nodes }] = translateLink(
    catalog,
    catalog.entries.get('Link'),
    await createTree(...getter),
    setter && (await createTree(...setter)),
  );
  return JSON.parse(JSON.stringify(nodes.Link));
}
const translateTerms = (getter, setter) =>
  translateTraces([[createReturnEvent(getter)]], setter && [[createWriteEvent('Raw', setter), createReturnEvent()]]);
const createBranches = (term, whenTrue, whenFalse) => [
  [createBranchEvent(term, true), ...whenTrue],
  [createBranchEvent(term, false), ...whenFalse],
];

t.test('a bit slice of an array element becomes a field', async (t) => {
  const slice = ['&', ['>>', createVariableTerm('Table', 2), createConstantTerm(4n)], createConstantTerm(7n)];
  t.has(await translateTerms(slice), { offset: 16, bit: 4, bits: 3, overlap: true, access: 'ro', bulk: false });
});

t.test('a mask that is wider than its field stays an expression', async (t) => {
  t.has(await translateTerms(['&', raw, createConstantTerm(0xffffn)]), { bits: 16 });
  t.has(await translateTerms(['&', raw, createConstantTerm(0x1ffffn)]), { expression: 'Raw & 0x1ffff' });
});

t.test('an affine value is used only if its access and rounding are the same', async (t) => {
  const scaled = ['*', raw, half];
  t.strictSame(await translateTerms(['-', ['*', createVariableTerm('Level'), half], createConstantTerm(3n)]), {
    from: 'Level',
    scale: 0.5,
    add: -3,
  });
  t.strictSame(await translateTerms(scaled, ['round', ['/', argument, half]]), { from: 'Raw', scale: 0.5 });
  t.strictSame(await translateTerms(scaled), { expression: 'Raw * 0.5' });
  t.strictSame((await translateTerms(scaled, ['int', ['/', argument, half]])).write, { Raw: 'int(value / 0.5)' });
});

t.test('the branches of a getter and a setter become conditionals', async (t) => {
  const node = await translateTraces(
    createBranches(raw, [createReturnEvent(half)], [createReturnEvent(createConstantTerm({ float: 'nan' }))]),
    createBranches(
      argument,
      [createWriteEvent('Raw', 4n), createReturnEvent()],
      [createWriteEvent('Raw', 5n), createReturnEvent()],
    ),
  );
  t.strictSame(node, { expression: "Raw ? 0.5 : float('nan')", write: { Raw: 'value ? 4 : 5' } });
});

t.test('a getter or setter that an expression cannot replace is rejected', async (t) => {
  const getter = [[createReturnEvent(raw)]];
  const write = [createWriteEvent('Raw', 1n), createReturnEvent()];
  await t.rejects(translateTraces([write]), /its getter writes/);
  await t.rejects(translateTerms(half), /reads no variable/);
  await t.rejects(
    translateTraces(createBranches(raw, getter[0], [createReturnEvent(createConstantTerm('off'))])),
    /both text and numbers/,
  );
  await t.rejects(translateTraces(getter, [[createReturnEvent()]]), /writes no variable/);
  await t.rejects(translateTraces(getter, [[{ op: 'sleep', term: half }, ...write]]), /its setter sleeps/);
  await t.rejects(
    translateTraces(getter, createBranches(argument, write, [createReturnEvent()])),
    /different variables/,
  );
});
