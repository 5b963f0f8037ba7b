// record, dump and run.
import { copyFileSync, existsSync } from 'node:fs';
import t from 'tap';
import { BUILT_IN_RIG } from '../../../../devices/rig/built-in-rig.ts';
import { registry } from '../../../../tools/api/registry.ts';
import { UnavailableError } from '../../../../tree/base/errors.ts';
import { createBlinker } from '../../../support/blinker.ts';
import { parseJsonLines, runCommand, runJsonCommand } from '../../../support/in-process-cli.ts';

const EVENT_COUNT = 20;
const { file, target } = createBlinker(t);
const recording = await runCommand(`record --sim --events ${EVENT_COUNT} --rate 10kHz --format both --out ${file()}`);
const ENCODER_STREAM = file('scamp-r0001-s000-c000.xtc2');
const ABSOLUTE_STREAM = file('scamp-r0001-s001-c000.xtc2');
const DAT_FILE = file('scamp-r0001.dat');
const dumpCsv = async (path) =>
  (await runCommand(`dump --csv ${path}`)).stdout
    .trim()
    .split('\n')
    .map((line) => line.split(','));

t.test('the summary of a run with no fault has no optional row', async (t) => {
  t.equal(recording.status, 0);
  t.strictSame(recording.stdout.split('\n\n')[0].match(/^\w+/gm), [
    'Run',
    'Events',
    'Dead',
    'Damaged',
    'Homing',
    'SlowUpdates',
    'Interpolation',
    'Files',
  ]);
  t.match(recording.stdout, /^Events +20 in 0.002 s/m);
  t.match(recording.stdout, /^Position in counts, over 0.002 s$/m);
});

t.test('record --json omits the positions, and the options name the files', async (t) => {
  const summary = await runJsonCommand(
    `record --sim --events 5 --run 7 --experiment tmo --order 2 --slow-update off --out ${file()}`,
  );
  t.hasStrict(summary, { run: 7, events: 5, slowUpdates: 0, positions: undefined, requestId: undefined });
  t.equal(summary.files[0], file('tmo-r0007-s000-c000.xtc2'));
});

t.test('a rejected run prints no summary', async (t) => {
  t.hasStrict(await runCommand(`record --sim --events 5 --rate 3Hz --json --out ${file()}`), { status: 2, stdout: '' });
});

t.test('record requires a detector', async (t) => {
  t.match(
    (await runCommand(`record ${target} --out ${file()}`)).stderr,
    /Recording requires a rig with a detector board/,
  );
});

t.test('dump lists one datagram a line, and labels the origin', async (t) => {
  const { stdout, stderr } = await runCommand(`dump ${ENCODER_STREAM}`);
  t.equal(stdout.match(/^ +\d+ {2}L1Accept .* hrencoder.raw: position=\d+ /gm).length, EVENT_COUNT);
  t.notMatch(stdout, /DAMAGED/);
  t.match(stderr, /^EMULATED/);
});

t.test('the XTC2 JSON, the XTC2 CSV and the .dat CSV have the same positions', async (t) => {
  const events = parseJsonLines((await runCommand(`dump --json ${ENCODER_STREAM}`)).stdout).filter(
    ({ service }) => service === 'L1Accept',
  );
  const expected = events.map(({ seconds, nanoseconds, data }) =>
    [seconds, nanoseconds, data[0].values.position].map(String),
  );
  t.equal(expected.length, EVENT_COUNT);
  t.strictSame(
    (await dumpCsv(ENCODER_STREAM)).slice(1),
    expected.map(([seconds, nanoseconds, position]) => [seconds, nanoseconds, '0', position, '', '']),
  );
  // The .dat file also has the raw frames that precede the first complete event.
  const [header, ...rows] = await dumpCsv(DAT_FILE);
  t.strictSame(header, ['seconds (EMULATED)', 'nanoseconds', 'position']);
  const firstIndex = rows.findIndex(([, nanoseconds]) => nanoseconds === expected[0][1]);
  t.strictSame(rows.slice(firstIndex, firstIndex + EVENT_COUNT), expected);
});

