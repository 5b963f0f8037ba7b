import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import t from 'tap';
import {
  getBroadcastAddresses,
  parseClientSettings,
  parseServerSettings,
} from '../../../../tree/server/channel-access/environment.ts';

const ETHERNET = { family: 'IPv4', internal: false, address: '192.0.2.7', netmask: '255.255.255.0' };
const INTERFACES = {
  lo: [{ family: 'IPv4', internal: true, address: '127.0.0.1', netmask: '255.0.0.0' }],
  eth0: [ETHERNET, { family: 'IPv6', internal: false, address: '2001:db8::1', netmask: 'ffff::' }],
  eth1: [{ ...ETHERNET, address: '198.51.100.1', netmask: '255.255.255.128' }],
};
os.networkInterfaces = () => INTERFACES;
syncBuiltinESMExports();

t.test('broadcast addresses exclude loopback and IPv6', async (t) => {
  t.strictSame(getBroadcastAddresses('0.0.0.0'), ['192.0.2.255', '198.51.100.127']);
  t.strictSame(getBroadcastAddresses(ETHERNET.address), ['192.0.2.255']);
  t.strictSame(getBroadcastAddresses('127.0.0.1'), []);
});

t.test('by default a server and its beacons are on loopback', async (t) => {
  t.strictSame(parseServerSettings({}), {
    port: 5064,
    interfaces: ['127.0.0.1'],
    beacons: [{ host: '127.0.0.1', port: 5065 }],
    beaconPeriodMs: 15_000,
    ignored: [],
  });
});

t.test('a server variable overrides the client variable unless it is blank', async (t) => {
  t.equal(parseServerSettings({ EPICS_CAS_SERVER_PORT: '65535', EPICS_CA_SERVER_PORT: '1' }).port, 65_535);
  t.equal(parseServerSettings({ EPICS_CAS_SERVER_PORT: ' ', EPICS_CA_SERVER_PORT: '1' }).port, 1);
});

t.test('automatic beacons use the broadcast address of each interface, and can be disabled', async (t) => {
  const env = { EPICS_CAS_INTF_ADDR_LIST: ETHERNET.address, EPICS_CAS_BEACON_ADDR_LIST: 'a:1' };
  const listBeaconHosts = (changes) => parseServerSettings({ ...env, ...changes }).beacons.map(({ host }) => host);
  t.strictSame(listBeaconHosts({}), ['a', '192.0.2.255']);
  t.strictSame(listBeaconHosts({ EPICS_CA_AUTO_ADDR_LIST: ' No ' }), ['a']);
});

t.test('a client searches the listed addresses, loopback and the broadcast addresses', async (t) => {
  t.strictSame(
    parseClientSettings({ EPICS_CA_ADDR_LIST: ' a  b:65535 ' }).searchAddresses.map(
      ({ host, port }) => `${host}:${port}`,
    ),
    ['a:5064', 'b:65535', '127.0.0.1:5064', '192.0.2.255:5064', '198.51.100.127:5064'],
  );
  t.strictSame(parseClientSettings({ EPICS_CA_AUTO_ADDR_LIST: 'NO' }), { searchAddresses: [], nameServers: [] });
});

for (const [name, values] of [
  ['EPICS_CA_SERVER_PORT', ['0', '65536', 'ca']],
  ['EPICS_CA_ADDR_LIST', ['a:0', 'a:65536', 'a/b']],
]) {
  t.test(`the error for an invalid ${name} names the variable and the value`, async (t) => {
    for (const value of values)
      t.throws(() => parseClientSettings({ [name]: value }), new RegExp(`^${name} must .*; received "${value}"`));
  });
}
