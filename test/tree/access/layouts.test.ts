import t from 'tap';
import { Layouts } from '../../../tree/access/layouts.ts';
import { RO, bool, choice, text, uint } from '../../../tree/model/fields.ts';

function createLayouts(...definitions) {
  const layouts = new Layouts();
  for (const definition of definitions) layouts.addField({ definition, address: definition.offset });
  return layouts;
}

t.test('a read has a side effect if it includes any word of such a field', async (t) => {
  const layouts = createLayouts(uint(0, ''), uint(8, '', { bits: 64, effect: 'fifo' }));
  const reads = [
    [0, 2],
    [0, 3],
    [12, 1],
    [16, 1],
  ];
  t.strictSame(
    reads.map(([address, count]) => layouts.hasReadSideEffect(address, count)),
    [false, true, true, false],
  );
});

t.test('the layout of a memory is built on its first access', async (t) => {
  t.equal(createLayouts(uint(0, '', { length: 1024 })).getLayout(4092).held, -1);
});

t.test('listRanges returns the readable elements that overlap the words', async (t) => {
  const layouts = createLayouts(uint(0, '', { bits: 24, length: 5 }), uint(4, '', { access: 'wo' }));
  t.strictSame(
    layouts.listRanges(4, 1).map(({ start }) => start),
    [-8, 16],
  );
});

t.test('a range is volatile if it is a number that the firmware changes', async (t) => {
  const isVolatile = (definition) => createLayouts(definition).listRanges(0, 1)[0].isVolatile;
  const numbers = [RO, { volatile: true }, { effect: 'level' }, {}].map((options) => uint(0, '', options));
  t.strictSame(numbers.map(isVolatile), [true, true, true, false]);
  t.strictSame([bool(0, '', RO), choice(0, '', {}, RO), text(0, '', { ...RO, bits: 8 })].map(isVolatile), [
    false,
    false,
    false,
  ]);
});

t.test('a split field lists the ranges that a read covers, and a reordered number is not volatile', async (t) => {
  const layouts = new Layouts();
  const ranges = [
    { offset: 0, bits: 4 },
    { offset: 8, bit: 4, bits: 4 },
  ];
  layouts.addField({ definition: uint(ranges, '', { access: 'ro' }), address: 0 });
  layouts.addField({ definition: uint(4, '', { access: 'ro', byteOrder: 'big' }), address: 4 });
  t.strictSame(layouts.listRanges(4, 2), [
    { start: 36, bits: 4, isVolatile: true },
    { start: 0, bits: 32, isVolatile: false },
  ]);
});
