import * as fc from 'fast-check';
import t from 'tap';
import { foldMap } from '../../../tools/import/fold.ts';
import { formatMap } from '../../../tools/import/format-map.ts';
import { parseUserMap } from '../../../tree/config/user-map.ts';
import { forEachMember } from '../../../tree/model/definition.ts';
import { removeUndefined } from '../../support/class-descriptions.ts';

function foldNodes(nodes) {
  const classNames = new Map(Object.values(nodes).map((node) => [node, '_Monitor']));
  return removeUndefined(foldMap({ name: 'Top', nodes }, classNames));
}
const getNames = (nodes) => Object.keys(foldNodes(nodes).nodes);
const createFields = (offsetsByName) =>
  Object.fromEntries(Object.entries(offsetsByName).map(([name, offset]) => [name, { offset }]));
const createDevice = (offset, bits = 8) => ({ offset, nodes: { Count: { offset: 0, bits, reset: 1n } } });

t.test('equal members at a constant stride become an array', async (t) => {
  t.strictSame(foldNodes(createFields({ 'A[0][0]': 8, B: 0, 'A[0][1]': 16 })).nodes, {
    'A[0]': { offset: 8, count: 2, stride: 8 },
    B: { offset: 0 },
  });
});

t.test('irregular members keep their names', async (t) => {
  const cases = [
    createFields({ 'A[0]': 0 }),
    createFields({ 'A[1]': 0, 'A[2]': 4 }),
    createFields({ 'A[0]': 4, 'A[1]': 0 }),
    createFields({ 'A[0]': 0, 'A[1]': 4, 'A[2]': 12 }),
    createFields({ 'A[0]': 0, 'A[1]': 4, A: 8 }),
    { 'A[0]': { offset: 0, bit: 0 }, 'A[1]': { offset: 4, bit: 1 } },
    { 'A[0]': { initial: 0 }, 'A[1]': { initial: 0 } },
  ];
  for (const nodes of cases) t.strictSame(getNames(nodes), Object.keys(nodes));
});

t.test('interleaved devices keep their order', async (t) => {
  const nodes = { 'A[0]': createDevice(0), B: createDevice(4), 'A[1]': createDevice(8) };
  t.strictSame(getNames(nodes), ['A[0]', 'B', 'A[1]']);
});

t.test('each repeated device is one block, named after its class', async (t) => {
  const { nodes, blocks } = foldNodes({
    A: createDevice(0),
    B: createDevice(4),
    C: createDevice(8, 4),
    D: createDevice(12, 4),
    E: createDevice(16, 2),
  });
  t.strictSame(
    Object.values(nodes).map(({ block }) => block),
    ['Monitor', 'Monitor', 'Monitor_2', 'Monitor_2', undefined],
  );
  t.strictSame(nodes.B, { offset: 4, block: 'Monitor' });
  t.strictSame(blocks.Monitor_2, { nodes: createDevice(0, 4).nodes });
});

t.test('a device that occurs only inside one block is not a block', async (t) => {
  const createOuter = (offset) => ({ offset, nodes: { Inner: createDevice(0) } });
  t.strictSame(Object.keys(foldNodes({ A: createOuter(0), B: createOuter(4) }).blocks), ['Monitor']);
});

t.test('folding changes no path, address or width', async (t) => {
  const listFields = (device, prefix = '', base = 0, fields = []) => {
    forEachMember(device, (name, member) => {
      if (member.kind === 'device') listFields(member, `${prefix}${name}.`, base + member.offset, fields);
      else fields.push(`${prefix}${name} ${base + member.offset} ${member.bits}`);
    });
    return fields;
  };
  const loadFields = (map) =>
    listFields(parseUserMap(formatMap(map, [])).map)
      .sort()
      .join();
  const nameMembers = (members, stride) => {
    const counts = { A: 0, B: 0 };
    return Object.fromEntries(
      members.map(([name, node], index) => [`${name}[${counts[name]++}]`, { ...node, offset: index * stride }]),
    );
  };
  const generateNodes = (node, stride) =>
    fc
      .array(fc.tuple(fc.constantFrom('A', 'B'), node), { maxLength: 4 })
      .map((members) => nameMembers(members, stride));
  const device = fc.record({ nodes: generateNodes(fc.record({ bits: fc.constantFrom(8, 16) }), 4) });
  const property = fc.property(generateNodes(device, 0x100), (nodes) => {
    const map = { name: 'Top', nodes };
    return loadFields(foldMap(map, new Map())) === loadFields(map);
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 50 }));
});
