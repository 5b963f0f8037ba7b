import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { RefusedError } from '../../../tree/base/errors.ts';
import { runWithConfirmer } from '../../../tree/model/confirmation.ts';
import { command, derived, device, uint, variable } from '../../../tree/model/index.ts';
import { serveTree } from '../../../tree/server/rpc/server.ts';
import { runScamp } from '../../support/cli.ts';
import { createMemoryLink } from '../../support/memory.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

const LOSS = 'The flash is erased.';
const MAP = device(
  'A board',
  {
    Erase: uint(0, 'Erases', { confirm: LOSS }),
    Inner: command('Sets Erase twice', ({ set }) => set('Erase', 1).then(() => set('Erase', 2))),
    Outer: command('Runs Inner', ({ exec }) => exec('Inner')),
    Declared: command('Runs Inner', ({ exec }) => exec('Inner'), { confirm: 'All is lost.' }),
    Setter: variable('Sets Erase', { type: 'uint', get: () => 0, set: ({ set }, value) => set('Erase', value) }),
    Scaled: derived('Twice Erase', ['Erase'], (raw) => 2 * raw, { write: (value) => ({ Erase: value / 2 }) }),
  },
  { hooks: { HardReset: ({ exec }) => exec('Inner') } },
);
const YAML_MAP = `name: M
hooks: { HardReset: Wipe }
nodes:
  Pad: { offset: 4 }
  Erase: { offset: 0, confirm: ${LOSS} }
  Wipe: { steps: [Pad: 1, Erase: 1] }
`;
const OPERATIONS = {
  'a command': (root) => root.node('Inner').exec(),
  'a nested command': (root) => root.node('Outer').exec(),
  'a hook': (root) => root.node('HardReset').exec(),
  "a variable's setter": (root) => root.node('Setter').set(2),
  'a derived value': (root) => root.node('Scaled').set(4),
};

async function openBoard(t, board = MAP) {
  const link = createMemoryLink();
  const root = await open({ board, link });
  const server = await serveTree(root, { url: '127.0.0.1:0' });
  const remote = await open({ server: server.url });
  t.after(() => Promise.all([remote.close(), server.close(), root.close()]));
  return { words: link.words, url: server.url, roots: { local: root, remote } };
}

for (const location of ['local', 'remote']) {
  for (const [name, operation] of Object.entries(OPERATIONS)) {
    t.test(`${name} of a ${location} tree writes a confirm field only after one accepted prompt`, async (t) => {
      const { words, roots } = await openBoard(t);
      const decline = () => Promise.reject(new RefusedError('Declined.'));
      await t.rejects(
        runWithConfirmer(decline, [], () => operation(roots[location])),
        { message: /Declined/ },
      );
      t.equal(words.size, 0);
      const losses = [];
      await runWithConfirmer(
        async ({ loss }) => void losses.push(loss),
        [],
        () => operation(roots[location]),
      );
      t.strictSame([losses, words.get(0)], [[LOSS], 2]);
    });
  }

  t.test(`a ${location} command's own confirmation covers its steps`, async (t) => {
    const { roots } = await openBoard(t);
    const paths = [];
    await runWithConfirmer(
      async ({ path }) => void paths.push(path),
      [],
      () => roots[location].node('Declared').exec(),
    );
    t.strictSame(paths, ['Declared']);
  });
}

t.test('a script is not prompted', async (t) => {
  const { words, roots } = await openBoard(t);
  await roots.remote.node('Outer').exec();
  t.equal(words.get(0), 2);
});

t.test('steps, hooks and sequences need --yes before their first write', async (t) => {
  const file = createTemporaryDirectory(t);
  const { words, url } = await openBoard(t, file('map.yml', YAML_MAP));
  const sequence = file('wipe.yml', 'steps: [set: { Pad: 2 }, exec: Wipe]');
  const module = file('wipe.mjs', "export default (root) => root.node('Wipe').exec();");
  const calls = ['exec Wipe', 'exec HardReset', `run ${sequence}`, `run ${module}`];
  for (const result of await Promise.all(calls.map((call) => runScamp(`${call} --server ${url}`)))) {
    t.equal(result.status, 2);
    t.match(result.stderr, /flash is erased.*--yes/);
  }
  t.equal(words.size, 0);
  t.equal((await runScamp(`exec Wipe --yes --server ${url}`)).status, 0);
  t.equal(words.get(0), 1);
});
