import t from 'tap';
import { BRIDGES } from '../../../../tree/transport/usb/bridges.ts';
import * as devices from '../../../../tree/transport/usb/usb-devices.ts';
import { openUsbLink, selectBridge } from '../../../../tree/transport/usb/usb-link.ts';

const CP2105 = '10c4:ea70';
const createBridge = (serial, port, id = CP2105) => ({ id, bridge: BRIDGES.get(id), serial, port });

t.test(
  'a bridge is selected by its serial number if that is unique among its type, otherwise by its port',
  async (t) => {
    const bridges = [
      createBridge('A', '1-1'),
      createBridge('A', '1-2', '0403:6010'),
      createBridge('B', '1-3'),
      createBridge('B', '1-4'),
      createBridge(undefined, '1-5'),
    ];
    t.strictSame(
      bridges.map((bridge) => devices.getUniqueSelector(bridge, bridges)),
      [{ serial: 'A' }, { serial: 'A' }, { port: '1-3' }, { port: '1-4' }, { port: '1-5' }],
    );
    t.equal(devices.formatUsbLinkUrl(bridges[0], bridges, 1), 'usb:10c4:ea70?serial=A&interface=1');
  },
);

t.test('selectBridge matches the serial number case-insensitively, and the port exactly', async (t) => {
  const bridges = [createBridge('AB', '1-1'), createBridge('CD', '1-2')];
  t.equal(selectBridge(bridges, CP2105, { serial: 'ab' }, 1).port, '1-1');
  t.equal(selectBridge(bridges, CP2105, { port: '1-2' }, 1).serial, 'CD');
  t.throws(() => selectBridge(bridges, CP2105, {}, 1), /Several bridges match.*serial=AB.*serial=CD/);
  t.throws(
    () => selectBridge(bridges, CP2105, { serial: 'AB', port: '1-2' }, 1),
    /with serial number "AB" at port "1-2" is connected\. Found/,
  );
  t.throws(() => selectBridge([], CP2105, {}, 1), { message: 'No CP2105 is connected. Check the cable.' });
});

for (const [url, expectedMessage] of [
  ['usb:1234:5678', /must be usb:10c4:ea70 .*received "1234:5678"/],
  ['usb:0x403:0x6010', /which interface of the FT2232H/],
  ['usb:10C4:EA70?interface=2', /interface must be an integer from 0 to 1/],
  ['usb:10c4:ea70?baud=1200', /baud must be an integer from 2400 to 921600/],
] as const) {
  t.test(`${url} is rejected`, (t) => t.rejects(openUsbLink(url, {}), expectedMessage));
}
