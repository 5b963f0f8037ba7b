import t from 'tap';
import { FRAME_TRANSPORT_ERROR } from '../../../../tree/transport/link.ts';
import { CONTINUES, Ioctl, ReadStruct } from '../../../../tree/transport/pcie/datadev-abi.ts';
import { FilledBuffers } from '../../../../tree/transport/pcie/filled-buffers.ts';

const GEOMETRY = { bufferBytes: 16, transmitCount: 2, receiveCount: 3 };
const TIMED_OUT = 0x2_0000;

/** Each read returns `entries`, which override the fields of consecutive receive buffers. */
function createBuffers(entries: object[], overrides = {}) {
  const returnedIndexes: number[][] = [];
  const copied = [];
  const libc = {
    createView: (_, bytes) => new ArrayBuffer(bytes),
    getErrnoName: () => 'EPERM',
    read(_, structs) {
      for (const [slot, entry] of entries.entries()) {
        const fields = { index: GEOMETRY.transmitCount + slot, length: 8, ...entry };
        for (const [name, value] of Object.entries(fields)) structs[slot * ReadStruct.words + ReadStruct[name]] = value;
      }
      return entries.length;
    },
    ioctl(_, request, indexes) {
      returnedIndexes.push([...indexes.subarray(0, (request - Ioctl.returnIndexes) >> 16)]);
      return 0;
    },
    ...overrides,
  };
  const packer = {
    inUseBytes: 0,
    addBuffer(_, start, bytes, flags, continues) {
      copied.push({ start, bytes, flags, continues });
      packer.inUseBytes += bytes;
    },
  };
  const buffers = new FilledBuffers(libc, 3, GEOMETRY, 0);
  const copyBuffers = (maxCount = Infinity, maxBytes = Infinity) => buffers.copyBuffers(packer, maxCount, maxBytes);
  return { buffers, copied, returnedIndexes, copyBuffers };
}

t.test('each buffer is copied from its offset, and returned to the driver', async (t) => {
  const { buffers, copied, returnedIndexes, copyBuffers } = createBuffers([{ flags: CONTINUES | 2 }, {}]);
  t.equal(copyBuffers(), 2);
  t.strictSame(copied, [
    { start: 0, bytes: 8, flags: 2, continues: true },
    { start: 4, bytes: 8, flags: 0, continues: false },
  ]);
  t.strictSame(returnedIndexes, [[2, 3]]);
  t.equal(buffers.isDrained, true);
});

t.test('buffers beyond either limit are held, and copied before the next read', async (t) => {
  const { buffers, returnedIndexes, copyBuffers } = createBuffers([{}, {}, {}]);
  t.strictSame([copyBuffers(1), copyBuffers(Infinity, 8), copyBuffers(Infinity, 9)], [1, 0, 1]);
  t.equal(buffers.hasHeldBuffers, true);
  copyBuffers();
  t.strictSame(returnedIndexes, [[2], [3], [4]]);
  t.strictSame([buffers.hasHeldBuffers, buffers.isDrained], [false, false]);
});

t.test('a driver error, a firmware timeout and an overflow each flag the frame', async (t) => {
  const { copied, copyBuffers } = createBuffers([{ error: 1 }, { flags: TIMED_OUT }, { length: 17 }]);
  copyBuffers();
  t.strictSame(
    copied.map(({ flags }) => flags),
    [FRAME_TRANSPORT_ERROR, FRAME_TRANSPORT_ERROR, FRAME_TRANSPORT_ERROR],
  );
  t.equal(copied[2].bytes, GEOMETRY.bufferBytes);
});

t.test('an empty read succeeds, and a failed system call throws', async (t) => {
  t.equal(createBuffers([]).copyBuffers(), 0);
  t.throws(() => createBuffers([], { read: () => -1 }).copyBuffers(), /failed to deliver frames/);
  t.throws(() => createBuffers([{}], { ioctl: () => -1 }).copyBuffers(), /failed to accept returned buffers/);
});
