import t from 'tap';
import { InputError } from '../../../tree/base/errors.ts';
import { type BoardEntry, type LinkEntry, createRegistry } from '../../../tree/registry/registry.ts';

const failLoad = (): never => {
  throw new Error('The entry was loaded.');
};
const BOARD: BoardEntry = { load: failLoad };
const LINK: LinkEntry = { usage: 'x:', load: failLoad };

await t.test('plugins register in order, and no entry is loaded', async (t) => {
  const registry = createRegistry([
    ({ boards }) => boards.register('second', BOARD),
    ({ boards }) => boards.register('first', BOARD),
  ]);
  t.strictSame(registry.boards.listNames(), ['second', 'first']);
  t.strictSame(registry.links.listEntries(), []);
});

await t.test('names are case-insensitive', async (t) => {
  const { links } = createRegistry([]);
  links.register('Tcp+Mem', LINK);
  t.equal(links.findEntry('TCP+mem'), LINK);
  t.strictSame(links.listNames(), ['tcp+mem']);
});

await t.test('a property of Object.prototype is not an entry', async (t) => {
  t.equal(createRegistry([]).boards.findEntry('constructor'), undefined);
});

await t.test('a duplicate name is rejected, and the first entry remains', async (t) => {
  const { boards } = createRegistry([]);
  boards.register('xpm', BOARD);
  t.throws(() => boards.register('XPM', { ...BOARD }), {
    message: 'The board type "XPM" is already registered by scamp.',
  });
  t.equal(boards.findEntry('xpm'), BOARD);
});

await t.test('a board type that could be a file name is rejected', async (t) => {
  for (const name of ['', 'map.yml', 'maps/a'])
    t.throws(() => createRegistry([]).boards.register(name, BOARD), InputError);
});

await t.test('a link scheme must have URL scheme syntax', async (t) => {
  for (const name of ['', 'tcp:', '2tcp']) t.throws(() => createRegistry([]).links.register(name, LINK), InputError);
});
