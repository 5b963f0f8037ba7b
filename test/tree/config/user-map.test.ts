import t from 'tap';
import { loadUserMap } from '../../../tree/config/user-map.ts';
import { openSourceBoard } from '../../support/source-board.ts';
import { writeYamlFile } from '../../support/yaml-files.ts';

const loadNodes = (t, nodes, url) => loadUserMap(writeYamlFile(t, `name: Top\nnodes: { ${nodes} }\n`), url);

for (const [title, nodes, message] of [
  ['overlapping fields', 'A: { offset: 0 }, B: { offset: 0, bit: 3 }', /B overlaps A/],
  ['a field beyond the address space', 'A: { offset: 0xfffffffc, bits: 64 }', /32-bit address space/],
  ['a stride without a count', 'A: { offset: 0, stride: 4 }', /no "count"/],
  ['a device array without a stride', 'D: { count: 2, nodes: { A: { offset: 0 } } }', /requires a "stride"/],
  ['a device key on a field', 'A: { offset: 0, scale: 2 }', /cannot have "scale"/],
  ['a hook that is not a command', 'D: { hooks: { Initialize: A }, nodes: { A: { offset: 0 } } }', /no command "A"/],
  ['a bank of one member', 'S: { offset: 0 }, D: { bank: S, count: 1, nodes: {} }', /2 or more/],
  [
    'a narrow selector',
    'S: { offset: 0, bits: 1 }, D: { bank: S, count: 3, nodes: {} }',
    /selector of D .* represent 2/,
  ],
  ['an unknown source field', 'V: { from: A }', /no "A"/],
  ['a scale of 0', 'A: { offset: 0 }, V: { from: A, scale: 0 }', /nonzero scale; received A and 0/],
  ['a write-only source field', 'A: { offset: 0, access: wo }, V: { from: A }', /A is write-only/],
  ['a step on a read-only field', 'A: { offset: 0, access: ro }, C: { steps: [A: 1] }', /A is read-only/],
  ['a step that writes 0 to a command', 'A: { offset: 0, kind: pulse }, C: { steps: [A: 0] }', /write A: 1/],
  ['a misaligned offset', 'A: { offset: 2 }', /input.yml:2:23: "offset" .*multiple of 4/],
  ['an unknown key', 'A: { ofset: 0 }', /no "ofset".*offset/],
  ['a key repeated in another case', 'A: { offset: 0, Offset: 4 }', /Duplicate key "offset"/],
  ['a list as an integer', 'A: { offset: [0] }', /"offset" .* a list/],
  ['an unknown access mode', 'A: { offset: 0, access: rx }', /"access" .*"rx"/],
  ['a bank with a stride', 'S: { offset: 0 }, D: { bank: S, count: 2, stride: 4, nodes: {} }', /no "stride"/],
  ['a read-only selector', 'S: { offset: 0, access: ro }, D: { bank: S, count: 2, nodes: {} }', /selector of D/],
  ['an array as a selector', 'S: { offset: 0, length: 2 }, D: { bank: S, count: 2, nodes: {} }', /selector of D/],
  ['a selector in two words', 'S: { offset: 0, bit: 31, bits: 2 }, D: { bank: S, count: 2, nodes: {} }', /selector/],
  ['a device as a source', 'A: { nodes: {} }, V: { from: A }', /"A" is a device/],
  ['a boolean source', 'A: { offset: 0, type: bool }, V: { from: A }', /readable numeric field/],
  ['an array as a source', 'A: { offset: 0, length: 2 }, V: { from: A }', /A is an array/],
  ['a source wider than a double', 'A: { offset: 0, bits: 1024 }, V: { from: A }', /at most 1023 bits; A has 1024/],
  ['a field key on a device', 'D: { nodes: {}, bits: 1 }', /D has "nodes", and so cannot have "bits"/],
  ['a field key on a derived value', 'A: { offset: 0 }, V: { from: A, bits: 1 }', /V has "from"/],
  ['a field key on a command', 'C: { steps: [sleep: 1], bits: 1 }', /C has "steps"/],
  [
    'overlapping devices',
    'D: { count: 2, stride: 4, nodes: { A: { offset: 0, bits: 64 } } }',
    /D\[1\].A overlaps D\[0\].A/,
  ],
]) {
  t.test(`a map with ${title} is rejected`, async (t) => {
    t.throws(() => loadNodes(t, nodes), { message });
  });
}

