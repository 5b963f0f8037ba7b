// The import rules of docs/architecture.md that the linter cannot express.
import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { projectDirectory } from './support/paths.ts';

/** Where two paths part, the directory that each continues into. Undefined if one of them is a file at that level. */
function findSiblingDirectories(importer, imported) {
  const [from, to] = [importer, imported].map((path) => path.split('/').slice(0, -1));
  const depth = from.findIndex((name, index) => name !== to[index]);
  if (depth < 0 || depth >= to.length) return undefined;
  return [from, to].map((names) => names.slice(0, depth + 1).join('/'));
}

function listDirectoryImports() {
  const imports = new Set();
  for (const file of globSync('{tree,devices,gui,tools}/**/*.ts', { cwd: projectDirectory })) {
    const source = readFileSync(join(projectDirectory, file), 'utf8');
    for (const [, specifier] of source.matchAll(/(?:from |import\()'(\.[^']*)'/g)) {
      const directories = findSiblingDirectories(file, join(dirname(file), specifier));
      if (directories) imports.add(directories.join(' and '));
    }
  }
  return imports;
}

t.test('no two directories import each other', async (t) => {
  const imports = listDirectoryImports();
  t.ok(imports.has('devices and tree'), 'imports are found');
  const cycles = [...imports].filter((pair) => {
    const [from, to] = pair.split(' and ');
    return from < to && imports.has(`${to} and ${from}`);
  });
  t.strictSame(cycles, []);
});
