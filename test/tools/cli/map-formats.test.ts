import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { formatCHeader, formatMarkdown } from '../../../tools/cli/map-formats.ts';
import { at, device, strobe, uint } from '../../../tree/model/index.ts';

async function listNodes(members) {
  await using root = await open({ board: device('A board', members), offline: true });
  return [root, ...root.find('**', { everywhere: true })];
}

const listDefines = (header) => Array.from(header.matchAll(/^#define (\w+ \w+)$/gm), ([, define]) => define);

t.test('Markdown has a table for each device with registers, and escapes markup', async (t) => {
  const lane = device('A lane', {
    Delay: uint(4, 'a|b', { bits: 8, reset: 0x1f, units: 'ns', volatile: true }),
    Id: uint(8, 'Id'),
  });
  t.strictSame(
    formatMarkdown(await listNodes({ Lane: at(0x100, lane) }))
      .split('\n')
      .filter(Boolean),
    [
      '# Root',
      '## Lane',
      'A lane',
      '| Name | Address | Bits | Type | Reset | Description |',
      '|---|---|---|---|---|---|',
      '| Delay | 0x00000104 | 7:0 | uint8 rw | 0x1f | a\\|b (ns; volatile) |',
      '| Id | 0x00000108 | 31:0 | uint32 rw |  | Id |',
    ],
  );
});

t.test('a field that ends at bit 31 has a mask', async (t) => {
  t.strictSame(listDefines(formatCHeader(await listNodes({ Top: uint(4, 'Top', { bit: 28, bits: 4 }) }))), [
    'ROOT_TOP_ADDR 0x00000004u',
    'ROOT_TOP_SHIFT 28',
    'ROOT_TOP_BITS 4',
    'ROOT_TOP_MASK 0xf0000000u',
  ]);
});

t.test('a field that extends past bit 31 has no mask', async (t) => {
  t.notMatch(formatCHeader(await listNodes({ Wide: uint(0, 'Wide', { bits: 33 }) })), /MASK|LENGTH/);
});

t.test('an array has a length and a stride instead of a mask', async (t) => {
  const header = formatCHeader(await listNodes({ Table: uint(0, 'Table', { bits: 8, length: 3 }) }));
  t.strictSame(listDefines(header).slice(3), ['ROOT_TABLE_LENGTH 3', 'ROOT_TABLE_STRIDE_BITS 8']);
});

t.test('the header of a subtree has the prefix SCAMP', async (t) => {
  const nodes = await listNodes({ Id: uint(0, 'Id') });
  t.match(formatCHeader(nodes.filter(({ name }) => name === 'Id')), /^#ifndef SCAMP_REGISTERS_H\n/);
});

t.test('two paths with one C identifier are rejected', async (t) => {
  const nodes = await listNodes({ A_B: uint(0, 'First'), A: device('A', { B: uint(4, 'Second') }) });
  t.throws(() => formatCHeader(nodes), /A_B and A.B both map to the C identifier ROOT_A_B/);
});

t.test('the exports list each range of a split field, and its byte order', async (t) => {
  const ranges = [
    { offset: 12, bits: 4 },
    { offset: 4, bit: 20, bits: 12 },
  ];
  const nodes = await listNodes({ A: uint(ranges, 'Split', { byteOrder: 'big' }) });
  t.match(formatMarkdown(nodes), '| A | 0x00000004 | 3:0 at +0x8, 31:20 | uint16 rw |  | Split (big-endian) |');
  t.strictSame(
    listDefines(formatCHeader(nodes)).map((define) => define.replace(/^\w+?_A_/, '')),
    [
      ['BITS 16', 'RANGE_COUNT 2'],
      ['RANGE0_ADDR 0x0000000cu', 'RANGE0_SHIFT 0', 'RANGE0_BITS 4', 'RANGE0_MASK 0x0000000fu'],
      ['RANGE1_ADDR 0x00000004u', 'RANGE1_SHIFT 20', 'RANGE1_BITS 12', 'RANGE1_MASK 0xfff00000u'],
      ['BIG_ENDIAN 1'],
    ].flat(),
  );
});

t.test('names that are not identifiers have distinct C macros', async (t) => {
  const lane = device('', { Data: uint(0, ''), _Data: uint(4, ''), '3W[3:0]': strobe(8, '', { bits: 8, value: 5 }) });
  const header = formatCHeader(await listNodes({ Lane: lane }));
  for (const macro of ['LANE_DATA_ADDR', 'LANE__DATA_ADDR', 'LANE_3W_3_0_VALUE 0x00000005u']) t.match(header, macro);
});
