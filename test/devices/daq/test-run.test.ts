import t from 'tap';
import { TestRun, listSources } from '../../../devices/daq/test-run.ts';
import { openRig } from './runs.ts';

t.test('the sources are the detector boards', async (t) => {
  t.strictSame(listSources((await openRig(t)).root), ['Encoder', 'Tdet']);
});

for (const [transitionTimeoutMs, expected] of [
  [3000, 3000],
  [undefined, 7000],
]) {
  t.test(
    `with transitionTimeoutMs ${transitionTimeoutMs}, a TimeoutMs of 7000 is ${expected} during the run`,
    async (t) => {
      const { root, control } = await openRig(t, { TimeoutMs: 7000 });
      await TestRun.withConfiguredRun({ root, transitionTimeoutMs }, { rate: '10kHz' }, async () => {
        t.equal(await control.TimeoutMs.get(), expected);
      });
      t.strictSame([await control.TimeoutMs.get(), await control.State.get()], [7000, 'reset']);
    },
  );
}

t.test('the output directory is empty during a test run, and is then restored', async (t) => {
  const { root } = await openRig(t);
  await root.Recorder.Folder.set('/data');
  await TestRun.withConfiguredRun({ root }, { rate: '10kHz' }, async () => {
    t.equal(await root.Recorder.Folder.get(), '');
  });
  t.equal(await root.Recorder.Folder.get(), '/data');
});
