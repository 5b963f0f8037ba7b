import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { ERROR_CLASSES_BY_KIND } from '../../../tree/base/errors.ts';
import { needsRogue, projectDirectory, roguePython } from '../../support/paths.ts';
import { spawnProgram, startService } from '../../support/programs.ts';

const readProjectFile = (name) => readFileSync(join(projectDirectory, name), 'utf8');
const page = readProjectFile('docs/protocol.md');

t.test('the page has a row for each operation and error kind', async (t) => {
  const operations = /readonly op:([^;]*);/.exec(readProjectFile('tree/server/rpc/messages.ts'))[1].match(/\w+/g);
  t.ok(operations.includes('poke'));
  const documentedNames = page.match(/^\| `[^|]*/gm).join('');
  const names = [...operations, ...Object.keys(ERROR_CLASSES_BY_KIND)];
  t.strictSame(
    names.filter((name) => !documentedNames.includes(`\`${name}\``)),
    [],
  );
});

t.test('the Python client writes and reads a value', needsRogue, async (t) => {
  const { server } = await startService(t, 'serve --sim --listen 127.0.0.1:0');
  const client = spawnProgram(t, roguePython, ['-c', /```python\n([^]*?)```/.exec(page)[1], server]);
  await client.exited;
  t.equal(client.stdout, '5\n', client.stderr);
});
