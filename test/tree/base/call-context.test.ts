import t from 'tap';
import { getClientName, isCleanupActive, runAsCleanup, runForClient } from '../../../tree/base/call-context.ts';

t.test('cleanup mode applies to its asynchronous operation only', async (t) => {
  const result = runAsCleanup(() => new Promise(setImmediate).then(isCleanupActive));
  t.equal(isCleanupActive(), false);
  t.equal(await result, true);
});

t.test('concurrent operations each have the name of their client', async (t) => {
  const names = ['a', 'b'].map((name) => runForClient(name, () => new Promise(setImmediate).then(getClientName)));
  t.equal(getClientName(), undefined);
  t.strictSame(await Promise.all(names), ['a', 'b']);
});
