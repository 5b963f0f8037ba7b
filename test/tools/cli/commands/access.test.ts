// get, set, exec, ls, map, watch and snapshot.
import { existsSync, readFileSync } from 'node:fs';
import t from 'tap';
import { registry } from '../../../../tools/api/registry.ts';
import { splitAssignment } from '../../../../tools/cli/commands/set.ts';
import { command as defineCommand, device } from '../../../../tree/model/index.ts';
import { createBlinker } from '../../../support/blinker.ts';
import { parseJsonLines, runCommand, runJsonCommand } from '../../../support/in-process-cli.ts';
import { openTree } from '../../../support/trees.ts';

const { file, map, target } = createBlinker(t);
const LINK_DOWN = '--sim --fault pgp-link-down';
const POSITION = 'Encoder.App.Fmc.Position';
const listPaths = async (args) => Object.keys(await runJsonCommand(`${args} ${target}`));

t.test('get prints a table with units, and the origin on standard error', async (t) => {
  t.strictSame(await runCommand(`get Period Mode ${target}`), {
    status: 0,
    stdout: 'Period  5 ms\nMode    Dark\n',
    stderr: `EMULATED: ${map}\n`,
  });
});

t.test('target options may precede the command', async (t) => {
  t.strictSame(await runJsonCommand(`${target} get Period`), { Period: { value: 5, display: '5' } });
});

t.test('get prints the values that it could read, and exits with status 1', async (t) => {
  const { status, stdout, stderr } = await runCommand(`get ${POSITION} Card.Lane[0].RxStatus.LinkReady ${LINK_DOWN}`);
  t.equal(status, 1);
  t.match(stdout, /^Card.Lane\[0\].RxStatus.LinkReady +\w+\n$/);
  t.match(stderr, /Encoder.App.Fmc.Position/);
});

t.test('get prints nothing if every read fails', async (t) => {
  t.hasStrict(await runCommand(`get ${POSITION} ${LINK_DOWN}`), { status: 1, stdout: '' });
});

t.test('an assignment is split at its first equals sign, and requires a name', async (t) => {
  t.strictSame(splitAssignment('a =b=c'), ['a', 'b=c']);
  t.strictSame(splitAssignment('a='), ['a', '']);
  for (const text of ['=1', 'a']) t.throws(() => splitAssignment(text), /Expected NAME=VALUE/);
});

t.test('set prints the written values', async (t) => {
  t.equal((await runCommand(`set Period=0x10 ${target}`)).stdout, 'Period  16 ms\n');
  t.strictSame(await runJsonCommand(`set Mode=1 ${target}`), { Mode: { value: 'Slow', display: 'Slow' } });
});

t.test('set writes nothing if one value is invalid', async (t) => {
  t.equal((await runCommand(`set Period=1 Mode=Fast --trace ${file('set.jsonl')} ${target}`)).status, 2);
  t.notMatch(readFileSync(file('set.jsonl'), 'utf8'), /"write"/);
});

t.test('exec prints no result for a strobe, or null in JSON', async (t) => {
  t.hasStrict(await runCommand(`exec Fire ${target}`), { status: 0, stdout: '' });
  t.strictSame(await runJsonCommand(`exec F* ${target}`), { Fire: { value: null } });
});

t.test('exec rejects a value, and an argument of a strobe', async (t) => {
  t.equal((await runCommand(`exec Period ${target}`)).status, 2);
  t.equal((await runCommand(`exec Fire 1 ${target}`)).status, 2);
});

t.test('ls lists the visible children', async (t) => {
  t.strictSame(await listPaths('ls'), ['Period', 'Mode', 'Level', 'Fire', 'Lane']);
});

t.test('ls --all includes hidden nodes, and --recursive descendants', async (t) => {
  t.equal((await listPaths('ls --all')).includes('Debug'), true);
  t.equal((await listPaths('ls --recursive')).at(-1), 'Lane.Errors');
});

t.test('ls accepts a pattern or a single value', async (t) => {
  t.strictSame(await listPaths('ls **.Err*'), ['Lane.Errors']);
  t.equal((await runCommand(`ls Period ${target}`)).stdout, 'Period  uint16 rw  Blink period\n');
});

