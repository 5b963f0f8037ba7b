import t from 'tap';
import { AbsentBlocks } from '../../../devices/regression/absent-blocks.ts';
import { Checks, createTolerance } from '../../../devices/regression/checks.ts';
import { open } from '../../../tools/api/open.ts';
import { check as healthCheck, counter, device, errorCounter, uint } from '../../../tree/model/index.ts';
import { captureError } from '../../support/trees.ts';

const COUNTS_PER_MS = 2;

async function createChecks(t, { errorCount = 0 } = {}) {
  const map = device(
    'A board',
    {
      Setting: uint(0, 'A setting', { format: 'd' }),
      Errors: errorCounter(4, 'Errors', { bits: 8, saturates: true }),
      Ticks: counter(8, 'Ticks', { bits: 8 }),
    },
    { health: [healthCheck('Zero', ['Setting'], (value) => value !== 0 && 'Setting is not 0.')] },
  );
  class Model {
    constructor(board) {
      board.getBlock().setValueProvider('Errors', () => errorCount);
      board.getBlock().setValueProvider('Ticks', () => Math.floor(COUNTS_PER_MS * board.clock.nowMs()) % 256);
    }
  }
  const root = await open({
    board: { type: 'a', rootName: 'A', reach: 'card', map, model: { load: async () => Model } },
    sim: true,
  });
  t.after(() => root.close());
  return { root, check: new Checks({ root, absent: new AbsentBlocks(root) }) };
}

t.test('measure accepts both limits, and records each value', async (t) => {
  const check = new Checks({});
  check.measure('low', 1, { min: 1, max: 2, units: 'V' });
  check.measure('high', 2, { min: 1, max: 2 });
  check.measure('unlimited', -1e9);
  t.strictSame(
    check.measurements.map(({ value }) => value),
    [1, 2, -1e9],
  );
  t.strictSame(check.measurements[0], { name: 'low', value: 1, units: 'V', min: 1, max: 2 });
});

for (const [value, limits, expected, seen] of [
  [0, { min: 1, max: 2, units: 'V' }, '1 to 2 V', '0 V'],
  [3, { max: 2 }, 'at most 2', '3'],
  [0, { min: 1 }, 'at least 1', '0'],
  [3, { min: 2, max: 2 }, '2', '3'],
  [NaN, { min: 0, max: 1 }, '0 to 1', 'NaN'],
]) {
  t.test(`measure rejects ${seen} where ${expected} is expected`, async (t) => {
    const error = await captureError(Promise.try(() => new Checks({}).measure('level', value, limits)));
    t.hasStrict(error, { path: 'level', expected, seen });
  });
}

t.test('a tolerance is a fraction of the value', async (t) => {
  t.strictSame(createTolerance(8, 0.25, 'Hz'), { min: 6, max: 10, units: 'Hz' });
});

t.test('assertNodeValue reports the expected value, the condition and the actual value', async (t) => {
  const { root, check } = await createChecks(t);
  await check.assertNodeValue(root.Setting, 0);
  t.hasStrict(await captureError(check.assertNodeValue(root.Setting, 3, 'at rest')), {
    path: 'Setting',
    expected: '3 at rest',
    seen: '0',
  });
});

t.test('measureRate is correct across a wrap of the counter', async (t) => {
  const { root, check } = await createChecks(t);
  await check.sleep(100);
  await check.measureRate(root.Ticks, 100, {});
  t.hasStrict(check.measurements, [{ name: 'Ticks rate', value: 1000 * COUNTS_PER_MS, units: 'Hz' }]);
});

t.test('assertUnchanged fails only if a value changes', async (t) => {
  const { root, check } = await createChecks(t, { errorCount: 254 });
  await check.assertUnchanged([root.Setting, root.Errors], 'at rest', async () => {});
  t.hasStrict(await captureError(check.assertUnchanged([root.Setting], 'at rest', () => root.Setting.set(1))), {
    expected: '0 at rest',
    seen: '1',
  });
});

t.test('assertUnchanged rejects a saturated counter, which cannot change', async (t) => {
  const { root, check } = await createChecks(t, { errorCount: 255 });
  t.hasStrict(await captureError(check.assertUnchanged([root.Errors], '', async () => {})), {
    seen: 'the saturation value 255',
  });
});

t.test('assertHealthy fails with the message of the health check', async (t) => {
  const { root, check } = await createChecks(t);
  await check.assertHealthy(root, 'Zero');
  await root.Setting.set(1);
  await t.rejects(check.assertHealthy(root, 'Zero'), /Setting is not 0/);
});

t.test('assertHealthy rejects an unknown health check', async (t) => {
  const { root, check } = await createChecks(t);
  await t.rejects(check.assertHealthy(root, 'None'), { message: 'A has no health check named None.' });
});
