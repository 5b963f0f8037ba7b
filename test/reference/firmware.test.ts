import { basename } from 'node:path';
import t from 'tap';
import { listFilesWithPrefix, needsReference, readJsonLines, getReferencePath } from '../support/paths.ts';
import { PLAYERS, findFirstDivergence } from '../support/recordings.ts';

t.test('the models reproduce the recordings of the real VHDL', needsReference, async (t) => {
  const files = listFilesWithPrefix(getReferencePath('firmware'), '').filter((name) => name.endsWith('.jsonl'));
  t.ok(files.length > 0);
  for (const file of files) {
    const steps = readJsonLines(file);
    const skip = !(steps[0].unit in PLAYERS) && `there is no model of ${steps[0].unit}`;
    t.strictSame(skip || findFirstDivergence(steps), undefined, basename(file), { skip });
  }
});
