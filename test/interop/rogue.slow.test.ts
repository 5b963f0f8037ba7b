import { join } from 'node:path';
import t from 'tap';
import { diffConfig, saveConfig } from 'scamp';
import { runScampJson } from '../support/cli.ts';
import { needsRogue, projectDirectory, roguePython } from '../support/paths.ts';
import { findFreePort } from '../support/ports.ts';
import { spawnProgram, createTemporaryDirectory, startService } from '../support/programs.ts';
import { openTree } from '../support/trees.ts';
import { testBoard } from '../tree/transport/test-board.ts';

const rogue = (t, ...args) =>
  spawnProgram(t, roguePython, [join(projectDirectory, 'test/interop/rogue_end.py'), ...args]);
const resultOf = async (running) => JSON.parse((await running.waitForOutput(/result (.*)\n/))[1]);

for (const kind of ['tcp', 'tcp+mem', 'udp']) {
  t.test(`scamp writes and reads Rogue's memory over ${kind}`, needsRogue, async (t) => {
    const port = await findFreePort(2);
    await rogue(t, 'serve', kind, `${port}`).waitForOutput(/ready/);
    const { Memory } = await openTree(t, { board: testBoard, link: `${kind}://127.0.0.1:${port}`, timeoutMs: 5000 });
    const values = Memory.Word.map((_, index) => 0x1234_5678 + index);
    await Memory.setAll(Memory.Word.map((word, index) => [word, values[index]]));
    t.strictSame(
      (await Memory.readAll()).map(({ value }) => value),
      values,
    );
  });

  t.test(`Rogue reads the position from scamp sim over ${kind}, and writes to it`, needsRogue, async (t) => {
    const { rig, links } = await startService(t, 'sim --board encoder-kcu105');
    const root = await openTree(t, { rig });
    await root.Sim.Encoder.Motion.set('Still');
    await root.Board.App.Fmc.PositionReset.exec();
    await root.Sim.Encoder.Step.set(-1234);
    const [, port] = /:(\d+)/.exec(links.Board.find((url) => url.startsWith(`${kind}:`)));
    t.equal(await resultOf(rogue(t, 'position', kind, port)), -1234);
    t.equal(await root.Board.App.Fmc.AutoPosRst.get(), true);
  });
}

t.test('what scamp saves loads in Rogue, and what Rogue then saves is the same to scamp', needsRogue, async (t) => {
  const file = createTemporaryDirectory(t);
  const map = `name: Kinds
nodes:
  Dev:
    nodes:
      Plain: { offset: 0 }
      Signed: { offset: 4, type: int }
      Flag: { offset: 8, bit: 0, type: bool }
      Mode: { offset: 12, bits: 2, enum: { 0: Dark, 1: 'On', 2: 10 Hz } }
      Wide: { offset: 16, bits: 64 }
      Real: { offset: 24, type: float }`;
  const root = await openTree(t, { board: file('kinds.yml', map), sim: true });
  await root.Dev.setAll({ Plain: 16, Signed: -5, Flag: true, Mode: 'On', Wide: 2n ** 63n + 1n, Real: 1.5 });
  await saveConfig(root, file('saved.yml'));
  t.match(await resultOf(rogue(t, 'config', file('saved.yml'))), {
    Plain: '0x10',
    Signed: '-5',
    Flag: 'True',
    Mode: 'On',
    Wide: '0x8000000000000001',
    Real: /^1\.50*$/,
  });
  t.strictSame((await diffConfig(root, file('saved.yml.again.yml'))).differences, []);
});

t.test('Rogue reads our .dat', needsRogue, async (t) => {
  const { files } = await runScampJson(`record --sim --events 500 --format dat --out ${createTemporaryDirectory(t)()}`);
  const sizes = await resultOf(rogue(t, 'dat', files[0]));
  t.ok(sizes.filter((size) => size === 64).length >= 500);
});
