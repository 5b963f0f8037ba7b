import { readFileSync } from 'node:fs';
import t from 'tap';
import { createBlinker } from '../../../support/blinker.ts';
import { runCommand, runJsonCommand } from '../../../support/in-process-cli.ts';

const { file, map, target } = createBlinker(t);
const changed = file('changed.yml', 'Blinker:\n  Period: 9\n');
const unchanged = file('unchanged.yml', 'Blinker:\n  Period: 5\n');
const readOnly = file('read-only.yml', 'Blinker:\n  Level: 1\n  Lane: { Errors: 2 }\n');

t.test('save stores the settings, and with --state the read-only values', async (t) => {
  t.strictSame(await runJsonCommand(`config save ${file('a.yml')} ${target}`), { saved: 3, skipped: [] });
  t.match((await runCommand(`config save ${file('b.yml')} --state ${target}`)).stderr, /Saved 5 values/);
});

t.test('load reports what it wrote', async (t) => {
  const { stdout, stderr } = await runCommand(`config load ${changed} ${target}`);
  t.equal(stdout, '');
  t.match(stderr, /^EMULATED.*\nWrote 1 values/);
  t.strictSame(await runJsonCommand(`config load ${changed} ${target}`), { written: { Period: 9 }, skipped: [] });
});

t.test('load --dry-run lists the writes, and writes nothing', async (t) => {
  const { stdout, stderr } = await runCommand(
    `config load ${changed} --dry-run --trace ${file('trace.jsonl')} ${target}`,
  );
  t.equal(stdout, 'Period  9\n');
  t.match(stderr, /Nothing was written/);
  t.notMatch(readFileSync(file('trace.jsonl'), 'utf8'), /"write"/);
});

t.test('load --dry-run prints no table if there is no write', async (t) => {
  t.hasStrict(await runCommand(`config load ${readOnly} --dry-run ${target}`), { status: 0, stdout: '' });
});

t.test('diff exits with status 1 only if a value differs', async (t) => {
  t.hasStrict(await runCommand(`config diff ${unchanged} ${target}`), { status: 0, stdout: 'No differences.\n' });
  t.hasStrict(await runCommand(`config diff ${changed} ${target}`), {
    status: 1,
    stdout: 'Path    Hardware  File\nPeriod  5         9\n',
  });
});

t.test('diff --json has both values', async (t) => {
  t.strictSame((await runJsonCommand(`config diff ${changed} ${target}`)).differences, {
    Period: { file: 9, hardware: 5 },
  });
});

t.test('check opens no link, and lists the skipped values by device', async (t) => {
  t.strictSame(await runCommand(`config check ${readOnly} --board ${map} --link image:${file('missing.json')}`), {
    status: 0,
    stdout: '0 values, all valid.\n',
    stderr: 'Skipped (read-only): Level\nSkipped (read-only): Lane.Errors\n',
  });
  t.strictSame(await runJsonCommand(`config check ${changed} ${target}`), { values: 1, skipped: [] });
});

const stale = file('stale.yml', 'Blinker:\n  Period: 9\n  Removed: { Gain: 1 }\n');

for (const subcommand of ['load', 'diff', 'check']) {
  t.test(`${subcommand} rejects an unknown key by default`, async (t) => {
    const { status, stderr } = await runCommand(`config ${subcommand} ${stale} ${target}`);
    t.equal(status, 2);
    t.match(stderr, /stale\.yml:3:3: Blinker has no "Removed"/);
  });

  t.test(`${subcommand} --skip-unknown lists an unknown key`, async (t) => {
    const { stdout } = await runCommand(`config ${subcommand} ${stale} --skip-unknown --json ${target}`);
    t.strictSame(JSON.parse(stdout).skipped, [{ path: 'Removed', reason: 'unknown key' }]);
  });
}

t.test('load --skip-unknown writes the known keys', async (t) => {
  const { written } = await runJsonCommand(`config load ${stale} --skip-unknown ${target}`);
  t.strictSame(written, { Period: 9 });
});
