import { statSync, symlinkSync } from 'node:fs';
import t from 'tap';
import { getCardLane, getLinkIdentity, isSharedLink } from '../../../tree/transport/link-identity.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

const identify = (url: string, reach: 'card' | 'srp' = 'srp') => getLinkIdentity(url, reach);

t.test('spellings of one link have one identity', async (t) => {
  const createPath = createTemporaryDirectory(t);
  const device = createPath('datadev_0', '');
  symlinkSync(device, createPath('alias'));
  for (const [first, second] of [
    ['tcp://127.0.0.1:9000', 'TCP://localhost:9000/'],
    ['tcp+mem://127.0.0.1:9000', 'tcp+mem://127.0.0.2:9000?simulator=true'],
    [`pcie:${device}`, `pcie:${createPath('alias')}?Lane=0x0&buffer=8`],
    [`serial:${device}`, `serial:${createPath('alias')}?baud=9600`],
    ['usb:10c4:ea70?interface=1', 'usb:0x10C4:0xEA70?baud=9600&interface=1'],
  ]) {
    t.equal(await identify(first), await identify(second), second);
  }
});

t.test('different ports, lanes and devices have different identities', async (t) => {
  const createPath = createTemporaryDirectory(t);
  const [first, second] = [createPath('datadev_0', ''), createPath('datadev_1', '')];
  const urls = ['tcp://127.0.0.1:1', 'tcp://127.0.0.1:2', `pcie:${first}`, `pcie:${first}?lane=1`, `pcie:${second}`];
  const identities = [...(await Promise.all(urls.map((url) => identify(url)))), await identify(urls[2], 'card')];
  t.equal(new Set(identities).size, identities.length);
});

t.test('a board on a lane has the identity of its card and the lane number', async (t) => {
  const url = `pcie:${createTemporaryDirectory(t)('datadev_0', '')}`;
  t.strictSame(getCardLane(`${url}?lane=3`, 'srp'), { card: await identify(url, 'card'), lane: 3 });
  t.equal(getCardLane(url, 'card'), undefined);
});

t.test('in-process links are not shared', async (t) => {
  t.strictSame(['sim:', 'replay:a', 'image:a', 'udp://127.0.0.1:1'].map(isSharedLink), [false, false, false, true]);
});

t.test('an SRP channel other than 0 is part of the identity', async (t) => {
  t.equal(await identify('udp://127.0.0.1:1?dest=0'), 'udp localhost 1');
  t.equal(await identify('udp://127.0.0.1:1?dest=2'), 'udp localhost 1 dest 2');
});

t.test('a numeric address of another host is its own identity', async (t) => {
  // A numeric address is resolved without a query, and no connection is made.
  t.equal(await identify('tcp://203.0.113.7:1'), 'tcp 203.0.113.7 1');
});

t.test('a device file is identified by its device number', async (t) => {
  t.equal(await identify('serial:/dev/null'), `device ${statSync('/dev/null').rdev}`);
});

t.test('a URL without a host and port is its own identity', async (t) => {
  t.equal(await identify('plugin:board'), 'plugin:board');
});
