import t from 'tap';
import { convertLinks } from '../../../tools/import/links.ts';
import { createLinkGraph, createRssiStack } from '../../support/link-graphs.ts';

const createCardStack = (device = '/dev/datadev_0') => [['hardware.axi.AxiMemMap', device]];
const createLaneStack = (destination, device = '/dev/datadev_0') => [
  ['protocols.srp.SrpV3'],
  ['hardware.axi.AxiStreamDma', device, destination],
];
const createTcpStack = (port) => [['protocols.srp.SrpV3'], ['interfaces.stream.TcpClient', 'localhost', port]];
const SRP_V0_STACK = [['protocols.srp.SrpV0']];

const describeDevice = (name, memory, nodes = [], offset = 0) => ({ kind: 'device', name, memory, offset, nodes });
const createMapNode = ({ offset, nodes }) => ({
  offset,
  nodes: nodes && Object.fromEntries(nodes.map((node) => [node.name, createMapNode(node)])),
});

function convertTree(links, children, memory = null) {
  const node = describeDevice('Root', memory, children);
  const map = createMapNode(node);
  return { map, ...convertLinks({ isRoot: true, node, links }, map) };
}

/** Converts a root with one device for each stack. */
function convertStacks(...stacks) {
  const { links, indexes } = createLinkGraph(...stacks);
  const result = convertTree(
    links,
    indexes.map((index, position) => describeDevice(`Device${position}`, index)),
  );
  return { ...result, deviceLinks: Object.values(result.map.nodes).map(({ link }) => link) };
}

t.test("a card is the map's link even if it is not first, and its lanes are relative", async (t) => {
  const { url, map, deviceLinks } = convertStacks(createLaneStack(0x101), createCardStack());
  t.strictSame([url, map.reach, deviceLinks], ['pcie:/dev/datadev_0', 'card', [{ lane: 1, vc: 1 }, undefined]]);
});

t.test("another virtual channel of the map's lane follows the map's lane", async (t) => {
  const { url, map, deviceLinks } = convertStacks(createLaneStack(1), createLaneStack(2), createLaneStack(0x100));
  t.strictSame([url, map.reach], ['pcie:/dev/datadev_0?lane=0&vc=1', 'srp']);
  t.strictSame(deviceLinks, [undefined, { vc: 2 }, { lane: 1, vc: 0 }]);
});

t.test('another card has a URL, and a second mapping of the same card has no link', async (t) => {
  const stacks = [createCardStack(), createCardStack('/dev/b'), createLaneStack(0, '/dev/b'), createCardStack()];
  t.strictSame(convertStacks(...stacks).deviceLinks, [undefined, 'pcie:/dev/b', 'pcie:/dev/b?lane=0&vc=0', undefined]);
});

t.test('a port or destination of the same host is relative, and another host or packetizer has a URL', async (t) => {
  const stacks = [
    ['a', 1, 0],
    ['a', 1, 2],
    ['a', 3, 0],
    ['b', 1, 0],
    ['a', 4, 0, 'Core'],
  ];
  t.strictSame(convertStacks(...stacks.map((args) => createRssiStack(...args))).deviceLinks, [
    undefined,
    { dest: 2 },
    { port: 3, dest: 0 },
    'udp://b:1?packetizer=2&dest=0',
    'udp://a:4?packetizer=1&dest=0',
  ]);
  t.strictSame(convertStacks(createTcpStack(1), createTcpStack(3)).deviceLinks, [undefined, { port: 3 }]);
});

t.test('a device on SRPv0 is omitted with the reason', async (t) => {
  const { map, omissions } = convertStacks(SRP_V0_STACK, createLaneStack(0));
  const reason = 'its registers are accessed through SRPv0, which scamp does not support';
  t.strictSame([Object.keys(map.nodes), map.omitted], [['Device1'], { Device0: reason }]);
  t.strictSame(omissions, [{ path: 'Device0', reason }]);
});

t.test('an application that has only SRPv0 keeps its devices, and has no URL', async (t) => {
  const { url, unsupportedTransport, deviceLinks } = convertStacks(SRP_V0_STACK);
  t.strictSame([url, unsupportedTransport, deviceLinks], [undefined, 'SRPv0', [undefined]]);
});

t.test('a Device class and a Root without links are unchanged', async (t) => {
  const field = { kind: 'remote', name: 'Gain', offset: 0 };
  for (const { map, url } of [convertTree(createLinkGraph([['board']]).links, [field], 0), convertTree([], [field])])
    t.strictSame([Object.keys(map.nodes), map.reach, url], [['Gain'], undefined, undefined]);
});

t.test("a memBase makes a device's offset absolute", async (t) => {
  const children = [describeDevice('Above', 0, [], 0x300), describeDevice('Below', 0, [], 0xfc)];
  const { map, omissions } = convertTree(createLinkGraph(createCardStack()).links, [
    describeDevice('Outer', 0, children, 0x100),
  ]);
  t.equal(map.nodes.Outer.nodes.Above.offset, 0x200);
  t.strictSame(
    omissions.map(({ path }) => path),
    ['Outer.Below'],
  );
});

t.test("a register is never placed in another link's address space", async (t) => {
  const { links } = createLinkGraph(createCardStack(), createLaneStack(0));
  const { omissions } = convertTree(links, [
    describeDevice('Feb', 1, [describeDevice('OnCard', 0)]),
    describeDevice('Detached', null, [{ kind: 'remote', name: 'Gain', offset: 0 }]),
  ]);
  t.strictSame(
    omissions.map(({ path }) => path),
    ['Feb.OnCard', 'Detached.Gain'],
  );
});
