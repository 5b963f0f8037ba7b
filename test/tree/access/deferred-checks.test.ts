import t from 'tap';
import { DeferredChecks } from '../../../tree/access/deferred-checks.ts';

t.test('checks run once, after the outermost operation, with those that they add', async (t) => {
  const checks = new DeferredChecks();
  const events = [];
  const result = checks.runWithChecks(() => {
    checks.runWithChecks(() => checks.addCheck(() => checks.addCheck(() => events.push('check'))));
    events.push('operation');
    return 7;
  });
  checks.runChecks();
  t.strictSame([result, events], [7, ['operation', 'check']]);
});

t.test('a failed check is thrown once, and later checks still run', async (t) => {
  const checks = new DeferredChecks();
  checks.addCheck(() => JSON.parse('{'));
  t.throws(() => checks.runChecks(), SyntaxError);
  let callCount = 0;
  checks.addCheck(() => callCount++);
  checks.runChecks();
  t.equal(callCount, 1);
});
