import t from 'tap';
import { formatTerm } from '../../../../tools/import/software/format-term.ts';
import { TermConverter, traceNode } from '../../../../tools/import/software/trace.ts';
import {
  createBranchEvent,
  createCatalog,
  createConstantTerm,
  createReturnEvent,
  createTree,
  createVariableTerm,
} from '../../../support/traced-class.ts';

const raw = createVariableTerm('Raw');
const text = createVariableTerm('Text');
const catalog = createCatalog({
  Raw: { offset: 0 },
  Text: { offset: 4, type: 'string' },
  Table: { offset: 8, length: 2 },
  Key: { offset: 16, access: 'wo' },
});
const convertTerm = (term) => formatTerm(new TermConverter(catalog, catalog.devices[0]).convertTerm(term));

t.test('a function that cannot be traced completely is rejected with its reason', async (t) => {
  await t.rejects(traceNode({ sendRequest: async () => ({ reason: 'it reads the clock' }) }, 'A', 'get'), {
    message: 'it reads the clock',
  });
  await t.rejects(createTree([{ op: 'raise', exception: 'ValueError: odd' }]), {
    message: 'it can raise ValueError: odd',
  });
  await t.rejects(createTree([{ op: 'raise', exception: 'TypeError: not Symbol' }]), /has no equivalent/);
  await t.rejects(createTree([createBranchEvent(raw, true), createReturnEvent()]), /trace is not deterministic/);
});

t.test("Python's functions become those of an expression", async (t) => {
  t.equal(convertTerm(['hex', raw]), "format(Raw, '#x')");
  t.equal(convertTerm(['fabs', raw]), 'abs(float(Raw))');
  t.equal(convertTerm(['pow', raw, createConstantTerm(2n)]), 'float(Raw) ** 2');
  t.equal(convertTerm(['isfinite', createVariableTerm('Table', 1)]), 'isFinite(Table[1])');
  t.equal(convertTerm(['join', createConstantTerm('v'), ['format', text, createConstantTerm('')]]), "'v' + Text");
});

t.test('a value that an expression cannot have is rejected', async (t) => {
  t.throws(() => convertTerm(createConstantTerm(null)), /None, a list or an object/);
  t.throws(() => convertTerm(createVariableTerm('Table')), /the entire array Table/);
  t.throws(() => convertTerm(createVariableTerm('Table', 2)), /index 2 of Table, whose length is 2/);
  t.throws(() => convertTerm(createVariableTerm('Key')), /cached value of the write-only Key/);
});
