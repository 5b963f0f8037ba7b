import t from 'tap';
import { createPlan } from '../../../../devices/daq/run-control/plan.ts';
import { BUCKET_NS } from '../../../../devices/timing/buckets.ts';

const L0_DELAY = 90;
const DECISION_NS = (L0_DELAY + 1) * BUCKET_NS;

function buildPlan(rate, triggerDelayNs, definition = { hasTriggerDelay: true }) {
  const groups = [
    { group: 0, rate: '1Hz', l0Delay: 0 },
    { group: 2, rate, l0Delay: L0_DELAY },
  ];
  return createPlan(
    { groups, triggerDelaysNs: [triggerDelayNs] },
    { receivers: [{ name: 'Probe', group: 2, definition }] },
  );
}

t.test("the main group is the first receiver's, and only a fixed rate has a spacing", async (t) => {
  t.hasStrict(buildPlan('929kHz', DECISION_NS), { mask: 0b101, main: { group: 2, spacing: 1 } });
  t.equal(buildPlan('AC60Hz@1+4', DECISION_NS).main.spacing, undefined);
});

t.test('a trigger cannot precede the L0 decision', async (t) => {
  t.equal(buildPlan('10Hz', DECISION_NS).receivers[0].delayTicks, 0);
  t.throws(() => buildPlan('10Hz', DECISION_NS - 6), /Probe cannot be triggered/);
});

t.test('the delay line holds fewer than 32 triggers', async (t) => {
  t.equal(buildPlan('929kHz', DECISION_NS + 31 * BUCKET_NS).receivers[0].delayTicks, 31 * 200);
  t.throws(() => buildPlan('929kHz', DECISION_NS + 32 * BUCKET_NS), /overflow Probe's delay line/);
});

t.test('a detector without a trigger delay has 0 ticks', async (t) => {
  t.equal(buildPlan('10Hz', 0, {}).receivers[0].delayTicks, 0);
});
