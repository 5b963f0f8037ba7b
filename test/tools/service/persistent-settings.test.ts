import { mkdirSync, readFileSync, readdirSync } from 'node:fs';
import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { persistSettings } from '../../../tools/service/persistent-settings.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

function createFixture(t) {
  const file = createTemporaryDirectory(t);
  process.env.SCAMP_STATE_DIRECTORY = file('state');
  const startServer = async (experiment = 'first', options = {}) => {
    const boards = "boards: { Tdet: { board: kcu1500-tdet, link: 'sim:' }, Xpm: { board: xpm, link: 'sim:' } }";
    const rig = file('rig.yml', `${boards}\nrecorder: { experiment: ${experiment}, outputDirectory: data }`);
    const root = await open({ rig });
    t.after(() => root.close());
    const messages = [];
    const release = await persistSettings(root, { rig, listen: '127.0.0.1:1', ...options }, (text) =>
      messages.push(text),
    );
    return { root, release, log: messages.join('\n'), experiment: root.Recorder.Experiment };
  };
  const saveExperiment = async () => {
    const { experiment, release } = await startServer();
    await experiment.set('changed');
    release();
  };
  return { file, startServer, saveExperiment };
}

for (const [subject, rigValue, options, expected, message] of [
  ['a change is restored', 'first', {}, 'changed', /^Restored Recorder.Experiment/],
  ['an edit of the rig takes precedence', 'second', {}, 'second', /^Discarded Recorder.Experiment/],
  ['another port has a separate file', 'first', { listen: '127.0.0.1:2' }, 'first', /^Changed settings/],
]) {
  t.test(subject, async (t) => {
    const { startServer, saveExperiment } = createFixture(t);
    await saveExperiment();
    const { experiment, log } = await startServer(rigValue, options);
    t.equal(await experiment.get(), expected);
    t.match(log, message);
  });
}

t.test('a corrupt file is reported and backed up', async (t) => {
  const { file, startServer, saveExperiment } = createFixture(t);
  await saveExperiment();
  file(`state/${readdirSync(file('state'))[0]}`, '{');
  const { log } = await startServer();
  t.equal(readFileSync(/not valid JSON[^]*kept as (.*bak)/.exec(log)[1], 'utf8'), '{');
});

t.test("RestoreDefaults deletes the file, and one request's options are not saved", async (t) => {
  const { file, startServer, saveExperiment } = createFixture(t);
  await saveExperiment();
  const { root } = await startServer();
  await root.RunControl.RestoreDefaults.exec();
  t.equal(await root.Recorder.Folder.get(), file('data'));
  await root.RunControl.Submit.exec(
    JSON.stringify({ command: 'Start', settings: { 'Recorder.Folder': file('once') } }),
  );
  await root.RunControl.Stop.exec();
  t.strictSame(readdirSync(file('state')), []);
});

t.test('a second server of the same identity does not use the file', async (t) => {
  const { startServer } = createFixture(t);
  await startServer();
  t.match((await startServer()).log, /neither restored nor saved/);
});

t.test('a failed save fails the write', async (t) => {
  const { experiment, log } = await createFixture(t).startServer();
  mkdirSync(/saved in (.*json)/.exec(log)[1], { recursive: true });
  await t.rejects(experiment.set('changed'), { kind: 'unavailable', message: /was not saved/ });
});

t.test('a read-only server restores, and saves nothing', async (t) => {
  const { startServer, saveExperiment } = createFixture(t);
  await saveExperiment();
  const { experiment } = await startServer('first', { readOnly: true });
  t.equal(await experiment.get(), 'changed');
  await experiment.set('unsaved');
  t.equal(await (await startServer()).experiment.get(), 'changed');
});
