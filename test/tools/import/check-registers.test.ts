import t from 'tap';
import { checkRegisters } from '../../../tools/import/check-registers.ts';
import { parseUserMap } from '../../../tree/config/user-map.ts';
import { createReadResult, describeVariable, encodeInteger } from '../../support/class-descriptions.ts';

/** Checks the field Core.A, whose device is at 0x100. `createReply` returns pyrogue's result of each probe. */
function checkField(field, createReply, { variable = {}, device = {} } = {}) {
  const { map } = parseUserMap({
    name: 'Top',
    nodes: {
      Outer: { offset: 0x80, nodes: { Core: { offset: 0x80, ...device, nodes: { A: { offset: 0, ...field } } } } },
    },
  });
  const session = { sendRequest: async (_, request) => createReply(request) };
  return checkRegisters(session, new Map([['Outer.Core.A', describeVariable('A', variable)]]), map);
}
const getDifference = async (field, value, word, address = 0x100) =>
  (await checkField(field, () => createReadResult(value, address, word))).differences[0];

t.test('equal values of each type are no difference', async (t) => {
  t.equal(await getDifference({ bit: 4, bits: 4 }, encodeInteger(10), 0xa5), undefined);
  t.equal(await getDifference({ bit: 0, type: 'bool' }, true, 1), undefined);
  t.equal(await getDifference({ bits: 4, enum: { 15: 'Low' } }, encodeInteger(-1), 15), undefined);
  t.equal(await getDifference({ type: 'float' }, { float: 'nan' }, 0xffff_ffff), undefined);
  t.equal(await getDifference({ type: 'string', bits: 16 }, 'ab', 0x6261), undefined);
  t.equal(await getDifference({ bits: 8, length: 2 }, [1, 2].map(encodeInteger), 0x201), undefined);
});

t.test('a wrong bit, sign, address, element or length is a difference', async (t) => {
  t.strictSame(await getDifference({ bits: 4 }, encodeInteger(10), 0xa5), {
    path: 'Outer.Core.A',
    expected: '10',
    actual: '5',
  });
  t.hasStrict(await getDifference({ bits: 4 }, encodeInteger(-1), 15), { actual: '15' });
  t.hasStrict(await getDifference({}, encodeInteger(7), 7, 0x104), { actual: '0' });
  t.hasStrict(await getDifference({ bits: 8, length: 2 }, [1, 3].map(encodeInteger), 0x201), { expected: '3' });
  t.hasStrict(await getDifference({ bits: 8, length: 2 }, encodeInteger(1), 0x201), { actual: '2 elements' });
  t.hasStrict(await getDifference({}, { object: 'dict' }, 0), { expected: 'no number or string' });
});

t.test("a proxied device's addresses are on the proxy's bus", async (t) => {
  const device = { proxy: { type: 'axi-lite', offset: 0 } };
  t.strictSame((await checkField({}, () => createReadResult(encodeInteger(7), 0x80, 7), { device })).differences, []);
});

t.test('a write-only field is compared with the words that pyrogue writes', async (t) => {
  const variable = { mode: 'WO', minimum: encodeInteger(0), maximum: encodeInteger(15) };
  const createReply = ({ argument }) => ({
    value: null,
    operations: [{ op: 'write', address: 0x100, word: argument.int << 4 }],
  });
  t.strictSame(await checkField({ bit: 4, bits: 4, access: 'wo' }, createReply, { variable }), {
    valueCount: 3,
    differences: [],
    uncheckedPaths: [],
  });
  t.equal((await checkField({ bit: 3, bits: 4, access: 'wo' }, createReply, { variable })).differences.length, 1);
});

t.test('a variable that pyrogue cannot read is reported as unchecked', async (t) => {
  for (const reply of [
    { exception: 'Error', operations: [] },
    { value: encodeInteger(0), operations: [] },
  ])
    t.strictSame(await checkField({}, () => reply), {
      valueCount: 0,
      differences: [],
      uncheckedPaths: ['Outer.Core.A'],
    });
});
