import { join } from 'node:path';
import t from 'tap';
import { loadMapFile } from '../../../tools/api/map-file.ts';
import { registry } from '../../../tools/api/registry.ts';
import { loadConfig } from '../../../tree/config/index.ts';
import { openSourceBoard } from '../../support/source-board.ts';

const FILES = {
  'map.yml': `name: Mine
omitted: { gain: A callback, 'Ch[2]': No address }
nodes:
  Version: { block: axi-version }
  Monitor: { block: system-monitor, offset: 0x1000 }
  Builder: { block: event-builder, parameters: { inputs: 3 }, offset: 0x2000 }
  Qsfp: { block: qsfp, proxy: { type: axi-lite, offset: 0x3000 } }
  Slow: { offset: 0x1000, proxy: { type: axi-lite, offset: 0x3000 }, nodes: { A: { offset: 0 } } }
  Gain: { offset: 0x4000 }
  Ch: { offset: 0x5000, count: 2 }
`,
  'config.yml': 'Mine:\n  gain: 3\n  Ch[-2:]: 4\n  Slow: { A: 5 }\n',
};

async function openMap(t) {
  const directory = t.testdir(FILES);
  const { map, ...board } = await loadMapFile(join(directory, 'map.yml'), '', registry);
  return { root: await openSourceBoard(t, { ...board, map }), configFile: join(directory, 'config.yml') };
}

t.test('the version block gives the board an emulated identity and an uptime', async (t) => {
  const { root } = await openMap(t);
  await root.tree.clock.sleep(2500);
  t.hasStrict((await root.boards())[0].identity, { image: 'Mine', emulated: true, upSeconds: 2 });
});

t.test('a stock block has its parameters, its role and its model', async (t) => {
  const { root } = await openMap(t);
  t.equal(root.Builder.DataCnt.length, 3);
  t.equal(root.Builder.info.role, 'event-builder');
  t.equal(Math.floor(await root.Monitor.Temperature.get()), 46);
  t.equal(await root.Qsfp.Temperature.get(), 38);
});

t.test('the path of an omitted node gives the reason', async (t) => {
  const { root } = await openMap(t);
  t.throws(() => root.node('gain'), { message: /omits it \(A callback\)/ });
});

t.test('a configuration file skips omitted nodes, and writes through a proxy', async (t) => {
  const { root, configFile } = await openMap(t);
  const { assignments, skipped } = await loadConfig(root, configFile);
  t.strictSame(
    assignments.map(([{ path }]) => path),
    ['Ch[1]', 'Slow.A'],
  );
  t.strictSame(
    skipped.map(({ path }) => path),
    ['gain', 'Ch[2]'],
  );
  t.equal(await root.Slow.A.get(), 5);
});