t.test('an interpolated position has its own CSV column', async (t) => {
  const [header, row] = await dumpCsv(ABSOLUTE_STREAM);
  t.strictSame(header.filter((_, index) => row[index] !== '').slice(3), ['absolute_interpolated']);
});

t.test('dump --check counts the datagrams', async (t) => {
  t.hasStrict(await runJsonCommand(`dump --check ${ENCODER_STREAM}`), {
    emulated: true,
    L1Accept: EVENT_COUNT,
    EndRun: 1,
    damaged: 0,
    faults: [],
  });
  t.match((await runCommand(`dump --check ${DAT_FILE}`)).stdout, /^errors +0\nrepeatedTransitions +0\n$/m);
});

t.test('an .inprogress file fails', async (t) => {
  copyFileSync(ENCODER_STREAM, file('a.xtc2.inprogress'));
  const { status, stderr } = await runCommand(`dump --check ${file('a.xtc2.inprogress')}`);
  t.equal(status, 1);
  t.match(stderr, /never finished/);
});

t.test('an unknown extension requires --format', async (t) => {
  copyFileSync(ENCODER_STREAM, file('a.bin'));
  t.equal((await runCommand(`dump --check ${file('a.bin')}`)).status, 2);
  t.equal((await runCommand(`dump --check --format xtc2 ${file('a.bin')}`)).status, 0);
});

t.test('run --dry-run lists the steps with no time, and opens no link', async (t) => {
  const { stdout } = await runCommand(
    `run configure --dry-run --json --board encoder-kcu105 --link image:${file('missing.json')}`,
  );
  t.strictSame(parseJsonLines(stdout), [{ step: 'exec RunControl.Configure', place: 'configure' }]);
});

t.test('run prints the time of each step, and warns only if a run is still active', async (t) => {
  const started = await runCommand('run start --sim');
  t.match(started.stdout, /^ +0.000 s {2}exec RunControl.Start {2}\(start\)\n +0.\d+ s {2}done\n$/);
  t.match(started.stderr, /The run ends when this process exits/);
  t.notMatch((await runCommand('run start stop --sim')).stderr, /The run ends/);
});

t.test('run rejects an unknown parameter before the first step', async (t) => {
  t.hasStrict(await runCommand(`run scan -p unknown=1 -p out=${file('scan')} --sim`), { status: 2, stdout: '' });
  t.equal(existsSync(file('scan')), false);
});

t.test('only `run stop` starts with a link that cannot be opened', async (t) => {
  const openLink = () => Promise.reject(new UnavailableError('The destination is held.', { isRetryable: false }));
  registry.links.register('held', { usage: 'held:', load: async () => openLink });
  t.match((await runCommand('run Stop --board encoder-kcu105 --link held:')).stdout, /exec RunControl.Stop/);
  t.hasStrict(await runCommand('run stop start --board encoder-kcu105 --link held:'), { status: 1, stdout: '' });
});

t.test('the summary has a row for the exposures, and labels only the first file', async (t) => {
  const { stdout } = await runCommand(`record --sim --events 300 --exposures --out ${file('exposures')}`);
  t.match(stdout, /^Exposures +2, with 0 shots missing in total$/m);
  t.match(stdout, /^Files +\S+-s000-c000.xtc2\n +\S+-s001-c000.xtc2$/m);
});

t.test('dump --json has the offset of each datagram, and dump --check no origin message', async (t) => {
  t.hasStrict(parseJsonLines((await runCommand(`dump --json ${ENCODER_STREAM}`)).stdout)[0], {
    offset: 0,
    service: 'Configure',
  });
  t.equal((await runCommand(`dump --check ${ENCODER_STREAM}`)).stderr, '');
});

t.test('run --dry-run prints text with no time column', async (t) => {
  t.equal((await runCommand('run stop --dry-run --sim')).stdout, 'exec RunControl.Stop  (stop)\n');
});

t.test('the summary of a rig with no absolute encoder has no interpolation row', async (t) => {
  const rig = file('no-absolute.json', JSON.stringify({ ...BUILT_IN_RIG, absoluteEncoder: undefined }));
  const { status, stdout } = await runCommand(`record --rig ${rig} --events 5 --out ${file('no-absolute')}`);
  t.equal(status, 0);
  t.notMatch(stdout, /Interpolation/);
});
