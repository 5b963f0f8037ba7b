import t from 'tap';
import { formatHoming } from '../../../../devices/blocks/quadrature-counter/homing-summary.ts';

const HOMED = { state: 'homed', method: 'index', uncertaintyCounts: 3 };

for (const [summary, expected] of [
  [HOMED, 'homed (index), to within 3 counts'],
  [
    { ...HOMED, checkedAgainstAbsolute: true },
    'homed (index), to within 3 counts, and agrees with the absolute encoder',
  ],
  [{ state: 'not homed' }, 'not homed: no homing record exists'],
  [{ state: 'unknown', cause: 'a cause' }, 'unknown: a cause'],
]) {
  t.test(`a summary is formatted as "${expected}"`, async (t) => t.equal(formatHoming(summary), expected));
}
