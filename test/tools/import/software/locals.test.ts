import t from 'tap';
import { translateStorage } from '../../../../tools/import/software/locals.ts';
import { createCatalog, describeLocal, encodeInteger } from '../../../support/traced-class.ts';

function translateLocal(keys) {
  const node = translateStorage(createCatalog({}, describeLocal('Local', keys)).entries.get('Local'));
  return Object.fromEntries(Object.entries(node).filter(([, value]) => value !== undefined));
}

t.test('a local variable keeps its type, limits and access', async (t) => {
  t.strictSame(translateLocal({ default: 2, units: 'V', maximum: 5 }), {
    initial: 2,
    type: 'float',
    units: 'V',
    max: 5,
  });
  t.strictSame(translateLocal({ default: encodeInteger(2), mode: 'RO' }), { initial: 2, type: 'int', access: 'ro' });
  t.strictSame(
    translateLocal({
      default: true,
      enum: [
        [false, 'False'],
        [true, 'True'],
      ],
    }),
    { initial: true, type: 'bool' },
  );
  t.strictSame(translateLocal({ default: encodeInteger(1), enum: [[encodeInteger(1), 'On']] }), {
    initial: 'On',
    type: 'enum',
    enum: { 1: 'On' },
  });
});

t.test('a value that a map cannot hold is rejected', async (t) => {
  t.throws(() => translateLocal({ default: [] }), /a list or an object/);
  t.throws(() => translateLocal({ default: { float: 'nan' } }), /its value is NaN/);
  t.throws(() => translateLocal({ default: 'a', enum: [['a', 'A']] }), /not an unsigned integer/);
});
