import t from 'tap';
import { device } from '../../../tree/model/index.ts';
import { createPluginView } from '../../../tree/registry/plugin-view.ts';
import { createRegistry } from '../../../tree/registry/registry.ts';

function registerEntry(table, entry, name = 'own') {
  const registry = createRegistry([]);
  createPluginView(registry, 'a.js')[table].register(name, entry);
  return registry[table].findEntry(name);
}
const load = () => 1;

for (const [table, entry, message] of [
  ['boards', load, /^a\.js: The board type "own" must be an object; received a function/],
  ['blocks', {}, /"load" must be a function; received undefined/],
  ['links', { load }, /"usage" must be a string/],
  ['suites', { load }, /requires "board", "role" or both/],
  ['suites', { load, role: ['xpm'] }, /requires "board", "role" or both, as strings/],
  ['suites', { load, boards: 'xpm' }, /has no key "boards"\. Did you mean "board"/],
  ['healthChecks', { role: 'xpm', name: '', inputs: 'Gain', judge: load }, /"inputs" must be an array of strings/],
  ['panels', { title: 'Own', role: 'xpm', paths: [1] }, /"paths" must be an array of strings/],
]) {
  t.test(`${table} rejects an entry with ${message}`, async (t) => {
    t.throws(() => registerEntry(table, entry), { kind: 'input', message });
  });
}

t.test('the scheme of emulated links is reserved', async (t) => {
  t.throws(() => registerEntry('links', { usage: '', load }, 'SIM'), { message: /"SIM" is reserved/ });
});

t.test("a board's type is its registered name", async (t) => {
  t.equal((await registerEntry('boards', { load: () => ({ type: 'other', map: device('', {}) }) }).load()).type, 'own');
});

t.test('an invalid result of `load` names the plugin', async (t) => {
  for (const [table, keys] of Object.entries({ boards: {}, blocks: {}, links: { usage: '' }, suites: { role: 'xpm' } }))
    await t.rejects(registerEntry(table, { load, ...keys }).load(), {
      message: /^a\.js: .*"load" must be .*received 1/,
    });
});

t.test('an exception from `load` names the plugin', async (t) => {
  const entry = registerEntry('blocks', { load: () => JSON.parse('') });
  await t.rejects(entry.load(), { kind: 'input', message: /^a\.js: The block "own" failed to load: Unexpected end/ });
});
