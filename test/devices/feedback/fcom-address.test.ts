import t from 'tap';
import { parseFcomAddress } from '../../../devices/feedback/fcom-address.ts';

const GROUP_ID = 0x149;

for (const [text, host, port, isMulticast] of [
  ['localhost', '127.0.0.1', 4586, false],
  [' 127.0.1.2:65535 ', '127.0.1.2', 65_535, false],
  ['239.219.8.0:1', '239.219.9.73', 1, true],
]) {
  t.test(`"${text}" maps a group to ${host}:${port}`, async (t) => {
    const address = parseFcomAddress(text);
    t.strictSame([address.getHost(GROUP_ID), address.port, address.isMulticast], [host, port, isMulticast]);
  });
}

t.test('a host name, an IPv6 address and a port above 65535 are rejected', async (t) => {
  for (const text of ['', 'host:1', '::1', '127.0.0.1:65536']) t.throws(() => parseFcomAddress(text), /not an IPv4/);
});

t.test('the low 11 bits of a multicast prefix must be 0', async (t) => {
  for (const text of ['239.219.12.0', '239.219.8.1']) t.throws(() => parseFcomAddress(text), /low 11 bits/);
});
