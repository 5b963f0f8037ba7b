// sim, serve and keygen. The shutdown signal aborts only once in a process, so the servers run until the last test.
import { readFileSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import t from 'tap';
import { createBlinker } from '../../../support/blinker.ts';
import { parseJsonLines, runCommand, runJsonCommand } from '../../../support/in-process-cli.ts';

const { file, map, target } = createBlinker(t);
const ANY_PORT = '--listen tcp://127.0.0.1:0';
const serverResults = [];
process.env.XDG_STATE_HOME = file();

/** Resolves with the JSON that the server prints when it is ready. */
async function startServer(args) {
  const output = { stdout: '', stderr: '' };
  let hasExited = false;
  serverResults.push(runCommand(`${args} --json`, output).finally(() => (hasExited = true)));
  while (!output.stdout && !hasExited) await setTimeout(1);
  return JSON.parse(output.stdout || output.stderr);
}

t.test('--list-faults prints the names, and --explain adds descriptions and conditions', async (t) => {
  const { faults, conditions } = await runJsonCommand('sim --list-faults');
  t.strictSame((await runCommand('sim --list-faults')).stdout.trim().split('\n'), Object.keys(faults));
  const { stdout } = await runCommand('sim --list-faults --explain');
  t.strictSame(stdout.match(/^\S+(?= {2})/gm), Object.keys({ ...faults, ...conditions }));
});

t.test('sim rejects an existing output file', async (t) => {
  t.hasStrict(await runCommand(`sim --out ${file('old.yml', 'old')}`), { status: 2, stdout: '' });
});

t.test('keygen writes a private secret key and a public key without it', async (t) => {
  await runCommand(`keygen ${file('alice')}`);
  const { secretKey, ...publicFields } = JSON.parse(readFileSync(file('alice.key'), 'utf8'));
  t.type(secretKey, 'string');
  t.strictSame(JSON.parse(readFileSync(file('alice.pub'), 'utf8')), publicFields);
  t.equal(statSync(file('alice.key')).mode & 0o777, 0o600);
});

t.test('keygen replaces keys only with --overwrite', async (t) => {
  file('bob.pub', 'old');
  t.equal((await runCommand(`keygen ${file('bob')}`)).status, 2);
  t.equal((await runCommand(`keygen ${file('bob')} --overwrite`)).status, 0);
});

t.test('serve rejects Unix groups that --key would make ineffective', async (t) => {
  const { stderr } = await runCommand(`serve ${target} ${ANY_PORT} --key ${file('alice.key')} --allow-read-group root`);
  t.match(stderr, /Unix groups apply only to --metrics, --epics and --rogue/);
});

t.test('serve rejects a log that cannot be written, before it listens', async (t) => {
  t.match(
    (await runCommand(`serve ${target} ${ANY_PORT} --log ${file('missing/log')}`)).stderr,
    /Cannot write the log/,
  );
});

t.test('sim serves one board on every transport, and Sim on one', async (t) => {
  const { rig, links } = await startServer(`sim --board ${map} --out ${file('rig.yml')}`);
  const listSchemes = (urls) => urls.map((url) => url.split(':')[0]).filter((scheme) => scheme !== 'serial');
  t.strictSame(listSchemes(links.Board), ['tcp+mem', 'tcp', 'udp']);
  t.strictSame(listSchemes(links.Sim), ['tcp+mem']);
  t.strictSame(rig.boards.Board, { board: map, link: links.Board[0], exclusive: true });
  await runCommand(`set Board.Period=9 --rig ${file('rig.yml')}`);
  for (const link of links.Board.slice(1, 3))
    t.equal((await runJsonCommand(`get Period --board ${map} --link ${link}`)).Period.value, 9, link);
});

t.test('serve logs each write of a client', async (t) => {
  const services = await startServer(`serve ${target} ${ANY_PORT} --log ${file('writes.jsonl')}`);
  t.strictSame(Object.keys(services), ['server']);
  await runCommand(`set Period=7 --server ${services.server}`);
  t.equal((await runJsonCommand(`get Period --server ${services.server}`)).Period.value, 7);
  t.match(parseJsonLines(readFileSync(file('writes.jsonl'), 'utf8')).at(-1).what, /Period/);
});

t.test('watch through a server prints each poll, also of an unchanged value', async (t) => {
  const { server } = await startServer(`serve ${target} ${ANY_PORT}`);
  const { stdout } = await runCommand(`watch Period Lane.Errors -n 3 --period 1 --json --server ${server}`);
  t.strictSame(
    parseJsonLines(stdout).map(({ values }) => values.Period.value),
    [5, 5, 5],
  );
});

t.test("hil finds a board's own suite through a server", async (t) => {
  const { server } = await startServer(`serve --sim --board encoder-kcu105 ${ANY_PORT}`);
  const { results } = await runJsonCommand(`hil --server ${server} --suite counter --only raises`);
  t.strictSame(
    results.map(({ name }) => name),
    ['App.Fmc: the read head raises no alarm'],
  );
});

t.test('serve prints the URL of each service, and logs a failed write without --log', async (t) => {
  const output = { stdout: '', stderr: '' };
  serverResults.push(runCommand(`serve --sim ${ANY_PORT} --metrics 127.0.0.1:0`, output));
  while (!/^(Serving|scamp:)/m.test(output.stderr)) await setTimeout(1);
  t.match(output.stdout, /^tcp:\S+\nhttp:\S+\n$/);
  const [server] = output.stdout.split('\n');
  const listWrites = t.capture(process.stderr, 'write', () => true);
  await runCommand(`set RunControl.SlowUpdate=5 --server ${server}`);
  await runCommand(`exec Recorder.Record --server ${server}`);
  // Each operation is logged before it runs, and again if it fails.
  const entries = listWrites.args().flatMap(([text]) => (/^\d{4}-/.test(text) ? text : []));
  t.strictSame(
    entries.map((line) => line.includes('FAILED: ')),
    [false, false, true],
  );
});

t.test('a termination signal stops every server with status 0', async (t) => {
  process.listeners('SIGTERM').find(({ name }) => name === 'handleSignal')('SIGTERM');
  t.strictSame(
    (await Promise.all(serverResults)).map(({ status }) => status),
    [0, 0, 0, 0, 0],
  );
});
