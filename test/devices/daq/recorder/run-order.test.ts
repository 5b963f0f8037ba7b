import t from 'tap';
import { MonotonicTimeCheck, findRunOrderFault } from '../../../../devices/daq/recorder/run-order.ts';

t.test('a run starts with Configure', async (t) => {
  t.equal(findRunOrderFault(undefined, 'Configure'), undefined);
  t.equal(findRunOrderFault(undefined, 'Enable'), 'a run must start with Configure; received Enable');
  t.equal(findRunOrderFault('Configure', 'BeginRun'), undefined);
});

for (const [seconds, nanoseconds, expected] of [
  [5, 8, undefined],
  [6, 0, undefined],
  [5, 999_999_999, undefined],
  [5, 7, 'the timestamp 5.000000007 is not after 5.000000007'],
  [4, 8, 'the timestamp 4.000000008 is not after 5.000000007'],
  [5, 1e9, 'the timestamp has 1000000000 nanoseconds, which must be less than 1000000000'],
]) {
  t.test(`${seconds} s ${nanoseconds} ns is ${expected ? 'invalid' : 'valid'} after 5 s 7 ns`, async (t) => {
    const check = new MonotonicTimeCheck();
    check.acceptTimestamp(5, 7);
    t.equal(check.acceptTimestamp(seconds, nanoseconds), expected);
  });
}
