import * as fc from 'fast-check';
import t from 'tap';
import { MIN_CHECKPOINT_UP_SECONDS, compareBoots } from '../../../../devices/blocks/quadrature-counter/boot.ts';
import { forAll } from '../../../support/seeded.ts';

const DAY_SECONDS = 86_400;
const createCheckpoint = (seconds, upSeconds) => ({ timeMs: 1000 * seconds, upSeconds: Math.floor(upSeconds) });
const uptime = fc.double({ min: MIN_CHECKPOINT_UP_SECONDS, max: 365 * DAY_SECONDS, noNaN: true });
const fraction = fc.double({ min: 0, max: 1, noNaN: true });
const drift = fc.double({ min: -100e-6, max: 100e-6, noNaN: true });

t.test('a restart at any time after the checkpoint is never the same boot', (t) =>
  t.resolves(
    forAll([uptime, uptime, fraction, drift], (upSeconds, elapsedSeconds, fractionSinceRestart, clockError) => {
      const current = createCheckpoint(elapsedSeconds, elapsedSeconds * fractionSinceRestart * (1 + clockError));
      if (compareBoots(createCheckpoint(0, upSeconds), current) === 'same') throw new Error('The restart was missed.');
    }),
  ),
);

t.test('a board that stays up is never reported as restarted', (t) =>
  t.resolves(
    forAll([uptime, uptime, drift], (upSeconds, elapsedSeconds, clockError) => {
      const current = createCheckpoint(elapsedSeconds, upSeconds + elapsedSeconds * (1 + clockError));
      if (compareBoots(createCheckpoint(0, upSeconds), current) === 'restarted') throw new Error('False restart.');
    }),
  ),
);

t.test('a restart is found although the uptime has passed that of the checkpoint', async (t) => {
  t.equal(compareBoots(createCheckpoint(0, 60), createCheckpoint(3600, 3000)), 'restarted');
  t.equal(compareBoots(createCheckpoint(0, 60), createCheckpoint(3600, 3660)), 'same');
});

t.test('the result is unknown if drift could hide a restart, or the host clock went back', async (t) => {
  t.equal(compareBoots(createCheckpoint(0, 5), createCheckpoint(DAY_SECONDS, DAY_SECONDS + 5)), 'unknown');
  t.equal(compareBoots(createCheckpoint(1000, 60), createCheckpoint(0, 70)), 'unknown');
});

for (const [elapsedSeconds, upSeconds, expected] of [
  [0, 59, 'restarted'],
  [0, 60, 'same'],
  [-0.5, 60, 'same'],
  [-0.6, 60, 'unknown'],
  [100, 101, 'same'],
  [100, 100, 'restarted'],
]) {
  t.test(`${elapsedSeconds} s after an uptime of 60 s, an uptime of ${upSeconds} s is "${expected}"`, async (t) => {
    t.equal(compareBoots(createCheckpoint(0, 60), createCheckpoint(elapsedSeconds, upSeconds)), expected);
  });
}
