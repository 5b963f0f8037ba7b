import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { SerialPort } from 'serialport';
import t from 'tap';
import { openPseudoTerminal } from '../../../../tree/transport/serial/pty-server.ts';
import { openSerialChannel } from '../../../../tree/transport/serial/serial-channel.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { replaceBuiltin } from '../../../support/replace-builtin.ts';

const SETTINGS = { baud: 115_200, parity: 'none', stopBits: 1 };

const throwErrno = (code: string) => () => {
  throw Object.assign(new Error(code), { code });
};

async function openTerminal(t) {
  const terminal = await openPseudoTerminal(() => {});
  t.after(() => terminal.close());
  return terminal.path;
}

/** Opens a channel on a pseudo-terminal, with a mock poller. `calls` replaces fs functions for that descriptor. */
async function openChannel(t, calls = {}) {
  const path = await openTerminal(t);
  const fd = fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_NOCTTY | fs.constants.O_NONBLOCK);
  t.after(() => fs.closeSync(fd));
  const port = { fd, isOpen: true, poller: new EventEmitter(), close: async () => void (port.isOpen = false) };
  t.capture(SerialPort.binding, 'open', async () => port);
  for (const [name, call] of Object.entries(calls)) {
    const original = fs[name];
    replaceBuiltin(t, fs, name, (...values) => (values[0] === fd ? call() : original(...values)));
  }
  const lossReasons = [];
  const onLost = (reason) => lossReasons.push(/disconnected|full transmit buffer/.exec(reason)[0]);
  const channel = await openSerialChannel(path, SETTINGS, { onData: () => {}, onLost });
  return { channel, poller: port.poller, lossReasons };
}

for (const [name, pollError, readSync, expected] of [
  ['a poll error', new Error('EBADF'), () => 1, ['disconnected']],
  ['a read of one byte', null, () => 1, []],
  ['an empty read', null, () => 0, ['disconnected']],
  ['a read that fails with EIO', null, throwErrno('EIO'), ['disconnected']],
  ['a read that fails with EAGAIN', null, throwErrno('EAGAIN'), []],
] as const) {
  t.test(`${name} ${expected.length > 0 ? 'stops' : 'continues'} polling`, async (t) => {
    const { poller, lossReasons } = await openChannel(t, { readSync });
    poller.emit('readable', pollError);
    await setImmediate();
    t.strictSame(lossReasons, expected);
    t.equal(poller.listenerCount('readable'), 1 - expected.length);
  });
}

t.test('a poll error that is handled after close is not reported', async (t) => {
  const { channel, poller, lossReasons } = await openChannel(t);
  poller.emit('readable', new Error('Canceled'));
  await channel.close();
  await setImmediate();
  t.strictSame(lossReasons, []);
});

for (const [name, writeSync, expected] of [
  ['is complete', () => 2, []],
  ['is partial', () => 1, ['full transmit buffer']],
  ['fails with EAGAIN', throwErrno('EAGAIN'), ['full transmit buffer']],
  ['fails with EIO', throwErrno('EIO'), ['disconnected']],
] as const) {
  t.test(`a write that ${name} reports ${JSON.stringify(expected)}`, async (t) => {
    const { channel, lossReasons } = await openChannel(t, { writeSync });
    channel.send(Buffer.of(1, 2));
    t.strictSame(lossReasons, expected);
  });
}

for (const [message, expectedMessage] of [
  ['Permission denied', /No permission to open .* usually dialout/],
  ['Input/output error', /Cannot open .*: Input\/output error/],
] as const) {
  t.test(`the open error "${message}" is reported with its cause`, async (t) => {
    t.capture(SerialPort.binding, 'open', () => Promise.reject(new Error(message)));
    await t.rejects(openSerialChannel(await openTerminal(t), SETTINGS, {}), expectedMessage);
  });
}

t.test('a regular file is rejected without being opened', async (t) => {
  const getOpenCalls = t.capture(SerialPort.binding, 'open');
  await t.rejects(openSerialChannel(createTemporaryDirectory(t)('file', ''), SETTINGS, {}), /is not a serial port/);
  t.strictSame(getOpenCalls(), []);
});

t.test('an opened descriptor that is not a terminal is closed and rejected', async (t) => {
  const fd = fs.openSync(createTemporaryDirectory(t)('file', ''));
  t.capture(SerialPort.binding, 'open', async () => ({ fd, close: async () => fs.closeSync(fd) }));
  await t.rejects(openSerialChannel(await openTerminal(t), SETTINGS, {}), /is not a serial port/);
  t.throws(() => fs.fstatSync(fd), { code: 'EBADF' });
});
