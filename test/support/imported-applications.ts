// Imports a pyrogue Root, and compares `scamp config load` on its map with Rogue's LoadConfig.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { registry } from '../../tools/api/registry.ts';
import { loadUserMap } from '../../tree/config/user-map.ts';
import { listAddressSpaces } from '../../tree/model/address-spaces.ts';
import { LinkStatus } from '../../tree/transport/link.ts';
import { runScampJson } from './cli.ts';
import { runCommand } from './in-process-cli.ts';
import { projectDirectory, readJson, roguePython } from './paths.ts';

/** The initial contents of every word. With both, a missing write of any value is a difference. */
const FILLS = [0, 0xffff_ffff];

/** The state of the `memory:NAME` links: the initial word, and the written words by name and address. */
let state;

async function openMemoryLink(url) {
  const { fill, memories } = state;
  const words = (memories[url.slice('memory:'.length)] = {});
  const bus = {
    maxWords: 1024,
    depth: 1,
    read: (address, count) => Uint32Array.from({ length: count }, (_, index) => words[address + 4 * index] ?? fill),
    write: (address, data) => data.forEach((word, index) => (words[address + 4 * index] = word)),
  };
  return { bus, status: new LinkStatus(), close: async () => {} };
}
registry.links.register('memory', { usage: 'memory:NAME', load: async () => openMemoryLink });

/** Imports `source`, which is `{ module, className, args }`, into `directory`. */
export async function importApplication(directory, source, pythonPaths = []) {
  const env = { ...process.env, PYTHONPATH: [...pythonPaths, process.env.PYTHONPATH].filter(Boolean).join(':') };
  const board = join(directory, 'map.yml');
  const args = Object.entries(source.args).flatMap((entry) => ['--arg', entry.join('=')]);
  const options = ['--python', roguePython, '--out', board, ...args];
  const summary = await runScampJson(['import', 'pyrogue', `${source.module}:${source.className}`, ...options], {
    env,
  });
  return { directory, source, env, board, summary };
}

/**
 * Loads each `{ file, at, flags }` with both programs. A result has `error` if scamp rejects the file, and otherwise the
 * omitted settings that it skipped, the number of words that Rogue wrote, and the variables whose final values differ.
 */
export async function compareConfigLoads({ directory, source, env, board }, files) {
  const links = Object.fromEntries(listAddressSpaces(loadUserMap(board)).map(({ name }) => [name, `memory:${name}`]));
  const rig = join(directory, 'rig.yml');
  writeFileSync(rig, JSON.stringify({ boards: { Application: { board, link: 'memory:', links } } }));
  const loads = [];
  const results = [];
  const loadResults = [];
  for (const { file, at = '', flags = [] } of files) {
    const result = { file, differences: [] };
    results.push(result);
    for (const fill of FILLS) {
      state = { fill, memories: {} };
      const target = ['--rig', rig, '--at', at ? `Application.${at}` : 'Application'];
      const { status, stdout, stderr } = await runCommand([
        'config',
        'load',
        file,
        ...target,
        ...flags,
        '--yes',
        '--json',
      ]);
      if (status !== 0) {
        result.error = stderr;
        break;
      }
      const { skipped } = JSON.parse(stdout);
      const omitted = skipped
        .filter(({ reason }) => reason.startsWith('omitted'))
        .map(({ path }) => path.slice('Application.'.length));
      result.omitted = omitted;
      loadResults.push(result);
      loads.push({ file, at, omitted, ...state });
    }
  }
  const output = join(directory, 'comparison.json');
  const script = join(projectDirectory, 'test/interop/rogue_load_config.py');
  execFileSync(roguePython, [script, output], { env, input: JSON.stringify({ source, loads }), stdio: 'pipe' });
  for (const [index, { differences, wordCount }] of readJson(output).entries()) {
    const result = loadResults[index];
    result.differences.push(...differences);
    result.wordCount = wordCount;
  }
  return results;
}
