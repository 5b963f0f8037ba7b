import t from 'tap';
import { parse } from 'yaml';
import { formatMap } from '../../../tools/import/format-map.ts';

const formatField = (field) =>
  formatMap({ name: 'Top', nodes: { A: field } }, [])
    .trim()
    .split('\n')
    .at(-1)
    .trim();

t.test('a field is one line, with a hex offset and without default keys', async (t) => {
  t.equal(
    formatField({ description: 'Count', type: 'uint', offset: 16, bit: 0, bits: 32 }),
    'A: { offset: 0x10, description: Count }',
  );
  t.equal(formatField({ offset: 0, bit: 0, bits: 1, type: 'bool' }), 'A: { offset: 0x0, bit: 0, type: bool }');
  t.equal(
    formatField({ offset: 0, bit: 0, bits: 32, kind: 'strobe', value: 2 }),
    'A: { offset: 0x0, bits: 32, kind: strobe, value: 2 }',
  );
  t.equal(
    formatField({ offset: 0, bit: 4, bits: 8, length: 2, strideBits: 8 }),
    'A: { offset: 0x0, bit: 4, bits: 8, length: 2 }',
  );
  t.equal(
    formatField({ ranges: [{ offset: 16, bit: 1, bits: 2 }] }),
    'A: { ranges: [ { offset: 0x10, bit: 1, bits: 2 } ] }',
  );
});

t.test('enum codes are numbers in their order, and labels stay text', async (t) => {
  t.equal(
    formatField({ offset: 0, type: 'enum', enum: { '0xa': 'null', '0x1': '1, 2' } }),
    "A: { offset: 0x0, enum: { 10: 'null', 1: '1, 2' } }",
  );
});

t.test('devices, long commands and blocks are indented, after the header', async (t) => {
  const steps = [{ A: 1 }, { sleep: 5 }, { A: 0 }, { B: { expression: 'A + 1' } }];
  const map = {
    blocks: { Lane: { nodes: { Start: { steps } } } },
    name: 'Top',
    omitted: { Load: 'it reads a file' },
    nodes: {
      Sfp: { offset: 0, proxy: { type: 'axi-lite', offset: 256 }, nodes: {} },
      Lane: { offset: 32, count: 2, stride: 16, block: 'Lane' },
    },
  };
  const text = formatMap(map, ['First\nname: x']);
  t.strictSame(parse(text), map);
  t.strictSame(text.split('\n').slice(1), [
    '',
    'name: Top',
    'nodes:',
    '  Sfp:',
    '    proxy: { type: axi-lite, offset: 0x100 }',
    '    offset: 0x0',
    '    nodes: {}',
    '  Lane: { block: Lane, offset: 0x20, count: 2, stride: 0x10 }',
    'omitted:',
    '  Load: it reads a file',
    'blocks:',
    '  Lane:',
    '    nodes:',
    '      Start:',
    '        steps:',
    '          - { A: 1 }',
    '          - { sleep: 5 }',
    '          - { A: 0 }',
    '          - { B: { expression: A + 1 } }',
    '',
  ]);
});
