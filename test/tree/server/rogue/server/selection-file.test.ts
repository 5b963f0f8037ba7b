import { writeFileSync } from 'node:fs';
import t from 'tap';
import { SelectionFile } from '../../../../../tree/server/rogue/server/selection-file.ts';
import { createTemporaryDirectory } from '../../../../support/programs.ts';

const SELECTION = { accessedPaths: ['Root.A'], listedPaths: ['Root.B'], isComplete: true };

t.test('a selection is saved in a new directory, and read back', async (t) => {
  const file = new SelectionFile(createTemporaryDirectory(t)('state/a.json'), (message) => t.fail(message));
  t.equal(file.writeSelection(SELECTION), true);
  t.strictSame(file.readSelection(), SELECTION);
});

t.test('a missing or invalid file is an incomplete selection', async (t) => {
  const path = createTemporaryDirectory(t)('a.json');
  for (const content of [undefined, '{', 'null', JSON.stringify({ ...SELECTION, listedPaths: [1] })]) {
    if (content) writeFileSync(path, content);
    t.strictSame(new SelectionFile(path, (message) => t.fail(message)).readSelection(), {
      accessedPaths: [],
      listedPaths: [],
      isComplete: false,
    });
  }
});

t.test('only the first failed write is reported', async (t) => {
  const path = createTemporaryDirectory(t)('file');
  writeFileSync(path, '');
  const messages = [];
  const file = new SelectionFile(`${path}/a.json`, (message) => messages.push(message));
  t.strictSame([file.writeSelection(SELECTION), file.writeSelection(SELECTION)], [false, false]);
  t.equal(messages.length, 1);
  t.match(messages[0], /Cannot save the polled paths in .*a\.json/);
});
