import * as fc from 'fast-check';
import t from 'tap';
import { FRAME_TRANSPORT_ERROR } from '../../../../tree/transport/link.ts';
import { FramePacker, MAX_FRAME_BYTES, createBatchView } from '../../../../tree/transport/pcie/frame-packer.ts';

function createPacker() {
  const batches: ReturnType<typeof createBatchView>[] = [];
  const packer = new FramePacker((memory, count) => batches.push(createBatchView(memory, count)));
  const addBuffer = (bytes: ArrayLike<number>, flags = 0, continues = false) => {
    const source = new Int32Array(1 + Math.ceil(bytes.length / 4));
    new Uint8Array(source.buffer).set(bytes, 4);
    packer.addBuffer(source, 1, bytes.length, flags, continues);
  };
  const listFrames = () =>
    batches.flatMap(({ bytes, count, offsets, lengths }) =>
      Array.from({ length: count }, (_, index) => [...bytes.subarray(offsets[index], offsets[index] + lengths[index])]),
    );
  const listCounts = () => batches.map(({ count }) => count);
  return { packer, batches, addBuffer, listFrames, listCounts };
}

t.test('frames keep their bytes and are 8-byte aligned, for any fragmentation', async (t) => {
  const fragments = fc.array(fc.uint8Array({ minLength: 1, maxLength: 400, size: 'max' }), {
    minLength: 1,
    maxLength: 3,
  });
  fc.assert(
    fc.property(fc.array(fragments, { minLength: 1, maxLength: 5 }), (frames) => {
      const { packer, batches, addBuffer, listFrames } = createPacker();
      for (const frame of frames) frame.forEach((bytes, index) => addBuffer(bytes, 0, index < frame.length - 1));
      packer.flush();
      t.strictSame(
        listFrames(),
        frames.map((frame) => Array.from(Buffer.concat(frame))),
      );
      t.ok(batches[0].offsets.every((offset) => offset % 8 === 0));
    }),
    { seed: 1, numRuns: 20 },
  );
});

t.test('flush emits nothing before the last fragment of a frame', async (t) => {
  const { packer, addBuffer, listCounts } = createPacker();
  addBuffer([1], 0, true);
  packer.flush();
  t.strictSame(listCounts(), []);
});

t.test('frames accumulate until the consumer releases its chunk', async (t) => {
  const { packer, addBuffer, listCounts } = createPacker();
  for (const byte of [1, 2, 3]) {
    addBuffer([byte]);
    packer.flush();
  }
  t.strictSame(listCounts(), [1]);
  packer.recycleBuffer();
  t.strictSame(listCounts(), [1, 2]);
});

t.test('a released chunk is subtracted from inUseBytes and reused', async (t) => {
  const { packer, batches, addBuffer } = createPacker();
  for (let index = 0; index < 3; index++) {
    addBuffer([index]);
    packer.flush();
    t.equal(packer.inUseBytes, batches[index].bytes.buffer.byteLength);
    packer.recycleBuffer();
    t.equal(packer.inUseBytes, 0);
  }
  t.equal(batches[2].bytes.buffer, batches[0].bytes.buffer);
});

t.test('a chunk holds at most 16384 frames', async (t) => {
  const { packer, addBuffer, listCounts } = createPacker();
  for (let index = 0; index < 16_385; index++) addBuffer([1]);
  packer.flushRemainingFrames();
  t.strictSame(listCounts(), [16_384, 1]);
});

t.test('a chunk holds at most 1 MiB of small frames', async (t) => {
  const { packer, addBuffer, listCounts } = createPacker();
  for (let index = 0; index < 5; index++) addBuffer(new Uint8Array(1 << 18));
  packer.flushRemainingFrames();
  t.strictSame(listCounts(), [4, 1]);
});

t.test("a joined frame has the first buffer's first user byte, the last's last, and any error", async (t) => {
  const { packer, batches, addBuffer } = createPacker();
  addBuffer([1], 0x1102, true);
  addBuffer([2], 0x2204 | FRAME_TRANSPORT_ERROR, true);
  addBuffer([3], 0x4408);
  addBuffer([4], 0x0102);
  packer.flush();
  t.strictSame([...batches[0].flags.subarray(0, 2)], [0x4402 | FRAME_TRANSPORT_ERROR, 0x0102]);
});

t.test('a frame longer than MAX_FRAME_BYTES is truncated and flagged', async (t) => {
  const { packer, batches, addBuffer } = createPacker();
  packer.addBuffer(new Int32Array(MAX_FRAME_BYTES / 4), 0, MAX_FRAME_BYTES, 0, true);
  addBuffer([1]);
  packer.flush();
  t.equal(batches[0].lengths[0], MAX_FRAME_BYTES);
  t.equal(batches[0].flags[0], FRAME_TRANSPORT_ERROR);
});

t.test('a joined frame without an error has no error flag', async (t) => {
  const flags: number[] = [];
  const packer = new FramePacker((memory, count) => flags.push(createBatchView(memory, count).flags[0]));
  for (const continues of [true, false]) packer.addBuffer(new Int32Array(1), 0, 4, 2, continues);
  packer.flush();
  t.strictSame(flags, [2]);
});

t.test('a free chunk is reused for a frame of exactly its size', async (t) => {
  const CHUNK_BYTES = 1 << 20;
  const chunks: SharedArrayBuffer[] = [];
  const packer = new FramePacker((memory) => chunks.push(memory));
  const addFullChunk = () => packer.addBuffer(new Int32Array(CHUNK_BYTES / 4), 0, CHUNK_BYTES, 2, false);
  addFullChunk();
  packer.flush();
  packer.recycleBuffer();
  addFullChunk();
  addFullChunk();
  packer.flushRemainingFrames();
  t.strictSame(
    chunks.map((chunk) => chunks.indexOf(chunk)),
    [0, 1, 0],
  );
});
