import t from 'tap';
import { RUN_ORDER, STREAM_ORDER, findOrderFault } from '../../../devices/timing/transition-order.ts';

t.test('a valid successor has no fault', async (t) => {
  t.equal(findOrderFault(RUN_ORDER, 'Enable', 'L1Accept'), undefined);
});

t.test('the fault lists the valid successors', async (t) => {
  t.equal(findOrderFault(RUN_ORDER, 'Disable', 'L1Accept'), 'Disable is followed by Enable or EndStep, not L1Accept');
});

t.test('BeginRun follows EndRun in a stream, but not within one run', async (t) => {
  t.equal(findOrderFault(STREAM_ORDER, 'EndRun', 'BeginRun'), undefined);
  t.equal(findOrderFault(RUN_ORDER, 'EndRun', 'BeginRun'), 'EndRun is followed by nothing, not BeginRun');
});
