import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { registry } from '../../../tools/api/registry.ts';
import { getUnmappedLink } from '../../../tools/cli/raw-target.ts';
import { device, uint } from '../../../tree/model/index.ts';
import { serveTree } from '../../../tree/server/rpc/server.ts';
import { runCommand, runJsonCommand } from '../../support/in-process-cli.ts';
import { createMemoryLink } from '../../support/memory.ts';

const BOARD = device('', { Gain: uint(0, ''), Polarity: uint(4, '', { confirm: 'The position is lost.' }) });
const memory = createMemoryLink();
const LINK = `--link memory:${process.pid}`;
registry.links.register('memory', { usage: 'memory:', load: async () => async () => memory });
t.beforeEach(() => memory.words.clear());

async function startServer(t) {
  const root = await open({ board: BOARD, link: memory });
  const server = await serveTree(root, { url: '127.0.0.1:0' });
  t.teardown(() => server.close().then(() => root.close()));
  return server.url;
}

t.test('a link has no map only without another target', async (t) => {
  t.equal(getUnmappedLink({ link: 'sim:' }), 'sim:');
  t.equal(getUnmappedLink({ link: 'sim:', board: 'xpm' }), undefined);
});

t.test('--at selects the board of a rig', async (t) => {
  t.equal((await runCommand('peek 0 2 --sim --at Encoder')).stdout, '0x00000000  0x02030000\n0x00000004  0x00000000\n');
  t.match(await runCommand('peek 0 --sim'), { status: 2, stderr: /Select Encoder, .* with --at/ });
});

t.test('the JSON of a peek opens as an image', async (t) => {
  const file = join(t.testdir(), 'words.json');
  writeFileSync(file, (await runCommand('peek 0 --sim --at Encoder --json')).stdout);
  t.strictSame(await runJsonCommand(`peek 0 --link image:${file}`), { '0x00000000': '0x02030000' });
});

t.test('a poke without a map requires --yes', async (t) => {
  t.match(await runCommand(`poke 8 1 2 ${LINK}`), { status: 2, stderr: /Without a map.*Nothing was written/ });
  t.match(await runCommand(`poke 8 1 2 ${LINK} --read-only`), { status: 1, stderr: /read-only/ });
  t.equal(memory.words.size, 0);
  t.strictSame(await runJsonCommand(`poke 8 1 2 ${LINK} --yes`), {
    '0x00000008': '0x00000001',
    '0x0000000c': '0x00000002',
  });
  t.strictSame(
    [...memory.words],
    [
      [8, 1],
      [12, 2],
    ],
  );
});

t.test('a poke through a server confirms the fields that it covers', async (t) => {
  const server = `--server ${await startServer(t)}`;
  t.match(await runCommand(`poke 0 1 1 ${server}`), { status: 2, stderr: /Polarity: The position is lost.*--yes/ });
  t.match(await runCommand(`poke 0 1 ${server} --read-only`), { status: 1, stderr: /read-only/ });
  t.equal(memory.words.size, 0);
  await runCommand(`poke 0 1 2 ${server} --yes`);
  t.strictSame(Object.values(await runJsonCommand(`peek 0 2 ${server}`)), ['0x00000001', '0x00000002']);
});

t.test("--at selects a rig's server", async (t) => {
  const file = join(t.testdir({ 'rig.yml': `servers: { Hutch: { url: "${await startServer(t)}" } }` }), 'rig.yml');
  await runCommand(`poke 0 7 --rig ${file} --at Hutch`);
  t.equal(memory.words.get(0), 7);
  t.match(await runCommand(`peek 0 --rig ${file}`), { status: 2, stderr: /Select Hutch with --at/ });
});
