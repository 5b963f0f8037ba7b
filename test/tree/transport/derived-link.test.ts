import t from 'tap';
import { UnavailableError } from '../../../tree/base/errors.ts';
import { deriveLinkUrl } from '../../../tree/transport/derived-link.ts';

t.test('a relative link replaces only its own parts of the URL', async (t) => {
  const cases = [
    ['pcie:/dev/datadev_1', { lane: 2, vc: 0 }, 'pcie:/dev/datadev_1?lane=2&vc=0'],
    ['pcie:/dev/datadev_1?Lane=3&VC=1&buffer=8', { vc: 2 }, 'pcie:/dev/datadev_1?Lane=3&buffer=8&vc=2'],
    ['udp://localhost:8192?packetizer=2&dest=0', { dest: 1 }, 'udp://localhost:8192?packetizer=2&dest=1'],
    ['udp://[::1]:8192?packetizer=2&dest=4&streamPort=9', { port: 8200 }, 'udp://[::1]:8200?packetizer=2'],
    ['tcp://localhost:9000/?simulator=true&drain=1', { port: 9100 }, 'tcp://localhost:9100?simulator=true'],
    ['tcp+mem://localhost:8000?simulator=true', { lane: 1, vc: 2 }, 'tcp://localhost:8518?simulator=true'],
    [
      'tcp+mem://localhost:80?simulator=true&laneStride=8',
      { lane: 1 },
      'tcp://localhost:90?simulator=true&laneStride=8',
    ],
    ['serial:/dev/ttyUSB0', 'tcp://localhost:1', 'tcp://localhost:1'],
  ];
  for (const [mapUrl, link, expected] of cases) t.equal(deriveLinkUrl(mapUrl, link, 'Feb'), expected);
});

t.test('an emulated or recorded map never yields a hardware URL', async (t) => {
  const deriveUrl = (mapUrl) => deriveLinkUrl(mapUrl, 'tcp://localhost:1', 'Feb');
  t.equal(deriveUrl('sim:'), 'sim:');
  t.equal(deriveUrl('image:a.json'), 'image:a.json?board=Feb');
  t.equal(deriveUrl('replay:a.jsonl?board=Camera'), 'replay:a.jsonl?board=Camera.Feb');
});

t.test("a link that the map's scheme does not support is unavailable", async (t) => {
  t.throws(() => deriveLinkUrl('tcp+mem://localhost:1', { lane: 1 }, 'Feb'), /\(lane 1\) requires .* a pcie link/);
  t.throws(() => deriveLinkUrl('tcp://localhost:1', { dest: 1 }, 'Feb'), /a udp link; it is on tcp:/);
  t.throws(() => deriveLinkUrl('custom:', { port: 1 }, 'Feb'), UnavailableError);
});

t.test('a URL without remaining options has no question mark', async (t) => {
  t.equal(deriveLinkUrl('udp://localhost:1?dest=4', { port: 2 }, 'Feb'), 'udp://localhost:2');
});

t.test('only a simulated memory bridge has lanes', async (t) => {
  t.throws(() => deriveLinkUrl('tcp://localhost:1?simulator=true', { lane: 1 }, 'Feb'), /a pcie link/);
  t.equal(
    deriveLinkUrl('tcp+mem://localhost:1?simulator=true', { port: 7 }, 'Feb'),
    'tcp+mem://localhost:7?simulator=true',
  );
});
