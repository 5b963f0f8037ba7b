import { mock } from 'node:test';
import { setImmediate as waitForImmediate } from 'node:timers/promises';
import t from 'tap';
import { StatusWatcher } from '../../../gui/core/status-watcher.ts';

mock.timers.enable({ apis: ['setInterval'] });
t.after(() => mock.timers.reset());
const PERIOD_MS = 2000;

t.test('a part is queried periodically, while the watcher is enabled and no query is in flight', async (t) => {
  const responders = [];
  const part = {
    info: { kind: 'device' },
    parent: {},
    children: [],
    health: () => new Promise((resolve) => responders.push(resolve)),
  };
  const watcher = new StatusWatcher({ info: {}, children: [part] }, () => {});
  t.teardown(() => watcher.stopPolling());
  mock.timers.tick(PERIOD_MS);
  t.strictSame([responders.length, watcher.pendingParts, watcher.status.cause], [1, [part], undefined]);
  responders[0]([{ name: 'Check', severity: 'error' }]);
  await waitForImmediate();
  t.strictSame([watcher.pendingParts, watcher.status.cause.name], [[], 'Check']);
  watcher.isEnabled = false;
  mock.timers.tick(PERIOD_MS);
  t.equal(responders.length, 1);
  watcher.isEnabled = true;
  mock.timers.tick(PERIOD_MS);
  t.equal(responders.length, 2);
});
