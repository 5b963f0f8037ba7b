import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import t from 'tap';
import { open } from '../../../../tools/api/open.ts';
import { serveTree } from '../../../../tree/server/rpc/server.ts';
import { runScamp } from '../../../support/cli.ts';
import { scampProgram } from '../../../support/paths.ts';
import { createTemporaryDirectory, startService } from '../../../support/programs.ts';

const SERVE = 'serve --sim --board encoder-kcu105 --listen 127.0.0.1:0';
const PAD = 'Core.AxiVersion.ScratchPad';
/** The account `daemon`. */
const OTHER_USER = { uid: 1, gid: 1, cwd: '/' };
const runAsOtherUser = (args) => spawnSync(process.execPath, args, { ...OTHER_USER, env: {}, encoding: 'utf8' });
const REQUIRES_OTHER_USER = {
  skip: runAsOtherUser([scampProgram, '--version']).status !== 0 && 'this user cannot run scamp as uid 1',
};
const scrapeAsOtherUser = (url) =>
  runAsOtherUser(['-e', 'fetch(process.argv[1]).then(({ status }) => console.log(String(status)))', url]).stdout.trim();

async function serveBoard(t, options) {
  const root = await open({ sim: true, board: 'encoder-kcu105', realTime: true });
  const server = await serveTree(root, { url: '127.0.0.1:0', ...options });
  t.after(() => server.close().then(() => root.close()));
  return server;
}

t.test('a connection that is not authorized receives an error, and no session', async (t) => {
  const server = await serveBoard(t, { authenticate: async () => undefined });
  await t.rejects(open({ server: server.url }), { message: /does not authorize .*--allow-read-group/ });
  t.equal(server.getClientCount(), 0);
});

t.test('a client sends no request to a server of an unexpected user', async (t) => {
  const server = await serveBoard(t);
  await t.rejects(open({ server: server.url, serverUser: '3999999' }), { message: /runs as .*--server-user/ });
  t.equal(server.getClientCount(), 0);
});

t.test('the log names the verified user, regardless of $USER', async (t) => {
  const entries = [];
  const server = await serveBoard(t, { log: (entry) => entries.push(entry) });
  await runScamp(`set ${PAD}=1 --server ${server.url}`, { env: { ...process.env, USER: 'mallory' } });
  t.equal(entries[0].who.replace(/\d+$/, 'N'), `${userInfo().username} (uid ${process.geteuid()}) pid N`);
});

t.test('a client reconnects to a restarted server, and its watch resumes', async (t) => {
  const root = await open({ sim: true, board: 'encoder-kcu105', realTime: true });
  let server = await serveTree(root, { url: '127.0.0.1:0' });
  const client = await open({ server: server.url, timeoutMs: 400 });
  t.after(() => Promise.all([client.close(), server.close(), root.close()]));
  const waitForReading = (predicate) =>
    new Promise((resolve) => client.node(PAD).subscribe((reading) => predicate(reading) && resolve(reading)));
  const stale = waitForReading(({ error }) => error);
  const resumed = waitForReading(({ value }) => value === 5);
  await server.close();
  t.equal((await stale).error.kind, 'link-lost');
  await root.node(PAD).set(5);
  server = await serveTree(root, { url: server.url });
  t.equal((await resumed).error, undefined);
});

t.test('by default, another user can neither read, write nor scrape', REQUIRES_OTHER_USER, async (t) => {
  const { server, metrics } = await startService(t, `${SERVE} --metrics 0`);
  t.match(await runScamp(`set ${PAD}=1 --server ${server}`, OTHER_USER), { status: 1, stderr: /does not authorize/ });
  t.equal(scrapeAsOtherUser(metrics), '403');
  t.match((await runScamp(`get ${PAD} --server ${server} --json`)).stdout, /"value":0,/);
});

t.test('a read group reads and scrapes, and cannot write', REQUIRES_OTHER_USER, async (t) => {
  const { server, metrics } = await startService(t, `${SERVE} --metrics 0 --allow-read-group 1`);
  t.equal((await runScamp(`get ${PAD} --server ${server}`, OTHER_USER)).status, 0);
  t.match(await runScamp(`set ${PAD}=1 --server ${server}`, OTHER_USER), { status: 1, stderr: /may only read/ });
  t.equal(scrapeAsOtherUser(metrics), '200');
});

t.test('a write group writes, under its own name', REQUIRES_OTHER_USER, async (t) => {
  const log = createTemporaryDirectory(t)('log');
  const { server } = await startService(t, `${SERVE} --allow-write-group 1 --log ${log}`);
  t.equal((await runScamp(`set ${PAD}=1 --server ${server}`, OTHER_USER)).status, 0);
  t.match(JSON.parse(readFileSync(log, 'utf8')).who, /^\w+ \(uid 1\) pid \d+$/);
});

t.test("another user's server is used only with --server-user", REQUIRES_OTHER_USER, async (t) => {
  const { server } = await startService(t, `${SERVE} --allow-write-group 0`, OTHER_USER);
  t.match(await runScamp(`get ${PAD} --server ${server}`), { status: 1, stderr: /runs as \w+ \(uid 1\)/ });
  t.equal((await runScamp(`get ${PAD} --server ${server} --server-user 1`)).status, 0);
});
