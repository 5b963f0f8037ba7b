import t from 'tap';
import { bool, counter, isSimpleField, uint } from '../../../tree/model/fields.ts';

t.test('the default width is 32 bits, or 1 for a bool or with a bit position', async (t) => {
  t.strictSame(
    [uint(0, ''), uint(0, '', { bit: 0 }), bool(0, '')].map(({ bits }) => bits),
    [32, 1, 1],
  );
});

t.test('a bit position above 31 moves the offset', async (t) => {
  t.hasStrict(uint(8, '', { bit: 65 }), { offset: 16, bit: 1 });
  t.hasStrict(uint(8, '', { bit: 65, units: 'V' }), { offset: 16, bit: 1, units: 'V' });
});

t.test('a field is simple if it has only a position and an access mode', async (t) => {
  t.equal(isSimpleField(uint(0, '', { bit: 1, bits: 2, access: 'ro' })), true);
  t.equal(isSimpleField(uint(0, '', { safe: true })), false);
});

t.test('a counter is read-only, and wraps by default', async (t) => {
  t.hasStrict(counter(0, ''), { access: 'ro', counter: 'wraps' });
  t.equal(counter(0, '', { saturates: true }).counter, 'saturates');
});
