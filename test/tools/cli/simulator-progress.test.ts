import { getEventListeners } from 'node:events';
import t from 'tap';
import { isInterruptible, runInterruptibleOperation, shutdownSignal } from '../../../tools/cli/shutdown.ts';
import { runOnSimulator } from '../../../tools/cli/simulator-progress.ts';
import { wallClock } from '../../../tree/base/clock.ts';
import { SimulatorClock } from '../../../tree/base/simulator-clock.ts';
import { captureOutput } from '../../support/in-process-cli.ts';

const LOG_INTERVAL_MS = 5000;
const createRoot = () => ({ tree: { clock: new SimulatorClock(wallClock, async () => 0) } });
const countAbortListeners = async () => getEventListeners(shutdownSignal, 'abort').length;

t.test('a wait is reported in simulated and host time', async (t) => {
  const root = createRoot();
  const { stderr } = await captureOutput(() =>
    runOnSimulator(root, async () => {
      const nowMs = performance.now() + LOG_INTERVAL_MS;
      performance.now = () => nowMs;
      root.tree.clock.onProgress({ description: 'Configure', elapsedMs: 0.01, limitMs: 0.5, hostElapsedMs: 7000 });
      delete performance.now;
    }),
  );
  t.equal(stderr, 'Simulated time 0.0 us. Configure: 10.0 us of at most 500.0 us, in 7 s...\n');
});

t.test('a command that is not interruptible gets a shutdown handler while it runs', async (t) => {
  t.equal(await runOnSimulator(createRoot(), countAbortListeners), 1);
  t.equal(await countAbortListeners(), 0);
  t.equal(isInterruptible(), false);
});

t.test('an interruptible command handles the shutdown itself', async (t) => {
  t.equal(await runInterruptibleOperation(() => runOnSimulator(createRoot(), countAbortListeners)), 0);
});
