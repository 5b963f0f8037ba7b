import t from 'tap';
import { ACKNOWLEDGE_NS, Unilac } from '../../../devices/data-master/unilac.ts';

function listResponses(settings, key) {
  const unilac = Object.assign(new Unilac(), settings);
  return Array.from({ length: 3 }, () => unilac.requestBeam()[key]);
}

t.test('faultAt selects one request, or every request if it is 0', async (t) => {
  t.strictSame(listResponses({ fault: 'silent', faultAt: 2 }, 'fault'), ['none', 'silent', 'none']);
  t.strictSame(listResponses({ fault: 'silent' }, 'fault'), ['silent', 'silent', 'silent']);
});

t.test('the jitter is bounded, and determined by the seed', async (t) => {
  const delaysNs = listResponses({ jitterMs: 5 }, 'delayNs');
  t.equal(new Set(delaysNs.filter((delayNs) => delayNs >= 20e6 && delayNs <= 25e6)).size, 3);
  t.strictSame(listResponses({ jitterMs: 5 }, 'delayNs'), delaysNs);
  t.strictNotSame(listResponses({ jitterMs: 5, seed: 2 }, 'delayNs'), delaysNs);
});

t.test('READY_TO_SIS does not precede the acknowledgment', async (t) => {
  t.equal(listResponses({ delayMs: 0 }, 'delayNs')[0], ACKNOWLEDGE_NS);
});
