import t from 'tap';
import { isFullyMapped, listCoveredParts } from '../../../tree/access/covered-fields.ts';
import { at, device, uint } from '../../../tree/model/index.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';

const NODES = {
  Before: uint(0x0, ''),
  Wide: uint(0x4, '', { bits: 48 }),
  Sparse: uint(0x10, '', { bits: 8, length: 2, stride: 64 }),
  Block: at(0x20, device('', { Low: uint(0, '', { bits: 4 }) })),
  Proxied: at(0x20, device('', { Other: uint(0, '') }, { via: (registers) => registers })),
};

async function listParts(t, address, count) {
  const { root } = await openMemoryBoard(t, NODES);
  return listCoveredParts(root, { address, count });
}
const summarizeParts = (parts) => parts.map(({ field, index, mask }) => [field.path, index, mask >>> 0]);

t.test('a range covers only its own words of a wide field', async (t) => {
  t.strictSame(summarizeParts(await listParts(t, 0x8, 2)), [['Wide', 0, 0xffff]]);
});

t.test('a gap between the elements of an array is unmapped', async (t) => {
  t.equal(isFullyMapped(await listParts(t, 0x10, 3), 3), false);
  t.equal(isFullyMapped(await listParts(t, 0x0, 3), 3), true);
});

t.test('a field behind a proxy is not on the bus', async (t) => {
  t.strictSame(summarizeParts(await listParts(t, 0x20, 1)), [['Block.Low', 0, 0xf]]);
});
