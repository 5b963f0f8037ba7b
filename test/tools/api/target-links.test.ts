import t from 'tap';
import { registry } from '../../../tools/api/registry.ts';
import { openTargetLink } from '../../../tools/api/target-links.ts';
import { wallClock } from '../../../tree/base/clock.ts';
import { InputError, UnavailableError } from '../../../tree/base/errors.ts';
import { captureError } from '../../support/trees.ts';

const registerLink = (scheme, opener) => registry.links.register(scheme, { usage: scheme, load: async () => opener });
registerLink('echo', async (_, options) => options);
registerLink('unavailable', () => Promise.reject(new UnavailableError('No device.', { isRetryable: false })));
registerLink('invalid', () => Promise.reject(new InputError('Invalid lane.')));

const openTarget = (target, options = {}) =>
  openTargetLink({ name: '', url: 'echo:', definition: { reach: 'srp' }, ...target }, wallClock, options);

t.test('the default timeout is 1 s, or 120 s on a simulator', async (t) => {
  t.equal((await openTarget({})).timeoutMs, 1000);
  t.equal((await openTarget({ simulator: {} })).timeoutMs, 120_000);
});

t.test("the option's timeout overrides the rig's, which overrides the default", async (t) => {
  t.equal((await openTarget({ timeoutMs: 5, simulator: {} })).timeoutMs, 5);
  t.equal((await openTarget({ timeoutMs: 5 }, { timeoutMs: 7 })).timeoutMs, 7);
});

t.test('offline opens no link', async (t) => {
  t.match((await openTarget({ url: 'invalid:' }, { offline: true })).status.error.message, /No link was opened/);
});

t.test('the error of an unavailable link has the name of its board', async (t) => {
  t.equal((await captureError(openTarget({ name: 'Card', url: 'unavailable:' }))).path, 'Card');
});

t.test('keepGoing does not suppress an invalid URL', async (t) => {
  await t.rejects(openTarget({ url: 'invalid:' }, { keepGoing: true }), /Invalid lane/);
});
