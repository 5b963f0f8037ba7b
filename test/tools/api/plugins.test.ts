import { join } from 'node:path';
import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { runPlugins } from '../../../tools/api/plugins.ts';
import { getRegistry, registry } from '../../../tools/api/registry.ts';
import { axiVersion } from '../../../tools/entries/blocks.ts';
import { startSim } from '../../../tools/sim/sim-server.ts';
import { check, device, strobe, uint } from '../../../tree/model/index.ts';
import { serveTree } from '../../../tree/server/rpc/server.ts';
import { runCommand } from '../../support/in-process-cli.ts';
import { createMemoryLink } from '../../support/memory.ts';

const createBoardPlugin =
  (reset) =>
  async ({ boards }) => {
    await Promise.resolve();
    boards.register('lamp', { load: () => device('', { Level: uint(0, '', { reset }), Fire: strobe(4, '') }) });
  };
const createCheckPlugin =
  (selector, inputs) =>
  ({ healthChecks }) =>
    healthChecks.register('added', { ...selector, ...check('Added', inputs, () => 'Failed') });
const listFailedPaths = async (root) =>
  (await root.health()).filter(({ name }) => name === 'Added').map(({ path }) => path);

const directory = t.testdir({
  'plugin.mjs': `import { device, uint } from 'scamp';
    export default ({ boards, blocks }) => {
      const load = () => device('', { Level: uint(0, '', { reset: 3 }) });
      boards.register('lamp', { load });
      blocks.register('dimmer', { load });
    };`,
  'object.mjs': 'export default {};',
  'rig.yml': 'plugins: [plugin.mjs]\nboards: { Lamp: { board: lamp, link: "sim:" } }',
  'map.yml': 'name: Map\nnodes: { Dimmer: { block: dimmer, offset: 0x100 } }',
});
const PLUGIN_FILE = join(directory, 'plugin.mjs');

t.test('concurrent trees with different plugins do not share entries', async (t) => {
  const firstPlugin = createBoardPlugin(1);
  const plugins = [firstPlugin, createBoardPlugin(2), firstPlugin];
  const roots = await Promise.all(plugins.map((plugin) => open({ board: 'lamp', sim: true, plugins: [plugin] })));
  t.teardown(() => Promise.all(roots.map((root) => root.close())));
  t.strictSame(await Promise.all(roots.map((root) => root.Level.get())), [1, 2, 1]);
  t.ok(getRegistry(roots[0]).boards.findEntry('lamp'));
  await t.rejects(open({ board: 'lamp', sim: true }), { message: /Unknown board type "lamp"/ });
});

t.test("a rig's plugin is relative to the rig file, and runs once if --plugin repeats it", async (t) => {
  const result = await runCommand(`get Lamp.Level --rig ${join(directory, 'rig.yml')} --plugin ${PLUGIN_FILE}`);
  t.equal(result.stdout, 'Lamp.Level  0x3\n');
});

t.test("a YAML map uses a plugin's block", async (t) => {
  await using root = await open({ board: join(directory, 'map.yml'), sim: true, plugins: [PLUGIN_FILE] });
  t.equal(await root.Dimmer.Level.get(), 3);
});

t.test("completion lists a plugin's board types", async (t) => {
  t.equal((await runCommand(`completion words -- get --plugin ${PLUGIN_FILE} --board la`)).stdout, 'lamp\n');
});

t.test('the rig of `scamp sim` lists its plugins', async (t) => {
  const server = await startSim({ board: 'lamp', plugins: [PLUGIN_FILE] });
  t.teardown(() => server.close());
  await using root = await open({ rig: server.rig });
  t.equal(await root.Board.Level.get(), 3);
});

t.test("a board opens over a plugin's link scheme", async (t) => {
  const registerLink = ({ links }) =>
    links.register('memory', { usage: 'memory:', load: () => () => createMemoryLink({ 0: 9 }) });
  await using root = await open({ board: 'lamp', link: 'memory:', plugins: [createBoardPlugin(1), registerLink] });
  t.equal(await root.Level.get(), 9);
});

for (const [selector, paths] of [
  [{ board: 'Encoder-KCU105' }, ['Encoder']],
  [{ role: 'quadrature-counter' }, ['Encoder.App.Fmc']],
  [{ board: 'xpm', role: 'quadrature-counter' }, []],
]) {
  t.test(`a health check for ${JSON.stringify(selector)} runs on the selected devices`, async (t) => {
    await using root = await open({ sim: true, plugins: [createCheckPlugin(selector, [])] });
    t.strictSame(await listFailedPaths(root), paths);
    await using otherRoot = await open({ board: 'encoder-kcu105', sim: true });
    t.strictSame(await listFailedPaths(otherRoot), []);
  });
}

t.test('a health check whose input is missing or unreadable fails `open`', async (t) => {
  for (const input of ['Levl', 'Fire']) {
    const plugins = [createBoardPlugin(1), createCheckPlugin({ board: 'lamp' }, [input])];
    await t.rejects(open({ board: 'lamp', sim: true, plugins }), { message: /^plugins\[1\]: .* has an invalid input/ });
  }
});

for (const [plugins, message] of [
  [[PLUGIN_FILE, createBoardPlugin(1)], /^plugins\[1\]: The board type "lamp" is already registered by .*plugin\.mjs/],
  [[join(directory, 'object.mjs')], /object\.mjs: A plugin must be a function/],
  [[({ board }) => board.register()], /^plugins\[0\]: TypeError: /],
  [[createCheckPlugin({ board: 'xmp' }, [])], /unknown board type "xmp"/],
]) {
  t.test(`a plugin is rejected with ${message}`, (t) =>
    t.rejects(runPlugins(registry, plugins), { kind: 'input', message }),
  );
}

t.test('the option `plugins` must be an array', async (t) => {
  await t.rejects(open({ sim: true, plugins: PLUGIN_FILE }), { message: /"plugins" must be an array/ });
});

t.test("a plugin's board has the identity of its version block", async (t) => {
  const registerBoard = ({ boards }) => boards.register('own', { load: () => device('', { Version: axiVersion }) });
  await using root = await open({ board: 'own', link: createMemoryLink({ 0: 7 }), plugins: [registerBoard] });
  t.equal((await root.boards())[0].identity.version, 7);
});

for (const selector of [{ role: 'quadrature-counter' }, { board: 'encoder-kcu105' }]) {
  t.test(`a client's health check for ${JSON.stringify(selector)} must run on the server`, async (t) => {
    const plugins = [createCheckPlugin(selector, [])];
    const startServer = async (serverPlugins) => {
      const root = await open({ sim: true, plugins: serverPlugins });
      const server = await serveTree(root, { url: 'tcp://127.0.0.1:0' });
      t.teardown(() => server.close().then(() => root.close()));
      return server.url;
    };
    await t.rejects(open({ server: await startServer([]), plugins }), {
      message: /selects Encoder.*, whose server does not run it/,
    });
    await using client = await open({ server: await startServer(plugins), plugins });
    t.equal((await listFailedPaths(client)).length, 1);
  });
}
