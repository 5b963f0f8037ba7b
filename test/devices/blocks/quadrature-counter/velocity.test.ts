import t from 'tap';
import { measureCountRate } from '../../../../devices/blocks/quadrature-counter/velocity.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { variable } from '../../../../tree/model/index.ts';
import { createSoftwareTree } from '../../../support/software-tree.ts';

const MIN_BASELINE_MS = 20;
const MAX_BASELINE_MS = 2000;

/** The axis moves by 3 counts per ms, and wraps after 10 ms. */
async function createMovingAxis(t) {
  const clock = new VirtualClock();
  const root = await createSoftwareTree(
    t,
    {
      Position: variable('', { type: 'int', get: () => (2 ** 31 - 30 + Math.round(3 * clock.nowMs())) | 0 }),
      Rate: variable('', { type: 'float', get: measureCountRate }),
    },
    clock,
  );
  const measureRate = async () => {
    const startMs = clock.nowMs();
    return { rate: await root.Rate.get(), durationMs: clock.nowMs() - startMs };
  };
  return { clock, measureRate };
}

t.test('the first measurement takes the minimum baseline, and handles a wrapping count', async (t) => {
  t.strictSame(await (await createMovingAxis(t)).measureRate(), { rate: 3000, durationMs: MIN_BASELINE_MS });
});

for (const [delayMs, durationMs] of [
  [5, MIN_BASELINE_MS - 5],
  [MAX_BASELINE_MS, 0],
  [MAX_BASELINE_MS + 1, MIN_BASELINE_MS],
]) {
  t.test(`a measurement ${delayMs} ms after the previous one takes ${durationMs} ms`, async (t) => {
    const { clock, measureRate } = await createMovingAxis(t);
    await measureRate();
    await clock.sleep(delayMs);
    t.strictSame(await measureRate(), { rate: 3000, durationMs });
  });
}
