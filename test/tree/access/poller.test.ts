import t, { type Test } from 'tap';
import { Poller } from '../../../tree/access/poller.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { local, variable } from '../../../tree/model/software.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';

const PERIOD_MS = 100;

async function createFixture(t: Test, readDurationMs = 0) {
  const clock = new VirtualClock('manual');
  const readTimesMs: number[] = [];
  const readValue = async (): Promise<number> => {
    readTimesMs.push(clock.nowMs());
    if (readDurationMs > 0) await clock.sleep(readDurationMs);
    return 1;
  };
  const nodes = { Value: variable('', { type: 'uint', get: readValue }), Other: local('', 0) };
  const root = await createSoftwareTree(t, nodes, clock);
  const poller = new Poller(root.tree, PERIOD_MS);
  const addWatcher = (path = 'Value') => {
    const paths: string[] = [];
    const cancel = poller.addWatcher([root.node(path)], (readings) =>
      paths.push(...readings.map(({ node }) => node.path)),
    );
    return { paths, cancel };
  };
  return { clock, readTimesMs, poller, addWatcher };
}

t.test('watchers share each read, and receive only their own nodes', async (t) => {
  const { clock, readTimesMs, addWatcher } = await createFixture(t);
  const watchers = [addWatcher(), addWatcher(), addWatcher('Other')];
  await clock.advance(PERIOD_MS);
  t.strictSame(readTimesMs, [0, 100]);
  t.strictSame(
    watchers.map(({ paths }) => paths.join()),
    ['Value,Value', 'Value,Value', 'Other,Other'],
  );
});

t.test('a new watcher gets an initial poll, and then joins the schedule', async (t) => {
  const { clock, readTimesMs, addWatcher } = await createFixture(t);
  addWatcher('Other');
  await clock.advance(130);
  addWatcher();
  await clock.advance(170);
  t.strictSame(readTimesMs, [130, 200, 300]);
});

t.test('the period includes the read duration', async (t) => {
  const { clock, readTimesMs, addWatcher } = await createFixture(t, 10);
  addWatcher();
  await clock.advance(350);
  t.strictSame(readTimesMs, [0, 110, 210, 310]);
});

t.test('a read longer than the period is followed by an idle quarter period', async (t) => {
  const { clock, readTimesMs, addWatcher } = await createFixture(t, 200);
  addWatcher();
  await clock.advance(740);
  t.strictSame(readTimesMs, [0, 300, 525]);
});

t.test('a watcher that is canceled during a read is not notified', async (t) => {
  const { clock, addWatcher } = await createFixture(t, 10);
  const { paths, cancel } = addWatcher();
  await clock.advance(5);
  cancel();
  await clock.advance(PERIOD_MS);
  t.strictSame(paths, []);
});

t.test('the nodes of a canceled watcher are no longer read', async (t) => {
  const { clock, readTimesMs, addWatcher } = await createFixture(t);
  const { cancel } = addWatcher();
  const { paths } = addWatcher('Other');
  await clock.advance(PERIOD_MS);
  cancel();
  await clock.advance(PERIOD_MS);
  t.strictSame(readTimesMs, [0, 100]);
  t.equal(paths.length, 3);
});

t.test('stop cancels the next poll', async (t) => {
  const { clock, readTimesMs, poller, addWatcher } = await createFixture(t);
  addWatcher();
  await clock.advance(1);
  poller.stop();
  await clock.advance(PERIOD_MS);
  t.strictSame(readTimesMs, [0]);
});
