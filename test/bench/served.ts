// One get at a time from a server in another process.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { open } from 'scamp';
import { projectDirectory, roguePython, scampProgram } from '../support/paths.ts';
import { findFreePort } from '../support/ports.ts';
import { runInTemporaryDirectory } from './measure.ts';
import { measureGetRate } from './registers.ts';

const PEER = join(projectDirectory, 'test/bench/rogue_served.py');
const MAP = 'name: Root\nnodes:\n  Dev0:\n    nodes:\n      Field0: { offset: 0, bits: 16 }\n';

async function startServer(program, args) {
  const server = spawn(program, args.map(String), { stdio: ['pipe', 'ignore', 'pipe'] });
  let output = '';
  await new Promise((resolve, reject) => {
    server.stderr.on('data', (text) => (output += text).includes('Serving') && resolve());
    server.on('close', () => reject(new Error(`${program} exited: ${output}`)));
  });
  return { [Symbol.asyncDispose]: () => server.kill() && once(server, 'close') };
}

const measureSimpleClient = (port, calls) =>
  Number(
    execFileSync(roguePython, ['-B', PEER, 'get', `${port}`, `${calls}`], { encoding: 'utf8' })
      .trim()
      .split('\n')
      .at(-1),
  );

export function measureServed(calls) {
  return runInTemporaryDirectory(async (directory) => {
    const port = await findFreePort(7);
    const url = `tcp://127.0.0.1:${port + 3}`;
    const map = join(directory, 'map.yml');
    writeFileSync(map, MAP);
    const args = ['serve', '--board', map, '--link', 'sim:', '--listen', url, '--rogue', port, '--rogue-write', '**'];
    await using servers = new AsyncDisposableStack();
    servers.use(await startServer(process.execPath, [scampProgram, ...args]));
    const root = servers.use(await open({ server: url }));
    const get_per_s = await measureGetRate(root.Dev0.Field0, calls);
    if (!roguePython) return { get_per_s };
    const simple_per_s = measureSimpleClient(port, calls);
    servers.use(await startServer(roguePython, ['-B', PEER, 'serve', port + 4]));
    return { get_per_s, simple_per_s, peer: { get_per_s: measureSimpleClient(port + 4, calls) } };
  });
}
