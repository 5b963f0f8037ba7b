import t from 'tap';
import { mapReceiveBuffers, reserveAddressRange } from '../../../../tree/transport/pcie/mapped-buffers.ts';

const PAGE_BYTES = 4096;
const ADDRESS = 0x10_0000;
const GEOMETRY = { bufferBytes: PAGE_BYTES, transmitCount: 4, receiveCount: 2 };

const createLibc = (overrides = {}) => ({
  getPageBytes: () => PAGE_BYTES,
  getErrnoName: () => 'ENOMEM',
  mmap: () => ADDRESS,
  ...overrides,
});

for (const [receiveCount, expectedCounts] of [
  [1024, [1024]],
  [1025, [1024, 1]],
] as const) {
  t.test(`${receiveCount} buffers are unmapped in groups of at most 1024`, async (t) => {
    const counts: number[] = [];
    const libc = createLibc({ munmapAsync: (_, bytes) => counts.push(bytes / PAGE_BYTES) });
    await (await reserveAddressRange(libc, { ...GEOMETRY, receiveCount })).release();
    t.strictSame(counts, expectedCounts);
  });
}

t.test('a reservation fails for an unaligned buffer size, and for exhausted address space', async (t) => {
  await t.rejects(reserveAddressRange(createLibc(), { ...GEOMETRY, bufferBytes: 100 }), /cfgSize .* is 100/);
  await t.rejects(reserveAddressRange(createLibc({ mmap: () => -1 }), GEOMETRY), /No address space/);
});

t.test('receive buffers are mapped contiguously, from the offset after the transmit buffers', async (t) => {
  const mappings: number[][] = [];
  const libc = createLibc({ mmap: (address, ...rest) => mappings.push([address - ADDRESS, rest.at(-1) / PAGE_BYTES]) });
  t.equal(mapReceiveBuffers(libc, 3, GEOMETRY, ADDRESS), undefined);
  t.strictSame(mappings, [
    [0, 4],
    [PAGE_BYTES, 5],
  ]);
});

for (const [code, expectedHint] of [
  ['ENOMEM', /Only 0 .*max_map_count/],
  ['EPERM', /Only 0 .*dmesg/],
] as const) {
  t.test(`${code} from mmap is reported with its hint`, async (t) => {
    t.match(
      mapReceiveBuffers(createLibc({ mmap: () => -1, getErrnoName: () => code }), 3, GEOMETRY, ADDRESS),
      expectedHint,
    );
  });
}

t.test('a reservation that exceeds vm.max_map_count fails, and names the limit', async (t) => {
  await t.rejects(
    reserveAddressRange(createLibc(), { ...GEOMETRY, receiveCount: 2 ** 31 }),
    /vm\.max_map_count is \d+/,
  );
});
