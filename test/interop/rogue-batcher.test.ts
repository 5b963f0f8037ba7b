import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import * as fc from 'fast-check';
import t from 'tap';
import { SuperFrameSplitter } from '../../tree/protocol/batcher.ts';
import { toDataView } from '../../tree/protocol/framing.ts';
import { needsRogue, projectDirectory, roguePython } from '../support/paths.ts';
import { SEED } from '../support/seeded.ts';

const subFrame = fc.record({
  data: fc.uint8Array({ minLength: 1, maxLength: 300, size: 'max' }).map((bytes) => bytes.toHex()),
  dest: fc.nat(0xff),
  flags: fc.nat(0xffff),
});

t.test("Rogue's version 2 super-frames split as Rogue splits them", needsRogue, async (t) => {
  const batches = Array.from(
    fc.sample(fc.array(subFrame, { minLength: 1, maxLength: 6 }), { seed: SEED, numRuns: 300 }),
  );
  const script = join(projectDirectory, 'test/interop/rogue_batcher.py');
  const output = execFileSync(roguePython, [script], { input: JSON.stringify(batches), encoding: 'utf8' });
  const { superFrames, subFrames } = JSON.parse(output.trim().split('\n').at(-1));
  const splitter = new SuperFrameSplitter();
  const actual = superFrames.flatMap((hex) => {
    const bytes = Buffer.from(hex, 'hex');
    return splitter.split(toDataView(bytes), 0, bytes.length).map(({ offset, length, dest, flags }) => ({
      data: bytes.toString('hex', offset, offset + length),
      dest,
      flags,
    }));
  });
  t.equal(actual.length, batches.flat().length);
  t.strictSame(actual, subFrames);
});
