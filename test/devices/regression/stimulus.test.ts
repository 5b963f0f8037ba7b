import t from 'tap';
import { loadStimulus } from '../../../devices/regression/stimulus.ts';
import { open } from '../../../tools/api/open.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

const MODULE_SOURCE = 'export const longestStep = 9; export const step = (counts) => 2 * counts;';

t.test('a bench with no stimulus, or with no Sim board, has an empty stimulus', async (t) => {
  await using root = await open({ board: 'encoder-kcu105', sim: true });
  t.strictSame(await loadStimulus(root, undefined, false), {});
  t.strictSame(await loadStimulus(root, 'sim', false), {});
});

t.test('the emulated stimulus stops the axis, steps it, and restores its motion', async (t) => {
  await using root = await open({ sim: true });
  const { Motion } = root.Sim.Encoder;
  const { Position } = root.Encoder.App.Fmc;
  const initialMotion = await Motion.get();
  const stimulus = await loadStimulus(root, 'sim', false);
  await stimulus.open();
  t.equal(await Motion.get(), 'Still');
  const start = await Position.get();
  await stimulus.step(8);
  t.equal((await Position.get()) - start, 8);
  await stimulus.close();
  t.equal(await Motion.get(), initialMotion);
});

t.test("a module's functions are called, except in a replay", async (t) => {
  const file = createTemporaryDirectory(t)('stimulus.mjs', MODULE_SOURCE);
  t.equal((await loadStimulus(undefined, file, false)).step(2), 4);
  const replayed = await loadStimulus(undefined, file, true);
  t.equal(replayed.step(2), undefined);
  t.equal(replayed.longestStep, 9);
});

t.test('a missing module is an input error', async (t) => {
  const file = createTemporaryDirectory(t)('missing.mjs');
  await t.rejects(loadStimulus(undefined, file, false), { name: 'InputError', message: /Cannot load the stimulus/ });
});
