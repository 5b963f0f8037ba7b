import t from 'tap';
import { createSequenceTest } from '../../../tools/hil/user-tests.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { openBench } from './suites/benches.ts';

const bench = await openBench(t, { board: 'encoder-kcu105' });

for (const [command, needs] of [
  ['App.Fmc.PositionReset', ['destructive']],
  ['App.Fmc.LatchClear', []],
]) {
  t.test(`a sequence that runs ${command} needs [${needs}]`, async (t) => {
    const file = createTemporaryDirectory(t)('sequence.yml', `steps:\n  - exec: ${command}`);
    t.strictSame((await createSequenceTest(bench, file)).needs, needs);
  });
}
