import * as fc from 'fast-check';
import t from 'tap';
import { Scale, measureSpeed } from '../../../devices/regression/scale.ts';

const getCounts = ({ edgeCount, glitchCount, deadTimeRun, dataRun, recordingRun }) => [
  edgeCount,
  glitchCount,
  ...[deadTimeRun, dataRun, recordingRun].map(({ eventCount, rate }) => `${eventCount} at ${rate}`),
];

t.test('a real-time bench gets the full counts and durations', async (t) => {
  const scale = new Scale(1);
  t.strictSame(getCounts(scale), [1000, 300, '50 at 1kHz', '300 at 10kHz', '5000 at 10kHz']);
  t.strictSame([scale.observationMs, scale.rateWindowMs, scale.idleCheckMs], [300, 1000, 1100]);
});

t.test('counts and durations are proportional to the speed, down to their minimum', async (t) => {
  t.strictSame(getCounts(new Scale(0.5)), [500, 256, '25 at 1kHz', '150 at 10kHz', '2500 at 10kHz']);
  t.strictSame(getCounts(new Scale(1e-6)), [100, 256, '20 at 71kHz', '20 at 71kHz', '20 at 71kHz']);
  t.equal(new Scale(0.5).observationMs, 150);
  t.equal(new Scale(1e-6).observationMs.toFixed(4), '0.0172');
});

t.test('at any speed, the patterns give each two bits opposite values in both orders', async (t) => {
  const property = fc.property(fc.integer({ min: 1, max: 64 }), fc.constantFrom(1, 1e-6), (bitCount, speed) => {
    const patterns = new Scale(speed).getBitPatterns(bitCount);
    const bits = Array.from({ length: bitCount }, (_, bit) => 1n << BigInt(bit));
    return bits.every(
      (high) =>
        patterns.some((pattern) => !(pattern & high)) &&
        bits.every((low) => patterns.some((pattern) => pattern & high && (low === high || !(pattern & low)))),
    );
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 60 }));
  t.equal(new Scale(1e-6).getBitPatterns(32).length, 12);
});

t.test('a test is skipped only where it exceeds maxTestSeconds', async (t) => {
  t.equal(new Scale(0.5, 10).getSkipReason(5000), undefined);
  t.equal(
    new Scale(0.5, 10).getSkipReason(6000),
    'the estimated duration is 12 s at speed 0.5, and bench.maxTestSeconds is 10',
  );
});

t.test('the patterns are walking bits from a speed of 0.01, and binary-coded below it', async (t) => {
  const listPatterns = (speed) => new Scale(speed).getBitPatterns(4).map((pattern) => Number(pattern & 0xfn));
  t.strictSame(listPatterns(0.01), [0x0, 0x1, 0x2, 0x4, 0x8, 0xe, 0xd, 0xb, 0x7]);
  t.strictSame(listPatterns(0.009), [0x0, 0xf, 0xa, 0x5, 0xc, 0x3]);
});

for (const [isSimulated, hostMsPerMs, expectedSpeed] of [
  [false, 300, 1],
  [true, 300, 0.003],
  [true, 0.5, 1],
]) {
  t.test(
    `with isSimulated ${isSimulated} and ${hostMsPerMs} host ms per ms, the speed is ${expectedSpeed}`,
    async (t) => {
      let timeMs = 0;
      const clock = {
        isSimulated,
        synchronize: async () => {},
        sleep: async (delayMs) => (timeMs += delayMs),
        nowMs: () => timeMs,
        host: { nowMs: () => hostMsPerMs * timeMs },
      };
      t.equal(await measureSpeed(clock), expectedSpeed);
    },
  );
}
