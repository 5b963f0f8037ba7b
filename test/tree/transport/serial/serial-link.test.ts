import { existsSync } from 'node:fs';
import { SerialPort } from 'serialport';
import t from 'tap';
import { wallClock } from '../../../../tree/base/clock.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { serveUart } from '../../../../tree/transport/serial/pty-server.ts';
import { openSerialLink } from '../../../../tree/transport/serial/serial-link.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { createTestBus } from '../test-board.ts';

const OPTIONS = { clock: wallClock, timeoutMs: 5000, reach: 'srp' } as const;

const waitForStatusChange = (link) => new Promise((resolve) => link.status.onChange(resolve));

t.test('a path that is empty, missing or not a terminal is rejected with its cause', async (t) => {
  const createFile = createTemporaryDirectory(t);
  await t.rejects(openSerialLink('serial:', OPTIONS), /requires a device path/);
  await t.rejects(openSerialLink(`serial:${createFile('missing')}`, OPTIONS), /does not exist/);
  await t.rejects(openSerialLink(`serial:${createFile('regular', '')}`, OPTIONS), /is not a serial port/);
});

t.test('a port has one user at a time', async (t) => {
  const server = await serveUart(createTestBus());
  const link = await openSerialLink(server.url, OPTIONS);
  t.after(() => link.close().then(() => server.close()));
  await t.rejects(openSerialLink(server.url, OPTIONS), /is in use by another program/);
});

t.test('the link reconnects through a recreated symbolic link', async (t) => {
  const alias = createTemporaryDirectory(t)('tty');
  const firstServer = await serveUart(createTestBus(), alias);
  const link = await openSerialLink(firstServer.url, OPTIONS);
  await link.bus.write(4, Uint32Array.of(7));
  const [error] = await Promise.all([waitForStatusChange(link), firstServer.close()]);
  t.match(error.reason, /was disconnected/);
  t.equal(existsSync(alias), false);
  const secondServer = await serveUart(createTestBus(), alias);
  t.after(() => link.close().then(() => secondServer.close()));
  while (link.status.error) await waitForStatusChange(link);
  t.strictSame(await link.bus.read(4, 1), Uint32Array.of(0));
});

t.test('a server does not replace a regular file with its symbolic link', async (t) => {
  await t.rejects(
    serveUart(createTestBus(), createTemporaryDirectory(t)('tty', 'text')),
    /Cannot create the symbolic link/,
  );
});

t.test('a pseudo-terminal without a symbolic link is not reopened', async (t) => {
  const server = await serveUart(createTestBus());
  t.after(() => server.close());
  const clock = new VirtualClock('manual');
  const getOpenCalls = t.capture(SerialPort.binding, 'open', Reflect.get(SerialPort.binding, 'open'));
  const link = await openSerialLink(server.url, { ...OPTIONS, clock });
  t.after(() => link.close());
  const { poller } = await getOpenCalls()[0].returned;
  await Promise.all([waitForStatusChange(link), poller.emit('readable', new Error('EBADF'))]);
  while (!link.status.error?.reason.includes('has exited') && clock.nowMs() < 5000) await clock.advance(50);
  t.match(link.status.error?.reason, /served the pseudo-terminal .* has exited/);
});
