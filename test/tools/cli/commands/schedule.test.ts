import { readFileSync } from 'node:fs';
import t from 'tap';
import { parseJsonLines, runCommand, runJsonCommand } from '../../../support/in-process-cli.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const file = createTemporaryDirectory(t);
const SCHEDULE = file('booster.dot');
const GENERATE = 'schedule generate --mode booster --injections 1';
await runCommand(`${GENERATE} --out ${SCHEDULE}`);

t.test('generate prints what --out writes, and replaces a file only with --overwrite', async (t) => {
  t.equal((await runCommand(GENERATE)).stdout, readFileSync(SCHEDULE, 'utf8'));
  t.equal((await runCommand(`${GENERATE} --out ${SCHEDULE}`)).status, 2);
  t.hasStrict(await runCommand(`${GENERATE} --out ${SCHEDULE} --overwrite`), { status: 0, stdout: '' });
});

t.test('check --strict accepts a schedule with no warning', async (t) => {
  t.hasStrict(await runCommand(`schedule check ${SCHEDULE} --strict`), {
    status: 0,
    stdout: `${SCHEDULE} is accepted: 15 nodes, 19 edges, 0 warnings.\n`,
  });
  t.strictSame(await runJsonCommand(`schedule check ${SCHEDULE}`), {
    accepted: true,
    nodes: 15,
    edges: 19,
    patterns: ['SIS18'],
    problems: [],
  });
});

t.test('run prints each message, and then the injections', async (t) => {
  const { status, stdout } = await runCommand(`schedule run ${SCHEDULE} --seconds 1`);
  t.equal(status, 0);
  t.match(
    stdout,
    /^ {3}0.020010000 s {2}thread 0.0 {2}event {2}350 {2}0x112c15e800000000 {2}0x0000000010000208 {2}SIS18_TcReq\n/,
  );
  t.match(stdout, /\nInjection 1 met its window.*\n$/);
});

t.test('run --json prints only messages on standard output', async (t) => {
  const { stdout, stderr } = await runCommand(`schedule run ${SCHEDULE} --seconds 1 --json`);
  t.strictSame(
    parseJsonLines(stdout).map(({ evtno }) => evtno),
    [350, 353, 352, 39, 40, 351],
  );
  t.match(stderr, /^Injection 1/);
});

t.test('a failed injection exits with status 1', async (t) => {
  const { status, stderr } = await runCommand(`schedule run ${SCHEDULE} --delay 15s`);
  t.equal(status, 1);
  t.match(stderr, /1 of 1 injections failed/);
});

t.test('draw --timeline prints SVG with no graph', async (t) => {
  const { stdout } = await runCommand(`schedule draw ${SCHEDULE} --timeline --seconds 1`);
  t.match(stdout, /<svg /);
  t.notMatch(stdout, /class="edge"/);
});

t.test('a warning fails a check only with --strict', async (t) => {
  const text = readFileSync(SCHEDULE, 'utf8').replace(/evtno="?39"?/, 'evtno="047"');
  const octalSchedule = file('octal.dot', text);
  const checkSchedule = async (options) => {
    const { status, stdout } = await runCommand(`schedule check ${octalSchedule} --json${options}`);
    const { accepted, problems } = JSON.parse(stdout);
    return { status, accepted, severity: problems[0]?.severity };
  };
  t.strictSame(await checkSchedule(''), { status: 0, accepted: true, severity: 'warning' });
  t.strictSame(await checkSchedule(' --strict'), { status: 1, accepted: false, severity: 'warning' });
});

t.test('a message that is on time is not marked late', async (t) => {
  t.notMatch((await runCommand(`schedule run ${SCHEDULE} --seconds 1`)).stdout, /LATE/);
  t.notMatch((await runCommand(`schedule run ${SCHEDULE} --seconds 1 --json`)).stdout, /"late"/);
});
