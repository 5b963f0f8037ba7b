// Release 0093c64 wrote or accepted these files. Its configurations and state files are tested with the boards.
import { join } from 'node:path';
import t from 'tap';
import { runScamp, runScampJson } from '../support/cli.ts';
import { projectDirectory } from '../support/paths.ts';

const options = { cwd: join(projectDirectory, 'test/data/release-0093c64') };
const ENCODER = '--board encoder-kcu105 --yes';

t.test('a map loads', async (t) => {
  const values = await runScampJson('get Mode Lane[3].Errors --board map.yml --sim', options);
  t.strictSame([values.Mode.value, values['Lane[3].Errors'].value], ['Dark', 0]);
});

t.test('a snapshot loads', async (t) => {
  const values = await runScampJson(`get Core.AxiVersion.FpgaVersion ${ENCODER} --link image:snapshot.json`, options);
  t.equal(values['Core.AxiVersion.FpgaVersion'].value, 0x0203_0000);
});

for (const [subject, command] of Object.entries({
  'a sequence runs on a rig': 'run sequence.yml --rig rig.yml',
  'a trace of a command replays': `exec CountReset ${ENCODER} --link replay:count-reset.jsonl`,
  'a trace of bring-up replays': `run bringup ${ENCODER} --link replay:bringup.jsonl`,
  'a trace of the angle replays': `get App.Fmc.Angle ${ENCODER} --link replay:angle.jsonl`,
  "a card's part of a rig's trace replays":
    'get Lane[0].RxStatus.LinkReady --board kcu1500-pgp4 --link replay:rig-trace.jsonl?board=Card',
  'a JUnit report is compared': 'hil --compare report.xml report.xml',
})) {
  t.test(subject, async (t) => {
    const { status, stderr } = await runScamp(command, options);
    t.equal(status, 0, stderr);
  });
}

t.test('an XTC2 recording passes the check', async (t) => {
  t.hasStrict(await runScampJson('dump --check recording.xtc2', options), { emulated: true, L1Accept: 5, damaged: 0 });
});

t.test('a .dat recording passes the check', async (t) => {
  t.hasStrict(await runScampJson('dump --check recording.dat', options), {
    emulated: true,
    'channel 1': 12,
    errors: 0,
  });
});
