import t from 'tap';
import { checkDeviceLink, listAddressSpaces, replaceLinkedDevices } from '../../../tree/model/address-spaces.ts';
import { device } from '../../../tree/model/index.ts';

const createLinkedDevice = (link, nodes = {}) => device('', nodes, { link });
const map = device('', {
  Feb: [createLinkedDevice({ lane: 0, vc: 1 }, { Inner: createLinkedDevice('pcie:/dev/b') })],
  Group: device('', { Same: createLinkedDevice({ vc: 1, lane: 0 }) }),
});

t.test('devices with equal links are one address space, named by the first', async (t) => {
  const spaces = listAddressSpaces({ map });
  t.strictSame(
    spaces.map(({ name, definition }) => [name, definition.reach, Object.keys(definition.map.nodes).length]),
    [
      ['Feb[0]', 'srp', 2],
      ['Feb[0].Inner', 'card', 1],
    ],
  );
});

t.test('replaceLinkedDevices replaces nested devices in a copy', async (t) => {
  const { nodes } = replaceLinkedDevices(map, (linked) => ({ ...linked, hidden: true }));
  t.strictSame([nodes.Feb[0].hidden, nodes.Feb[0].nodes.Inner.hidden, nodes.Group.hidden], [true, true, undefined]);
  t.equal(map.nodes.Feb[0].hidden, undefined);
});

t.test('each key of a relative link has a range, and the keys of two schemes cannot be mixed', async (t) => {
  for (const link of [{ lane: 0, vc: 255 }, { port: 1 }, { port: 65_535, dest: 0 }])
    t.doesNotThrow(() => checkDeviceLink({ link }, 'Feb'));
  for (const link of [
    {},
    { vc: 256 },
    { lane: -1 },
    { lane: 0.5 },
    { port: 0 },
    { lane: 0, port: 1 },
    { lane: 0, a: 0 },
  ])
    t.throws(() => checkDeviceLink({ link }, 'Feb'), /The link of Feb must have lane/);
});

t.test('a URL must be that of a hardware link', async (t) => {
  for (const link of ['sim:', 'IMAGE:a.json', 'replay:a', 'lane=1', ''])
    t.throws(() => checkDeviceLink({ link }, 'Feb'), /must be the URL of a hardware link/);
});

t.test('a linked device cannot be a bank', async (t) => {
  t.throws(() => checkDeviceLink({ link: { lane: 0 }, bank: 'Select' }, 'Feb'), /cannot be a bank/);
});
