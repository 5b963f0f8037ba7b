import t from 'tap';
import { DAMAGE, getServiceBits, listDamageNames } from '../../../../tree/protocol/xtc2/format.ts';

t.test('known damage bits are named, and the other bits are hexadecimal', async (t) => {
  t.strictSame(listDamageNames(0), []);
  t.strictSame(listDamageNames(DAMAGE.Truncated | DAMAGE.TimedOut), ['Truncated', 'TimedOut']);
  t.strictSame(listDamageNames(DAMAGE.UserDefined | 0x180), ['UserDefined', '0x180']);
});

t.test('the service is in bits 27:24 of env', async (t) => {
  t.equal(getServiceBits('L1Accept'), 0x0c00_0000);
});
