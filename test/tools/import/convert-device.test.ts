import t from 'tap';
import { convertClass } from '../../../tools/import/convert-device.ts';
import {
  describeClass,
  describeDevice,
  describeVariable,
  encodeInteger,
  removeUndefined,
} from '../../support/class-descriptions.ts';

const convertNodes = (...nodes) => removeUndefined(convertClass(describeClass(nodes)));
const getReason = (...nodes) =>
  convertNodes(...nodes)
    .omissions.map(({ path, reason }) => `${path}: ${reason}`)
    .join();
const getNotes = (...nodes) =>
  convertNodes(...nodes)
    .notes.map(({ path, message }) => `${path}: ${message}`)
    .join();
const BRIDGE = describeDevice('Bridge', [], { class: 'AxiLiteMasterProxy', offset: 0x7000 });
const describeProxied = (memoryOwner, nodes = []) =>
  describeDevice('Sensor', nodes, { memory: '_ProxySlave', memoryOwner, offset: 0x40 });

t.test('groups become keys, except those that a node inherits from its device', async (t) => {
  const groups = ['Hidden', 'NoConfig'];
  const { map } = convertNodes(
    describeDevice('Core', [describeVariable('A', { groups })], { groups, offset: 8, description: ' Two\n  lines ' }),
  );
  t.strictSame(map.nodes.Core, {
    offset: 8,
    description: 'Two lines',
    hidden: true,
    config: false,
    nodes: { A: { offset: 0, bit: 0, bits: 32, type: 'uint' } },
  });
});

t.test("the class's own NoConfig applies to the map, which is never hidden", async (t) => {
  const { map } = convertClass(describeClass([], { groups: ['Hidden', 'NoConfig'] }));
  t.strictSame(removeUndefined(map), { name: 'Top', config: false, nodes: {} });
});

t.test('a configuration does not write a block whose variables all have bulkOpEn=False', async (t) => {
  const { nodes } = convertNodes(
    describeVariable('Shared', { bits: 8, isBulk: false }),
    describeVariable('Setting', { bit: 8, bits: 8 }),
    describeVariable('Fifo', { offset: 4, isBulk: false }),
  ).map;
  t.strictSame(
    Object.values(nodes).map(({ config }) => config),
    [undefined, undefined, false],
  );
});

t.test('commands and software nodes are left to their translators', async (t) => {
  const { map, omissions } = convertNodes(
    describeVariable('Fire', { isCommand: true }),
    describeVariable('Volts', { kind: 'link' }),
  );
  t.strictSame([map.nodes, omissions], [{}, []]);
});

t.test('a disabled device is excluded from bulk reads', async (t) => {
  const device = describeDevice('Sfp', [], { isEnabled: false });
  t.equal(convertNodes(device).map.nodes.Sfp.bulk, false);
  t.match(getNotes(device), /^Sfp: Disabled in Rogue/);
});

t.test('behavior that scamp does not reproduce is listed for review', async (t) => {
  t.match(getNotes(describeDevice('Adc', [], { overrides: ['writeBlocks'] })), /^Adc: .*overrides writeBlocks/);
  t.match(getNotes(describeVariable('Fifo', { isBulk: false })), /^Fifo: bulkOpEn=False/);
  t.match(getNotes(describeVariable('Gain', { default: encodeInteger(3) })), /^Gain: Rogue writes its default/);
  t.match(
    getNotes(describeVariable('Key', { mode: 'WO', minimum: encodeInteger(1) })),
    /^Key: Write-only with no valid default/,
  );
  t.equal(getNotes(describeVariable('Plain')), '');
});

t.test("a device behind an AxiLiteMasterProxy has the proxy's offset from its parent", async (t) => {
  const { map } = convertNodes(BRIDGE, describeDevice('Group', [describeProxied('Bridge')], { offset: 0x1000 }));
  t.strictSame(map.nodes.Group.nodes.Sensor, { offset: 0x40, proxy: { type: 'axi-lite', offset: 0x6000 }, nodes: {} });
});

t.test('the offset of a device whose memBase is another device is relative to that device', async (t) => {
  const alias = describeDevice('Alias', [], { memory: 'Core', memoryOwner: 'Core', offset: 4 });
  t.equal(convertNodes(describeDevice('Core', [], { offset: 0x100 }), alias).map.nodes.Alias.offset, 0x104);
  const group = describeDevice('Group', [alias], { offset: 0x200 });
  t.match(getReason(describeDevice('Core', [], { offset: 0x100 }), group), /^Group.Alias: its address 0x104 is below/);
});

t.test('a device whose transactions run in Python is omitted', async (t) => {
  t.match(getReason(describeDevice('Qsfp'), describeProxied('Qsfp')), /^Sensor: it is behind the proxy of Qsfp/);
  t.match(getReason(describeProxied(null)), /^Sensor: it is behind _ProxySlave/);
  t.match(
    getReason(describeDevice('Spd', [], { overrides: ['_doTransaction'] })),
    /^Spd: Spd implements its transactions/,
  );
  const { omissions } = convertClass(
    describeClass([describeVariable('A'), describeDevice('B')], { overrides: ['_doTransaction'] }),
  );
  t.strictSame(
    omissions.map(({ path }) => path),
    ['A', 'B'],
  );
});

t.test('an address must be aligned and have 32 bits', async (t) => {
  t.equal(getReason(describeDevice('Last', [describeVariable('A')], { offset: 0xffff_fffc })), '');
  t.match(
    getReason(describeDevice('Last', [describeVariable('A', { offset: 4 })], { offset: 0xffff_fffc })),
    /^Last.A: its address exceeds/,
  );
  t.match(getReason(describeDevice('Ddr', [], { offset: 2 ** 32 })), /^Ddr: its address 0x100000000 exceeds 32 bits/);
  t.match(getReason(describeDevice('Odd', [], { offset: 2 })), /^Odd: its address 0x2 is not a multiple of 4/);
  t.throws(() => convertClass(describeClass([], { offset: 2 })), /offset of Top must be a multiple of 4; received 0x2/);
});

t.test('a name or a width that the map format rejects omits only that node', async (t) => {
  t.equal(getReason(describeVariable('3WIRE[3:0]'), describeVariable('A B')), 'A B: its name is not valid in a path');
  t.match(getReason(describeVariable('Wide', { base: 'Fixed', bits: 64 })), /^Wide: .*at most 53 bits/);
});

t.test('an excluded path is omitted with its reason', async (t) => {
  const { omissions } = convertClass(describeClass([describeVariable('A')]), new Map([['A', 'it differs']]));
  t.strictSame(omissions, [{ path: 'A', reason: 'it differs' }]);
});

t.test("the map's name is an identifier", async (t) => {
  t.equal(convertClass(describeClass([], { name: '_Lane[0]' })).map.name, 'Lane_0');
});
