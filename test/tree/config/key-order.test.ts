import t from 'tap';
import { listKeysInFileOrder, recordKeyOrder } from '../../../tree/config/key-order.ts';

t.test('the recorded order replaces the property order', async (t) => {
  const mapping = { 1: 'a', 2: 'b' };
  t.strictSame(listKeysInFileOrder(mapping), ['1', '2']);
  recordKeyOrder(mapping, new Map(Object.entries(mapping).toReversed()));
  t.strictSame(listKeysInFileOrder(mapping), ['2', '1']);
});