t.test('a read-only field and a write-only field may share bits', async (t) => {
  const { map } = loadNodes(t, 'A: { offset: 0, access: ro }, B: { offset: 0, access: wo }');
  t.strictSame(Object.keys(map.nodes), ['A', 'B']);
});

t.test('the default stride of a field array is the field size', async (t) => {
  const { map } = loadNodes(t, 'A: { offset: 16, bits: 64, count: 3 }');
  t.strictSame(
    map.nodes.A.map(({ offset }) => offset),
    [16, 24, 32],
  );
});

t.test('keys and enumerated values are case-insensitive', async (t) => {
  t.hasStrict(loadNodes(t, 'A: { OFFSET: 0x10, Access: RO }').map.nodes.A, { offset: 16, access: 'ro' });
});

t.test('a link with a lane selects SRPv3', async (t) => {
  t.equal(loadNodes(t, 'A: { offset: 0 }', 'pcie:0?lane=1').reach, 'srp');
});

for (const [title, nodes] of [
  ['a field in the last word of the address space', 'A: { offset: 0xfffffffc }'],
  ['a declared overlap', 'A: { offset: 0 }, B: { offset: 0, overlap: true }'],
  ['one device without a stride', 'D: { count: 1, nodes: {} }'],
  ['a 1-bit selector of 2 banks', 'S: { offset: 0, bit: 31 }, D: { bank: S, count: 2, nodes: { A: { offset: 4 } } }'],
  ['a source of 1023 bits', 'A: { offset: 0, bits: 1023 }, V: { from: A }'],
  ['a strobe as a hook', 'D: { hooks: { Initialize: A }, nodes: { A: { offset: 0, kind: strobe } } }'],
  ['a command as a hook', 'D: { hooks: { Initialize: C }, nodes: { C: { steps: [sleep: 1] } } }'],
]) {
  t.test(`a map with ${title} is accepted`, async (t) => {
    t.equal(loadNodes(t, nodes).reach, 'card');
  });
}

const openNodes = (t, nodes, options) => openSourceBoard(t, loadNodes(t, nodes).map, options);

for (const [type, expectedSource] of [
  ['type: int', 2],
  ['type: float', 1.75],
  ['fraction: 2', 1.75],
]) {
  t.test(`a derived value converts to and from a source with ${type}`, async (t) => {
    const root = await openNodes(t, `V: { from: A, scale: 4, add: 1 }, A: { offset: 0, ${type} }`);
    await root.V.set(8);
    t.strictSame([await root.A.get(), await root.V.get()], [expectedSource, 4 * expectedSource + 1]);
  });
}

t.test('a derived value inherits the access and the confirmation of its source', async (t) => {
  const root = await openNodes(t, 'A: { offset: 0, access: ro, confirm: Loss. }, V: { from: A }');
  t.hasStrict(root.V.info, { access: 'ro', confirm: 'Loss.' });
});

t.test("a command runs its steps in order, and inherits their fields' confirmations", async (t) => {
  const writtenPaths = [];
  const root = await openNodes(
    t,
    'C: { steps: [A: 3, sleep: 20, F: 1] }, A: { offset: 0 }, F: { offset: 4, kind: strobe, confirm: Loss. }',
    { trace: ({ op, at }) => op === 'write' && writtenPaths.push(at) },
  );
  await root.C.exec();
  t.strictSame(writtenPaths, ['A', 'F']);
  t.equal(root.tree.clock.nowMs(), 20);
  t.equal(root.C.info.confirm, 'Loss.');
});

t.test('fields inherit safe from their devices', async (t) => {
  const { map } = loadNodes(t, 'D: { safe: true, nodes: { A: { offset: 0 }, B: { offset: 4, safe: false } } }');
  t.hasStrict(map.nodes.D.nodes, { A: { safe: true }, B: { safe: false } });
});

t.test('a command inherits losesHome from the fields of its steps', async (t) => {
  const { map } = loadNodes(t, 'A: { offset: 0, losesHome: true }, C: { steps: [A: 1] }, D: { steps: [sleep: 1] }');
  t.hasStrict(map.nodes, { C: { losesHome: true }, D: { losesHome: undefined } });
});