t.test('map selects its format', async (t) => {
  const exportMap = async (options) => (await runCommand(`map Lane --board ${map}${options}`)).stdout;
  t.match(await exportMap(''), /^# Lane\n/);
  t.match(await exportMap(' --format c'), /^#define SCAMP_LANE_ERRORS_ADDR 0x00000100u$/m);
  for (const options of [' --json', ' --format json'])
    t.strictSame(Object.keys(JSON.parse(await exportMap(options))), ['Lane', 'Lane.Errors']);
});

t.test('watch stops after --count polls, and has a rate from the second', async (t) => {
  const { status, stdout } = await runCommand(`watch Lane.Errors -n 2 --period 1 --json ${target}`);
  t.equal(status, 0);
  t.strictSame(
    parseJsonLines(stdout).map(({ values }) => values['Lane.Errors']),
    [
      { value: 0, display: '0' },
      { value: 0, display: '0', rate: 0 },
    ],
  );
});

t.test('watch prints one row for each node of each poll, across boards', async (t) => {
  const paths = [POSITION, 'Card.Lane[0].RxStatus.LinkReady'];
  const { stdout } = await runCommand(`watch ${paths.join(' ')} -n 2 --period 1 --sim`);
  t.strictSame(
    stdout
      .trim()
      .split('\n')
      .map((line) => line.split(/ +/)[1]),
    [...paths, ...paths],
  );
});

t.test('watch never repeats the previous reading of a board that replies later', async (t) => {
  const polls = parseJsonLines((await runCommand('watch **.FidCount -n 3 --period 5 --json --sim')).stdout);
  const counts = Object.keys(polls[0].values).map((path) => polls.map(({ values }) => values[path].value));
  t.strictSame(
    counts.map((boardCounts) => new Set(boardCounts).size),
    [3, 3],
  );
});

t.test('watch marks a failed read as stale, leaves its CSV cell empty, and exits with status 1', async (t) => {
  const { status, stdout } = await runCommand(
    `watch ${POSITION} -n 1 --timeout 1 --csv ${file('stale.csv')} ${LINK_DOWN}`,
  );
  t.equal(status, 1);
  t.match(stdout, /Position {2}stale: /);
  t.match(readFileSync(file('stale.csv'), 'utf8'), /^time \(EMULATED\),Encoder.App.Fmc.Position\n[\d\-T:.]+Z,\n$/);
});

t.test('watch replaces a CSV file only with --overwrite', async (t) => {
  const command = `watch Period -n 1 --csv ${file('old.csv', 'old')} ${target}`;
  t.equal((await runCommand(command)).status, 2);
  t.equal(readFileSync(file('old.csv'), 'utf8'), 'old');
  await runCommand(`${command} --overwrite`);
  t.match(readFileSync(file('old.csv'), 'utf8'), /^time .*Period\n.*,5\n$/);
});

t.test('a snapshot has the non-zero words, and replaces a file only with --overwrite', async (t) => {
  const command = `snapshot ${file('image.json', 'old')} ${target}`;
  t.equal((await runCommand(command)).status, 2);
  await runCommand(`${command} --overwrite`);
  t.strictSame(JSON.parse(readFileSync(file('image.json'), 'utf8')), { '0x00000000': '0x00000005' });
});

t.test('a snapshot of a rig requires a board name', async (t) => {
  t.match((await runCommand(`snapshot ${file('rig.json')} --sim`)).stderr, /one board.*Encoder/);
});

t.test('a snapshot with a failed read is not saved', async (t) => {
  t.equal((await runCommand(`snapshot ${file('failed.json')} Encoder --sim --fault missing-register`)).status, 1);
  t.equal(existsSync(file('failed.json')), false);
});

t.test('watch prints a rate only for a counter, from its second poll', async (t) => {
  const { stdout } = await runCommand(`watch Period Lane.Errors -n 2 --period 1 ${target}`);
  t.strictSame(
    stdout
      .trim()
      .split('\n')
      .map((line) => line.trim().split(/ {2,}/).slice(2)),
    [['5 ms'], ['0'], ['5 ms'], ['0', '0 Hz']],
  );
});

t.test("exec prints a command's result, with control characters escaped", async (t) => {
  const reporterMap = device('A board', { Report: defineCommand('Returns text', () => 'a\n\u001bb') });
  registry.boards.register('reporter', {
    load: async () => ({ type: 'reporter', rootName: 'Reporter', reach: 'srp', map: reporterMap }),
  });
  t.match((await runCommand('exec Report --sim --board reporter')).stdout, /^a\n\\\w+b\n$/);
  t.strictSame(await runJsonCommand('exec Report --sim --board reporter'), { Report: { value: 'a\n\u001bb' } });
});

t.test('set names the node that applies a value, if there is one', async (t) => {
  const root = await openTree(t, { sim: true });
  const { path, parent, info } = root.find('**', { everywhere: true }).find((node) => node.info.appliedBy);
  const { stderr } = await runCommand(`set ${path}=1 --sim --yes`);
  t.equal(stderr.split('\n').at(-2), `To apply the value, run: scamp set ${parent.node(info.appliedBy).path}=1`);
  t.notMatch((await runCommand(`set Period=1 ${target}`)).stderr, /To apply/);
});
