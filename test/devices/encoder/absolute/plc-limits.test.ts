import t from 'tap';
import { checkTriggerSpacing, parseCycleNs } from '../../../../devices/encoder/absolute/plc-limits.ts';

t.test('cycleTime is 10 us to 100 ms, and 1 ms by default', async (t) => {
  t.strictSame(
    ['10us', '100ms', undefined].map((cycleTime) => parseCycleNs({ cycleTime })),
    [1e4, 1e8, 1e6],
  );
  for (const cycleTime of ['9us', '101ms']) t.throws(() => parseCycleNs({ cycleTime }), /must be from 10us to 100ms/);
});

t.test('triggers must be at least two cycles apart', async (t) => {
  const checkOneKilohertz = (cycleNs) => checkTriggerSpacing(1, { name: '1kHz' }, 910, cycleNs);
  t.equal(checkOneKilohertz(490_000), undefined);
  t.match(checkOneKilohertz(490_001).message, /group 1 at 1kHz: triggers are 980 us apart.* requires 980.002 us/);
});
