import t from 'tap';
import { formatDeadTime } from '../../../devices/daq/format-dead-time.ts';

t.test('a measured dead time is a percentage, and any other is unknown', async (t) => {
  t.strictSame(
    [0, 0.125, null, undefined].map((deadTime) => formatDeadTime(deadTime, 1)),
    ['0.0%', '12.5%', 'unknown', 'unknown'],
  );
});
