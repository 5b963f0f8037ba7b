import t from 'tap';
import { runScamp, runScampJson } from '../../support/cli.ts';
import { startService } from '../../support/programs.ts';
import { openTree } from '../../support/trees.ts';

t.test('a healthy rig has a state and a rate for each stage', async (t) => {
  const { status, stdout } = await runScamp('status --sim');
  t.equal(status, 0);
  t.match(
    stdout,
    /^Encoder +HighRate.*EMULATED\n[^]*\nBoards +ok\nTiming +ok +928\.\d kHz\nXPM +ok +0 Hz\n[^]*\n\nNothing is wrong\.\n$/,
  );
});

t.test('a fault is the one CAUSE, and the exit status is 1', async (t) => {
  const { status, stdout } = await runScamp('status --sim --fault encoder-timing-down --fault overheating');
  t.equal(status, 1);
  t.match(stdout, /\n\nCAUSE .*No timing link.*\n(error|warning) /);
});

t.test('roles, stages and the progress marker cross scamp serve', async (t) => {
  const { server } = await startService(t, 'serve --sim --listen 127.0.0.1:0');
  const { ok, stages } = await runScampJson(`status --server ${server}`);
  t.strictSame([ok, stages[1].name, stages[1].rateHz > 0], [true, 'Timing', true]);
  const root = await openTree(t, { server });
  t.hasStrict(root.Encoder.App.Fmc.info, { role: 'quadrature-counter', stage: 'Encoder' });
  await root.Recorder.setAll({ Folder: t.testdir(), Seconds: 0.3 });
  const kinds = new Set();
  await root.Recorder.Record.exec(undefined, { report: (_, kind) => kinds.add(kind) });
  t.ok(kinds.has('progress'));
});
