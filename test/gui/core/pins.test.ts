import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Pins } from '../../../gui/core/pins.ts';
import { local } from '../../../tree/model/index.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';

const root = await createSoftwareTree(t, { A: local('', 0), B: local('', 0) });
const listPaths = (pins) => pins.nodes.map(({ path }) => path);

t.test('a pin is stored in a new directory, and loaded again', async (t) => {
  const file = join(t.testdir(), 'state', 'pins.txt');
  new Pins(root, file).togglePin(root.B);
  t.strictSame(listPaths(new Pins(root, file)), ['B']);
});

t.test("unpinning preserves other trees' paths, in a file with a BOM and CRLF", async (t) => {
  const file = join(t.testdir({ 'pins.txt': '\uFEFFA\r\n\r\nOther.C\r\nB\r\n' }), 'pins.txt');
  const pins = new Pins(root, file);
  pins.togglePin(root.A);
  t.strictSame(listPaths(pins), ['B']);
  t.equal(readFileSync(file, 'utf8'), 'Other.C\nB\n');
});
