import t from 'tap';
import { runScamp } from '../../support/cli.ts';
import { projectDirectory } from '../../support/paths.ts';
import { spawnScamp, createTemporaryDirectory } from '../../support/programs.ts';

async function receiveBlobs(t, settings, extraArguments = '') {
  const listener = spawnScamp(t, 'feedback listen --bind 127.0.0.1:0 --json');
  const [, port] = await listener.waitForOutput(/Listening on .*:(\d+)/);
  const file = createTemporaryDirectory(t)(
    'send.yml',
    `fcom: { to: '127.0.0.1:${port}' }\ntimeout: 200ms\n${settings}`,
  );
  t.equal((await runScamp(`feedback send ${file} -n 60${extraArguments}`)).status, 0);
  await listener.waitForOutput(/(.*\n){40}/);
  return listener.stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

t.test("the encoder's angle is sent on each pulse at 120 Hz", async (t) => {
  const blobs = await receiveBlobs(
    t,
    `rig: ${projectDirectory}/examples/feedback-rig.yml\npulses: Tdet\ndevices: [{ name: M, id: 0x10080008, encoder: Encoder, type: double }]`,
  );
  const ids = blobs.map(({ tsLo }) => tsLo & 0x1_ffff);
  t.strictSame(new Set(ids.slice(1).map((id, index) => (id - ids[index] + 131_040) % 131_040)), new Set([3]));
  t.ok(blobs.every(({ status }) => Number(status) === 0) && blobs[0].values[0] !== blobs.at(-1).values[0]);
});

t.test('a polled value has no pulse id, and an alarmed one is never good', async (t) => {
  const settings = 'pulses: emulator\ndevices: [{ name: P, id: 0x10080008, path: App.Fmc.Position }]';
  const blobs = await receiveBlobs(t, settings, ' --sim --board encoder-kcu105 --fault head-alarm');
  t.ok(blobs.every(({ status, tsLo }) => Number(status) !== 0 && (tsLo & 0x1_ffff) === 0x1_ffff));
});
