import t from 'tap';
import { runSequences } from 'scamp';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { captureError, openTree } from '../../support/trees.ts';

const SCRATCH_PAD = 'Encoder.Core.AxiVersion.ScratchPad';

async function createFixture(t) {
  const root = await openTree(t, { sim: true });
  const createFile = createTemporaryDirectory(t);
  return {
    root,
    createFile,
    scratchPad: root.node(SCRATCH_PAD),
    runText: (text, options) => runSequences(root, createFile('steps.yml', text), options),
  };
}

t.test('steps, parameters, repeats and calls run in order, on virtual time', async (t) => {
  const { root, createFile, runText } = await createFixture(t);
  createFile(
    'inner.yml',
    `parameters: { value: }\nsteps:\n  - set: { ${SCRATCH_PAD}: '\${value}' }\n  - { expect: ${SCRATCH_PAD}, equals: '\${value}' }`,
  );
  const titles = [];
  const text = `parameters: { last: 1 }
steps:
  - { repeat: [5, '\${last}'], as: level, steps: [{ call: inner.yml, with: { value: '\${level}' } }] }
  - sleep: 100s
  - transition: running
  - { wait: RunControl.Events, min: 10, timeout: 1s }
  - { expect: Encoder.App.Fmc.Position, changes: true, over: 10ms }
  - call: stop`;
  await runText(text, { parameters: { last: 9 }, before: ({ title }) => void titles.push(title) });
  t.equal(titles.length, 9);
  t.strictSame([await root.node(SCRATCH_PAD).get(), await root.RunControl.State.get()], [9, 'configured']);
  t.ok(root.tree.clock.nowMs() > 100_000);
});

t.test('an error in a later step prevents the first step from running', async (t) => {
  const { scratchPad, runText } = await createFixture(t);
  t.match(
    (await captureError(runText(`steps:\n  - set: { ${SCRATCH_PAD}: 1 }\n  - exec: Encoder.StartRnu`))).message,
    /steps.yml:3:.*"StartRun"[^]*Nothing was run/,
  );
  t.equal(await scratchPad.get(), 0);
});

t.test('finally runs after a failure, which names its step', async (t) => {
  const { scratchPad, runText } = await createFixture(t);
  const error = await captureError(
    runText(
      `steps:\n  - { expect: ${SCRATCH_PAD}, min: 1 }\n  - set: { ${SCRATCH_PAD}: 1 }\nfinally:\n  - set: { ${SCRATCH_PAD}: 2 }`,
    ),
  );
  t.equal(error.exitStatus, 1);
  t.match(error.message, /steps.yml:2:/);
  t.equal(await scratchPad.get(), 2);
});

t.test('a module receives the root node', async (t) => {
  const { root, scratchPad, createFile } = await createFixture(t);
  await runSequences(root, createFile('logic.mjs', `export default (root) => root.node('${SCRATCH_PAD}').set(6 * 7);`));
  t.equal(await scratchPad.get(), 42);
});
