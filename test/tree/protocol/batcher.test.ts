import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { SuperFrameSplitter } from '../../../tree/protocol/batcher.ts';
import { toDataView } from '../../../tree/protocol/framing.ts';
import { forAll } from '../../support/seeded.ts';
import { buildSuperFrame, buildSuperFrameV2 } from '../../support/super-frames.ts';

const splitFrame = (splitter, frame) =>
  splitter.split(toDataView(Buffer.concat([Buffer.alloc(3), frame])), 3, frame.length);

// Few distinct values, so that consecutive super-frames often have the same length or layout.
const subFrame = fc.record({
  data: fc.uint8Array({ minLength: 7, maxLength: 9 }),
  dest: fc.constantFrom(0, 255),
  flags: fc.constantFrom(2, 0xffff),
});
const superFrame = fc.tuple(fc.array(subFrame, { minLength: 1, maxLength: 3 }), fc.nat(255), fc.constantFrom(1, 2));

t.test('one splitter decodes consecutive super-frames of either version', async (t) => {
  const assertRoundTrip = (inputs, width) => {
    const splitter = new SuperFrameSplitter();
    for (const [subFrames, sequence, version] of inputs) {
      const frame =
        version === 1
          ? buildSuperFrame(subFrames, sequence, width)
          : buildSuperFrameV2(subFrames, sequence, Math.log2(width));
      const decoded = splitFrame(splitter, frame).map(({ offset, length, dest, flags }) => ({
        data: new Uint8Array(frame.subarray(offset, offset + length)),
        dest,
        flags,
      }));
      assert.equal(JSON.stringify(decoded), JSON.stringify(subFrames));
    }
  };
  await t.resolves(
    forAll([fc.array(superFrame, { minLength: 50 }), fc.constantFrom(2, 4, 8, 16, 32, 64)], assertRoundTrip),
  );
});

t.test('random bytes never yield a sub-frame outside their own super-frame', async (t) => {
  const splitter = new SuperFrameSplitter();
  const smallBytes = fc.array(fc.constantFrom(0, 0, 0, 0, 1, 8, 255), { maxLength: 70, size: 'max' });
  const assertContained = (header, rest) =>
    splitFrame(splitter, Uint8Array.of(header, ...rest)).forEach(({ offset, length }) =>
      assert(offset > 1 && offset + length + (header % 16 === 2 ? 7 : 8) <= rest.length + 1),
    );
  await t.resolves(
    forAll([fc.constantFrom(0x01, 0x11, 0x21, 0x31, 0x02, 0xf2, 0x77), smallBytes], assertContained, 3000),
  );
});

t.test('a malformed super-frame has no sub-frames, even after a valid one of the same length', async (t) => {
  const splitter = new SuperFrameSplitter();
  const validFrame = buildSuperFrame([{ data: new Uint8Array(16).fill(9), dest: 2 }], 7);
  const frames = [
    validFrame,
    validFrame.with(0, 0x23),
    validFrame,
    validFrame.with(24, 8),
    validFrame.subarray(0, 8),
    validFrame,
  ];
  t.strictSame(
    frames.map((frame) => splitFrame(splitter, frame).length),
    [1, 0, 1, 0, 0, 1],
  );
});

t.test('in version 2, a change to any byte of a tail is detected after a frame of the same length', async (t) => {
  const splitter = new SuperFrameSplitter();
  const frame = Buffer.from('2207' + 'aabbcc' + '03000000050201', 'hex');
  const expected = { offset: 2, length: 3, dest: 5, flags: 0x102 };
  const results = [5, 6, 7, 8, 9, 10, 11].map((index) => {
    t.strictSame(splitFrame(splitter, frame), [expected]);
    return splitFrame(splitter, frame.with(index, 0xff));
  });
  const changed = [{ dest: 0xff }, { flags: 0x1ff }, { flags: 0xff02 }].map((fields) => [{ ...expected, ...fields }]);
  t.strictSame(results, [[], [], [], [], ...changed]);
});

for (const [name, frame] of [
  ['no bytes', Buffer.alloc(0)],
  ['version 3', buildSuperFrame([{ data: new Uint8Array(8), dest: 0 }], 0).with(0, 0x23)],
  ['a width of 128 bytes', buildSuperFrame([{ data: new Uint8Array(8), dest: 0 }], 0, 128)],
  ['version 2 and no data', buildSuperFrameV2([{ data: new Uint8Array(0), dest: 0 }], 0)],
] as const) {
  t.test(`a super-frame with ${name} has no sub-frames`, async (t) =>
    t.strictSame(splitFrame(new SuperFrameSplitter(), frame), []),
  );
}

t.test('a super-frame of the minimum size is split', async (t) => {
  const split = (frame) => splitFrame(new SuperFrameSplitter(), frame);
  t.strictSame(split(buildSuperFrameV2([{ data: Uint8Array.of(9), dest: 4 }], 0)), [
    { offset: 2, length: 1, dest: 4, flags: 2 },
  ]);
  t.strictSame(split(buildSuperFrame([{ data: new Uint8Array(0), dest: 4 }], 0)), [
    { offset: 8, length: 0, dest: 4, flags: 2 },
  ]);
});

t.test('the cached list is returned for a repeated layout', async (t) => {
  const splitter = new SuperFrameSplitter();
  const [first, second] = [1, 2].map((sequence) =>
    splitFrame(splitter, buildSuperFrame([{ data: Uint8Array.of(sequence), dest: 4 }], sequence)),
  );
  t.equal(first.length, 1);
  t.equal(second, first);
});
