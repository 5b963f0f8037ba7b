import t from 'tap';
import { listDirectory, readAttribute, resolveRealPath } from '../../../tree/transport/sysfs.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

t.test('entries are sorted by device number, and attributes are trimmed', async (t) => {
  const createFile = createTemporaryDirectory(t);
  for (const name of ['ttyUSB10', 'ttyUSB2', 'ttyUSB3', 'ttyUSB1']) createFile(name, '4\n');
  t.strictSame(listDirectory(createFile()), ['ttyUSB1', 'ttyUSB2', 'ttyUSB3', 'ttyUSB10']);
  t.equal(readAttribute(createFile(), 'ttyUSB1'), '4');
});

t.test('a missing path is not an error', async (t) => {
  const path = createTemporaryDirectory(t)('missing');
  t.strictSame([listDirectory(path), readAttribute(path, 'type'), resolveRealPath(path)], [[], undefined, undefined]);
});
