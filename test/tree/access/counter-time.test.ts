import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { createCounterTimeSource } from '../../../tree/access/counter-time.ts';
import { device, int, uint } from '../../../tree/model/index.ts';

const FREQUENCY_HZ = 1e6;

async function openCounter(t) {
  const root = await open({ board: device('A board', { Ticks: uint(0, ''), Level: int(4, '') }), sim: true });
  t.after(() => root.close());
  return { root, readTime: createCounterTimeSource(root.Ticks, FREQUENCY_HZ) };
}

t.test('counts are converted to nanoseconds', async (t) => {
  const { root, readTime } = await openCounter(t);
  await root.Ticks.set(7);
  t.equal(await readTime(), 7000);
});

t.test('time continues across a reset of the counter', async (t) => {
  const { root, readTime } = await openCounter(t);
  await root.Ticks.set(100);
  await readTime();
  await root.Ticks.set(3);
  t.equal(await readTime(), 103_000);
});

t.test('a counter that does not advance is an error', async (t) => {
  const { readTime } = await openCounter(t);
  const readRepeatedly = async () => {
    for (let index = 0; index < 1000; index++) await readTime();
  };
  await t.rejects(readRepeatedly, { name: 'ExpectationError', path: 'Ticks' });
});

t.test('a signed field is not a time counter', async (t) => {
  const { root } = await openCounter(t);
  t.throws(() => createCounterTimeSource(root.Level, FREQUENCY_HZ), { name: 'InputError', path: 'Level' });
});
