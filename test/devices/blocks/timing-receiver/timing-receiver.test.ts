import t from 'tap';
import { defineTimingReceiver } from '../../../../devices/blocks/timing-receiver/timing-receiver.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';

const checkHealth = (overrides = {}) =>
  evaluateCheck(defineTimingReceiver('selectable'), 'TimingLink', {
    RxLinkUp: 1,
    RxDown: 0,
    ClkSel: 'LCLS-II Clock',
    ...overrides,
  });

t.test('a link that has stayed up is healthy', async (t) => {
  t.equal(checkHealth().severity, 'ok');
});

t.test('a latched RxDown is a warning', async (t) => {
  const { severity, message } = checkHealth({ RxDown: 1 });
  t.equal(severity, 'warning');
  t.match(message, /has been down/);
});

t.test('a link that is down is an error', async (t) => {
  const { severity, message } = checkHealth({ RxLinkUp: 0, RxDown: 1 });
  t.equal(severity, 'error');
  t.match(message, /Check the timing fib/);
});

t.test('the error names the LCLS-I clock if it is selected', async (t) => {
  const { severity, message } = checkHealth({ RxLinkUp: 0, ClkSel: 'LCLS-I Clock' });
  t.equal(severity, 'error');
  t.match(message, /LCLS-I clock/);
});

for (const [clockMode, access, reset] of [
  ['fixed', 'ro', 1],
  ['selectable', 'rw', 0],
] as const) {
  t.test(`with a ${clockMode} clock, ModeSelEn is ${access} and resets to ${reset}`, async (t) => {
    const field = defineTimingReceiver(clockMode).nodes.ModeSelEn;
    t.hasStrict(field, { access, reset });
    t.equal(field.description.endsWith('Fixed in this firmware'), clockMode === 'fixed');
  });
}
