import t from 'tap';
import { RunningCount } from '../../../tree/emulation/running-count.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';

t.test('a rate change keeps the accumulated count', async (t) => {
  const clock = new VirtualClock('manual');
  const count = new RunningCount(clock, 1000);
  await clock.advance(5);
  count.setRate(2000);
  count.add(100);
  await clock.advance(5);
  t.equal(count.read(), 115);
});
