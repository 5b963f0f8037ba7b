import t from 'tap';
import { getStableName, listSerialPorts } from '../../../../tree/transport/serial/serial-ports.ts';
import { mockSysfs } from '../mock-sysfs.ts';

t.test('consoles and legacy ports without a UART are not listed', async (t) => {
  const root = mockSysfs(t, {
    '/sys/class/tty/console/dev': '5:1',
    '/sys/class/tty/ttyTest0/device/uevent': '',
    '/sys/class/tty/ttyTest0/type': '0',
    '/sys/class/tty/ttyTest1/device/driver': { target: '/sys/drivers/cp210x' },
    '/sys/drivers/cp210x/uevent': '',
  });
  t.strictSame(listSerialPorts(), [
    {
      path: '/dev/ttyTest1',
      stablePath: undefined,
      driver: 'cp210x',
      sysfsDirectory: `${root}/sys/class/tty/ttyTest1/device`,
    },
  ]);
});

t.test('the stable name is the symbolic link that resolves to the same existing device', async (t) => {
  const root = mockSysfs(t, {
    '/dev/ttyUSB0': '',
    '/dev/ttyUSB1': '',
    '/dev/serial/by-id/a': { target: '/dev/removed' },
    '/dev/serial/by-id/b': { target: '/dev/ttyUSB0' },
    '/dev/serial/by-id/c': { target: '/dev/ttyUSB1' },
  });
  t.equal(getStableName(`${root}/dev/ttyUSB1`), '/dev/serial/by-id/c');
  t.equal(getStableName(`${root}/dev/ttyUSB2`), undefined);
});
