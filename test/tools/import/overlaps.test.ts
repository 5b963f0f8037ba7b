import t from 'tap';
import { markOverlaps } from '../../../tools/import/overlaps.ts';

function listMarked(nodes, key = 'overlap') {
  markOverlaps({ nodes });
  return Object.keys(nodes).filter((name) => nodes[name][key]);
}
const createByte = (bit, keys = {}) => ({ offset: 0, bit, bits: 8, ...keys });
const createDevice = (keys) => ({ offset: 0, nodes: { A: { offset: 0 } }, ...keys });

t.test('fields that share a bit are marked, and adjacent fields are not', async (t) => {
  t.strictSame(listMarked({ A: createByte(0), B: createByte(7), C: createByte(15), Local: { initial: 0 } }), [
    'A',
    'B',
  ]);
});

t.test('the gaps of an array and of a split field are free', async (t) => {
  const array = createByte(0, { length: 2, strideBits: 16 });
  const split = { ranges: [createByte(8), createByte(24)] };
  t.strictSame(listMarked({ array, split }), []);
  t.strictSame(listMarked({ array, split, C: createByte(24) }), ['split', 'C']);
});

t.test('overlaps that the map format allows are not marked', async (t) => {
  t.strictSame(listMarked({ A: createByte(0, { access: 'ro' }), B: { offset: 0, kind: 'strobe' } }), []);
  t.strictSame(listMarked({ A: createByte(0), Slice: createByte(0, { overlap: true }) }), ['Slice']);
});

t.test('a read-write field that shares bits with a read-only field is not verified', async (t) => {
  t.strictSame(listMarked({ A: createByte(0, { access: 'ro' }), B: createByte(0) }, 'volatile'), ['B']);
  t.strictSame(listMarked({ A: createByte(0), B: createByte(0) }, 'volatile'), []);
});

t.test('overlapping devices are reported only within one address space', async (t) => {
  const proxy = { type: 'axi-lite', offset: 0x100 };
  const nodes = {
    A: createDevice(),
    B: createDevice({ link: { vc: 1 } }),
    C: createDevice({ proxy }),
    D: createDevice({ proxy }),
  };
  t.strictSame(markOverlaps({ nodes }), [{ path: 'D', message: 'Its registers overlap those of C' }]);
});
