import t from 'tap';
import {
  getDefaultReach,
  getScheme,
  parseHostAndPort,
  parseIntegerOption,
  parseLinkUrl,
} from '../../../tree/transport/link-url.ts';

const parseLane = (query: string) => parseIntegerOption(parseLinkUrl(`pcie:?${query}`, ['lane']), 'lane', 1, 16);
const parseAddress = (target: string) => parseHostAndPort(parseLinkUrl(`tcp://${target}`, []));

t.test('the scheme and the option names are case-insensitive, and the target is not escaped', async (t) => {
  t.strictSame(parseLinkUrl('Image:/é x.json?STOPBITS=2', ['baud', 'stopBits']), {
    scheme: 'image',
    target: '/é x.json',
    options: new Map([['stopBits', '2']]),
  });
  t.equal(getScheme('/dev/datadev_0'), '');
});

t.test('an unknown or duplicate option is rejected', async (t) => {
  t.throws(() => parseLane('lame=1'), /has no option "lame".*lane/);
  t.throws(() => parseLane('lane=1&LANE=1'), /duplicate option lane/);
});

t.test('an integer option is decimal or hexadecimal, within inclusive bounds', async (t) => {
  t.strictSame(['', 'lane=1', 'lane=0x10'].map(parseLane), [undefined, 1, 16]);
  for (const text of ['0', '17', '1.5', '', '1e1']) t.throws(() => parseLane(`lane=${text}`), /from 1 to 16; received/);
});

t.test('an address has a host name or a bracketed IPv6 address, and a port from 1 to 65535', async (t) => {
  t.strictSame(parseAddress('localhost:1/'), { host: 'localhost', port: 1 });
  t.strictSame(parseAddress('[::1]:65535'), { host: '::1', port: 65_535 });
  for (const target of ['localhost', 'localhost:0', 'localhost:65536', ':80'])
    t.throws(() => parseAddress(target), { kind: 'input' });
});

t.test('the default reach is SRP only if the URL has a lane', async (t) => {
  t.strictSame(['pcie:?buffer=1', 'pcie:?Lane=0'].map(getDefaultReach), ['card', 'srp']);
});
