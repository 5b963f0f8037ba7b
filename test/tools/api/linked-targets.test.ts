import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { resolveLinkedTargets } from '../../../tools/api/linked-targets.ts';
import { open } from '../../../tools/api/open.ts';
import { startSim } from '../../../tools/sim/sim-server.ts';
import { loadUserMap } from '../../../tree/config/user-map.ts';
import { device, uint } from '../../../tree/model/index.ts';
import { runCommand } from '../../support/in-process-cli.ts';
import { writeYamlFile } from '../../support/yaml-files.ts';

const MAP = `name: Camera
reach: card
nodes:
  Gain: { offset: 0, reset: 1 }
  Feb0: { link: { lane: 0 }, nodes: { Gain: { offset: 0, reset: 2 } } }
  Feb1: { link: { lane: 1 }, nodes: { Gain: { offset: 0, reset: 3 } } }
  Extra: { link: { lane: 1 }, offset: 0x10, nodes: { Gain: { offset: 0, reset: 4 } } }
`;
const PATHS = ['Gain', 'Feb0.Gain', 'Feb1.Gain', 'Extra.Gain'];
const readGains = (root) => Promise.all(PATHS.map((path) => root.node(path).get()));
const directory = t.testdir({ 'camera.yml': MAP, 'empty.json': '{}' });
const board = join(directory, 'camera.yml');

t.test('each link is a separate emulated address space, and equal links are one board', async (t) => {
  await using root = await open({ board, sim: true });
  await root.node('Feb0.Gain').set(9);
  t.strictSame(await readGains(root), [1, 9, 3, 4]);
  t.strictSame(
    (await root.boards()).map(({ path }) => path),
    ['', 'Feb0', 'Feb1'],
  );
});

t.test('fields overlap only within one address space', async (t) => {
  t.throws(() => loadUserMap(writeYamlFile(t, MAP.replace('0x10', '0'))), /Extra.Gain overlaps Feb1.Gain/);
});

t.test('an invalid link is reported at its line', async (t) => {
  t.throws(() => loadUserMap(writeYamlFile(t, MAP.replace('{ lane: 0 }', '"sim:"'))), /:5:\d+: The link of Feb0/);
});

t.test("a linked device is read-only if the tree or the rig's board is", async (t) => {
  await using root = await open({ board, sim: true, readOnly: true });
  await t.rejects(root.node('Feb1.Gain').set(1), /read-only/);
  await using rig = await open({ rig: { boards: { Camera: { board, link: 'sim:', readOnly: true } } } });
  await t.rejects(rig.node('Camera.Feb1.Gain').set(1), /read-only/);
});

t.test("a trace of only a linked device is not replayed in the map's address space", async (t) => {
  const trace = join(directory, 'trace.jsonl');
  await runCommand(['get', 'Extra.Gain', '--board', board, '--sim', '--trace', trace]);
  t.has(JSON.parse(readFileSync(trace, 'utf8')), { addr: '0x00000010', at: 'Extra.Gain', board: 'Feb1' });
  await using root = await open({ board, link: `replay:${trace}` });
  await t.rejects(root.node('Gain').get(), /diverges from .* at its end/);
  t.equal(await root.node('Extra.Gain').get(), 4);
});

t.test('a snapshot stores every address space', async (t) => {
  const file = join(directory, 'image.json');
  await runCommand(['snapshot', file, '--board', board, '--sim']);
  await using root = await open({ board, link: `image:${file}` });
  t.strictSame(await readGains(root), [1, 2, 3, 4]);
});

t.test('a device whose link cannot be opened is unavailable, and the rest works', async (t) => {
  const target = ['--board', board, '--link', `image:${join(directory, 'empty.json')}`];
  t.match(await runCommand(['get', 'Extra.Gain', ...target]), { stderr: /has no address space "Feb1"/ });
  t.strictSame(await runCommand(['get', '**', ...target]), { status: 0, stdout: 'Gain  0x0\n', stderr: '' });
  t.match((await runCommand(['snapshot', join(directory, 'partial.json'), ...target])).stderr, /^Feb0: .*\nFeb1: /);
});

t.test('scamp sim serves every address space', async (t) => {
  const server = await startSim({ board });
  t.teardown(() => server.close());
  await using rig = await open({ rig: server.rig });
  t.strictSame(await readGains(rig.node('Board')), [1, 2, 3, 4]);
  await using root = await open({ board, link: server.rig.boards.Board.link });
  await t.rejects(root.node('Feb0.Gain').get(), /requires the map to be on a pcie link/);
});

t.test('the destinations of a udp port share one RSSI connection', async (t) => {
  const server = await startSim({ board });
  t.teardown(() => server.close());
  const url = server.links.Board.find((link) => link.startsWith('udp:'));
  // The server has SRP only on destination 0, so the map's own link is the one that is not accessed.
  const map = device('', { Feb: device('', { Gain: uint(0, '') }, { link: { dest: 0 } }) });
  await using root = await open({ board: map, link: `${url}?dest=1` });
  t.equal(await root.Feb.Gain.get(), 1);
});

t.test("a link that equals the map's is unavailable", async (t) => {
  const definition = { ...loadUserMap(board), reach: 'srp' };
  const targets = await resolveLinkedTargets({ name: '', definition, url: 'pcie:/dev/absent?lane=1' });
  t.strictSame(
    targets.map(({ unavailableReason }) => unavailableReason),
    [undefined, "The device's link, pcie:/dev/absent?lane=1, is already the link of the map."],
  );
});

t.test("a rig's links must name address spaces of the map", async (t) => {
  const rig = { boards: { Camera: { board, link: 'sim:', links: { Feb2: 'sim:' } } } };
  await t.rejects(open({ rig }), /Camera has no address space "Feb2"/);
});

t.test('the root of a map cannot have a link', async (t) => {
  await t.rejects(open({ board: device('', {}, { link: { lane: 0 } }), sim: true }), /only on a device inside/);
});

t.test("a load into a linked device lists the root's omitted InitAfterConfig", async (t) => {
  const files = t.testdir({
    'map.yml': `${MAP}omitted: { InitAfterConfig: not run }\n`,
    'settings.yml': 'Camera: { Feb1: { Gain: 7 } }',
  });
  const target = ['--board', join(files, 'map.yml'), '--sim', '--json'];
  t.strictSame(JSON.parse((await runCommand(['config', 'load', join(files, 'settings.yml'), ...target])).stdout), {
    written: { 'Feb1.Gain': 7 },
    skipped: [{ path: 'InitAfterConfig', reason: 'omitted from the map: not run' }],
  });
});

t.test(
  'a nested linked device is emulated with its proxy, which stays out of the address space of the map',
  async (t) => {
    const map = `name: Camera
nodes:
  Gain: { offset: 0, reset: 1 }
  Group:
    nodes:
      Feb:
        link: { dest: 1 }
        nodes: { Sensor: { proxy: { type: axi-lite, offset: 0 }, nodes: { Gain: { offset: 0, reset: 2 } } } }
`;
    await using root = await open({ board: writeYamlFile(t, map), sim: true });
    t.equal(await root.node('Group.Feb.Sensor.Gain').get(), 2);
    t.equal(await root.node('Gain').get(), 1);
  },
);
