import t from 'tap';
import { times, uint } from '../../../tree/model/index.ts';
import { checkIndexedName, formatMemberNames, splitIndices } from '../../../tree/model/node-names.ts';

t.test('only trailing decimal subscripts are indices', async (t) => {
  t.strictSame(splitIndices('a[0][12]'), { baseName: 'a', indices: [0, 12] });
  for (const name of ['a', 'a[3:0]', 'a[07]', 'a[1]b'])
    t.strictSame(splitIndices(name), { baseName: name, indices: [] });
});

t.test('an index is at most 999,999', async (t) => {
  t.doesNotThrow(() => checkIndexedName('a[999999]', {}));
  t.throws(() => checkIndexedName('a[1000000]', {}), /at most 999999/);
});

t.test("a name cannot be an array's element", async (t) => {
  const siblings = { a: times(2, () => uint(0, '')), packed: uint(0, '', { length: 2 }), plain: uint(0, '') };
  for (const name of ['a[1]', 'packed[5]', 'packed[1:0]'])
    t.throws(() => checkIndexedName(name, siblings), /conflicts/);
  for (const name of ['a[2]', 'plain[0]']) t.doesNotThrow(() => checkIndexedName(name, siblings));
});

t.test('members are described as a range only if their indices are consecutive', async (t) => {
  t.equal(formatMemberNames(['a[7]', 'a[8]', 'a[9]']), 'a[7] to a[9]');
  t.equal(formatMemberNames(['a[7]', 'a[9]']), 'a[7] and a[9]');
  t.match(formatMemberNames(Array.from({ length: 8 }, (_, index) => `a[${2 * index}]`)), /a\[10\] and 2 more$/);
});
