import * as fc from 'fast-check';
import t from 'tap';
import { JumpDetector } from '../../../../devices/encoder/quadrature/jump-detector.ts';
import { MAX_HEAD_COUNTS_PER_SECOND } from '../../../../devices/blocks/quadrature-counter/calibration.ts';
import { BUCKETS_PER_SECOND } from '../../../../devices/timing/buckets.ts';
import { forAll } from '../../../support/seeded.ts';

const BATCH_SIZE = 8;
const SPACING = { '929kHz': 1, '1kHz': 910, '100Hz': 9100, '10Hz': 91_000 };

/** Returns `[index, kind]` of the first jump. */
function findJump(positions, spacing, maxCountsPerSecond = MAX_HEAD_COUNTS_PER_SECOND) {
  const detector = new JumpDetector(maxCountsPerSecond);
  for (let start = 0; start < positions.length; start += BATCH_SIZE) {
    const position = Int32Array.from(positions.slice(start, start + BATCH_SIZE));
    const pulseId = Float64Array.from(position, (_, row) => 1e12 + (start + row) * spacing);
    const jump = detector.findJump({ count: position.length, pulseId, position, damage: new Uint16Array(BATCH_SIZE) });
    if (jump) return [start + jump.row, jump.kind];
  }
  return undefined;
}

const createRamp = (start, step) => Array.from({ length: 40 }, (_, index) => Math.round(start + step * index) | 0);

t.test('motion at any possible speed is no jump, through 0 and through the end of the range', (t) => {
  const speedFraction = fc.double({ min: -1, max: 1, noNaN: true });
  const values = [fc.constantFrom(...Object.values(SPACING)), speedFraction, fc.constantFrom(0, 2 ** 31), fc.nat(39)];
  return t.resolves(
    forAll(values, (spacing, fraction, crossing, crossingIndex) => {
      const step = (fraction * MAX_HEAD_COUNTS_PER_SECOND * spacing) / BUCKETS_PER_SECOND;
      if (findJump(createRamp(crossing - step * crossingIndex, step), spacing)) throw new Error('False jump.');
    }),
  );
});

t.test('a step past the maximum speed is a jump', async (t) => {
  t.strictSame(findJump([500, 530, 590], SPACING['929kHz']), [2, 'speed']);
  t.strictSame(findJump([500, 600, 800], SPACING['10Hz'], 1500), [2, 'speed']);
});

t.test('a slower step is a jump only if it lands on 0, at 100 Hz or more', async (t) => {
  const ramp = createRamp(1000, 22);
  t.strictSame(findJump([...ramp, 10], SPACING['100Hz']), [40, 'zero']);
  t.equal(findJump([...ramp, 500], SPACING['100Hz']), undefined);
  t.equal(findJump([...ramp, 10], SPACING['10Hz']), undefined);
});

t.test('vibration about 0 is no jump', async (t) => {
  const positions = Array.from({ length: 5000 }, (_, index) => Math.round(300 * Math.sin(index * index)));
  t.equal(findJump(positions, SPACING['1kHz']), undefined);
});

const createStationary = (position, length) => Array.from({ length }, () => position);

for (const [title, positions, spacing, expectedKind] of [
  ['a step of the noise size in no time', [100, 104], 0, undefined],
  ['a step above the noise size in no time', [100, 105], 0, 'speed'],
  ['a step to 0 after 16 samples', [...createStationary(33, 16), 0], 910, 'zero'],
  ['a step to 0 after 15 samples', [...createStationary(33, 15), 0], 910, undefined],
  ['a step to 0 of 8 times the noise', [...createStationary(32, 16), 0], 910, undefined],
  ['a step to within the noise of 0', [...createStationary(100, 16), -4], 910, 'zero'],
  ['a step to beyond the noise of 0', [...createStationary(100, 16), -5], 910, undefined],
  ['a step to 0 after a comparable step', [200, ...createStationary(100, 16), 90, 0], 910, undefined],
]) {
  t.test(`the jump kind of ${title} is ${expectedKind}`, async (t) => {
    t.equal(findJump(positions, spacing)?.[1], expectedKind);
  });
}

t.test('a step at the maximum speed plus the noise is no jump', async (t) => {
  t.equal(findJump([100, 114], 10, BUCKETS_PER_SECOND), undefined);
  t.strictSame(findJump([100, 115, 500], 10, BUCKETS_PER_SECOND), [1, 'speed']);
});

t.test('a damaged event is skipped', async (t) => {
  const batch = { count: 3, pulseId: [1, 2, 3], position: [1000, 0, 1000], damage: [0, 1, 0] };
  t.equal(new JumpDetector(MAX_HEAD_COUNTS_PER_SECOND).findJump(batch), undefined);
});
