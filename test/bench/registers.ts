import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { at, device, loadConfig, open, saveConfig, uint } from 'scamp';
import { findFreePort } from '../support/ports.ts';
import { projectDirectory, roguePython, scampProgram } from '../support/paths.ts';
import { measureBestTime, runInTemporaryDirectory, getPeakMegabytes, measureSeconds } from './measure.ts';

const PEER = join(projectDirectory, 'test/bench/rogue_peer.py');
const CALLS = 500_000;

/** Devices of 50 adjacent words, two 16-bit fields a word, 4 KiB apart. */
function createWideMap(fields) {
  const createMembers = () =>
    Object.fromEntries(
      Array.from({ length: 100 }, (_, f) => [`Field${f}`, uint(4 * (f >> 1), '', { bit: 16 * (f % 2), bits: 16 })]),
    );
  return device(
    '',
    Object.fromEntries(
      Array.from({ length: fields / 100 }, (_, d) => [`Dev${d}`, at(0x1000 * d, device('', createMembers()))]),
    ),
  );
}

async function measureReadAll(root) {
  await root.setAll(root.values().map((node, index) => [node, index & 0xffff]));
  let readings;
  const time = await measureBestTime(3, async () => (readings = await root.readAll()));
  assert(readings.every(({ value }, index) => value === (index & 0xffff)));
  return time;
}

export async function measureGetRate(field, calls) {
  await field.set(7);
  const time = await measureBestTime(3, async () => {
    let sum = 0;
    for (let call = 0; call < calls; call++) sum += await field.get();
    assert.equal(sum, 7 * calls);
  });
  return calls / time;
}

export async function measureAccess() {
  const root = await open({ board: device('', { Dev: device('', { Checked: uint(0, '') }) }), sim: true });
  const field = root.Dev.Checked;
  const setting = await measureBestTime(3, async () => {
    for (let call = 0; call < CALLS; call++) await field.set(call);
  });
  assert.equal(await field.get(), CALLS - 1);
  return { set_verified_per_s: CALLS / setting, get_per_s: await measureGetRate(field, CALLS) };
}

export const measureTree = (fields) =>
  runInTemporaryDirectory(async (directory) => {
    const file = join(directory, 'config.yml');
    let root;
    const build_s = await measureSeconds(async () => (root = await open({ board: createWideMap(fields), sim: true })));
    const read_all_s = await measureReadAll(root);
    const save_s = await measureSeconds(() => saveConfig(root, file));
    await root.Dev0.Field5.set(0);
    const load_s = await measureSeconds(() => loadConfig(root, file));
    assert.equal(await root.Dev0.Field5.get(), 5);
    return { build_s, read_all_s, save_s, load_s, peak_mb: getPeakMegabytes() };
  });

export async function measureStart() {
  const get = [scampProgram, ...'get App.Fmc.Position --sim --board encoder-kcu105'.split(' ')];
  const runNode = (args) => execFileSync(process.execPath, args, { stdio: 'pipe', encoding: 'utf8' });
  return {
    start_s: await measureBestTime(5, () => assert.match(runNode(get), /-?\d/)),
    bare_node_s: await measureBestTime(5, () => runNode(['-e', '0'])),
  };
}

export async function measureWire(fields) {
  if (!roguePython) return {};
  const port = await findFreePort(2);
  const server = spawn(roguePython, [PEER, 'serve', `${port}`], { stdio: ['pipe', 'pipe', 'inherit'] });
  for (let text = ''; !text.includes('{}');) text += await once(server.stdout, 'data');
  const root = await open({ board: createWideMap(fields), link: `tcp://127.0.0.1:${port}`, timeoutMs: 5000 });
  const get_per_s = await measureGetRate(root.Dev0.Field0, 3000);
  const read_all_s = await measureReadAll(root);
  server.stdin.end();
  return { get_per_s, read_all_s };
}
