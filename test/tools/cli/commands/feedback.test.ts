import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { NO_PULSE_ID } from '../../../../tree/base/pulse-time.ts';
import {
  FCOM_VERSION,
  MESSAGE_HEADER_BYTES,
  getBlobSize,
  writeBlob,
  writeMessageHeader,
} from '../../../../tree/protocol/fcom.ts';
import { createBlinker } from '../../../support/blinker.ts';
import { parseJsonLines, runCommand, runJsonCommand } from '../../../support/in-process-cli.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const FIRST_ID = '0x10080008';
const SECOND_ID = '0x10080009';

const writeSettings = (t, address) =>
  createTemporaryDirectory(t)(
    'feedback.yml',
    `pulses: emulator\nfcom: { to: '${address}' }\ndevices:\n  - { name: A, id: ${FIRST_ID}, emulate: bpm }\n  - { name: B, id: ${SECOND_ID}, emulate: bpm }`,
  );

/** Returns the address of a loopback socket that discards its datagrams. */
async function openDiscardSocket(t) {
  const socket = createSocket('udp4');
  t.after(() => socket.close());
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${socket.address().port}`;
}

async function startListener(options) {
  const output = { stdout: '', stderr: '' };
  const listening = runCommand(`feedback listen --bind 127.0.0.1:0 ${options}`, output);
  while (!output.stderr) await setImmediate();
  return { listening, address: /^Listening on (\S+)/.exec(output.stderr)[1] };
}

/** Starts a listener, sends it `pulseCount` pulses of two devices, and returns the results of both commands. */
async function exchangeBlobs(t, listenOptions, pulseCount) {
  const { listening, address } = await startListener(listenOptions);
  const settings = writeSettings(t, address);
  const sender = await runCommand(`feedback send ${settings} --count ${pulseCount}`);
  return { sender, listener: await listening };
}

t.test('listen prints exactly --count blobs, and send labels emulated values', async (t) => {
  const { sender, listener } = await exchangeBlobs(t, '--count 3 --seconds 20 --json', 10);
  t.strictSame(
    parseJsonLines(listener.stdout).map(({ id }) => id),
    [FIRST_ID, SECOND_ID, FIRST_ID],
  );
  t.equal(sender.status, 0);
  t.match(sender.stderr, /EMULATED: pulses or values are synthetic/);
  t.match(sender.stderr, /^Sending 2 devices\. Ctrl-C/m);
  t.match(sender.stdout, /^Feedback\./);
});

t.test('listen --id prints only that id', async (t) => {
  const { listener } = await exchangeBlobs(t, `--count 2 --seconds 20 --id ${SECOND_ID}`, 10);
  t.match(listener.stdout, /^(0x10080009 {2}pulse +\d+ {2}status 0x.*\n){2}$/);
});

t.test('listen stops after --seconds', async (t) => {
  const { status, stderr } = await runCommand('feedback listen --bind 127.0.0.1:0 --seconds 1ms');
  t.equal(status, 0);
  t.match(stderr, /\n0 datagrams, 0 blobs/);
});

t.test('an unknown detector name is rejected', async (t) => {
  t.match(
    (await runCommand('feedback listen --bind 127.0.0.1:0 --id unknown')).stderr,
    /neither an FCOM id nor the name/,
  );
});

t.test('send rejects --server', async (t) => {
  const address = await openDiscardSocket(t);
  const { status, stderr } = await runCommand(
    `feedback send ${writeSettings(t, address)} --count 1 --server ${address}`,
  );
  t.equal(status, 2);
  t.match(stderr, /feedback send does not accept --server/);
});

t.test('send opens the target of its options', async (t) => {
  const command = `feedback send ${writeSettings(t, await openDiscardSocket(t))} --count 1`;
  t.match((await runCommand(`${command} ${createBlinker(t).target}`)).stderr, /^EMULATED: .*blinker.yml$/m);
});

for (const [type, tsLo, expected] of [
  ['float', 7, 'pulse      7  status 0x0     0.1234568'],
  ['double', NO_PULSE_ID, 'pulse   none  status 0x0     0.123456789'],
]) {
  t.test(`listen prints a ${type} blob as "${expected}"`, async (t) => {
    const { listening, address } = await startListener('--count 1 --seconds 20');
    const view = new DataView(new ArrayBuffer(MESSAGE_HEADER_BYTES + getBlobSize(type, 1)));
    const header = { version: FCOM_VERSION, id: Number(FIRST_ID), res3: 0, tsHi: 0, tsLo, status: 0, type };
    writeMessageHeader(view, 0, 1);
    writeBlob(view, MESSAGE_HEADER_BYTES, header, [0.123456789], 0, 1);
    const socket = createSocket('udp4');
    t.after(() => socket.close());
    socket.send(view, Number(address.split(':')[1]), '127.0.0.1');
    t.equal((await listening).stdout, `${FIRST_ID}  ${expected}\n`);
  });
}

// This test is last, since the shutdown signal aborts only once in a process.
t.test('send --serve serves the counters until a termination signal', async (t) => {
  const output = { stdout: '', stderr: '' };
  const settings = writeSettings(t, await openDiscardSocket(t));
  let hasExited = false;
  const sending = runCommand(`feedback send ${settings} --serve tcp://127.0.0.1:0 --json`, output).finally(
    () => (hasExited = true),
  );
  while (!output.stderr.includes('Sending') && !hasExited) await setImmediate();
  const url = /with the counts at (\S+)\. Ctrl-C/.exec(output.stderr)?.[1];
  const served = url ? await runJsonCommand(`ls Feedback --recursive --server ${url}`) : {};
  process.listeners('SIGTERM').find(({ name }) => name === 'handleSignal')('SIGTERM');
  const printedPaths = Object.keys(JSON.parse((await sending).stdout));
  t.not(printedPaths.length, 0);
  t.strictSame(
    printedPaths.filter((path) => !(path in served)),
    [],
  );
});
