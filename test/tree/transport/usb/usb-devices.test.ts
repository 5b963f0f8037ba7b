import t from 'tap';
import { usb } from 'usb';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { BRIDGES } from '../../../../tree/transport/usb/bridges.ts';
import { listUsbBridges } from '../../../../tree/transport/usb/usb-devices.ts';
import { openUsbLink } from '../../../../tree/transport/usb/usb-link.ts';
import { mockSysfs } from '../mock-sysfs.ts';

const DEVICES = '/sys/bus/usb/devices';
const ENTRIES = {
  [`${DEVICES}/1-1`]: { target: '/sys/devices/removed' },
  [`${DEVICES}/1-2/idVendor`]: '1d6b',
  [`${DEVICES}/1-2/idProduct`]: '0002',
  [`${DEVICES}/1-3/idVendor`]: '10c4',
  [`${DEVICES}/1-3/idProduct`]: 'ea70',
  [`${DEVICES}/1-3/serial`]: 'AB',
  [`${DEVICES}/1-3/busnum`]: '1',
  [`${DEVICES}/1-3/devnum`]: '12',
};

t.test('removed and unsupported devices are not listed', async (t) => {
  const root = mockSysfs(t, ENTRIES);
  const id = '10c4:ea70';
  const sysfsDirectory = `${root}${DEVICES}/1-3`;
  t.strictSame(listUsbBridges(), [
    { id, bridge: BRIDGES.get(id), serial: 'AB', port: '1-3', bus: 1, address: 12, sysfsDirectory },
  ]);
});

t.test('a link does not select a bridge of another type', async (t) => {
  t.capture(usb, 'getDevices', async () => []);
  mockSysfs(t, ENTRIES);
  await t.rejects(
    openUsbLink('usb:0403:6010?interface=1', { clock: new VirtualClock('manual') }),
    /No FT2232H is connected\. Check the cable/,
  );
});
