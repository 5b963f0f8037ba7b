import t from 'tap';
import { EntryTable } from '../../../tree/registry/entry-table.ts';

const createTable = () => new EntryTable({ kind: 'block', namePattern: /^[a-z]+$/ });

t.test('a copy has the entries, and is independent', async (t) => {
  const table = createTable();
  table.register('shared', 1);
  const copy = table.copy();
  copy.register('copied', 2);
  table.register('original', 3);
  t.strictSame(
    [table.listEntries(), copy.listEntries()],
    [
      [1, 3],
      [1, 2],
    ],
  );
});

t.test('a view stores the adapted entry in its table, and a duplicate names both sources', async (t) => {
  const table = createTable();
  table.createView('a.js', (entry, name) => `${name} ${entry}`).register('Own', 1);
  t.equal(table.findEntry('own'), 'own 1');
  t.throws(() => table.createView('b.js').register('OWN', 2), {
    message: 'b.js: The block "OWN" is already registered by a.js.',
  });
});

t.test('a name must be a string', async (t) => {
  t.throws(() => createTable().register({}), { kind: 'input', message: /received object/ });
});
