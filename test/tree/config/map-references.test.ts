import { join } from 'node:path';
import t from 'tap';
import { registry } from '../../../tools/api/registry.ts';
import { loadUserMapWithBlocks } from '../../../tree/config/map-loader.ts';
import { STRUCTURE_LIMITS } from '../../../tree/config/map-references.ts';

async function loadNodes(t, text, otherFiles = {}) {
  const directory = t.testdir({ 'top.yml': `name: Top\n${text}`, ...otherFiles });
  return (await loadUserMapWithBlocks(join(directory, 'top.yml'), '', registry.blocks)).map.nodes;
}

/** Blocks B0 to B`count`, each of which has `copies` of the previous one. */
const formatNestedBlocks = (count, copies) =>
  `blocks:\n  B0: { nodes: {} }\n${Array.from(
    { length: count },
    (_, index) => `  B${index + 1}: { nodes: { D: { block: B${index}, count: ${copies}, stride: 4 } } }\n`,
  ).join('')}nodes: { D: { block: B${count} } }`;

const BLOCK = 'blocks: { B: { description: Inner, hidden: true, nodes: { A: { offset: 0 } } } }\n';
const PROXY = 'proxy: { type: axi-lite, offset: 0x100 }';

for (const [title, text, message, otherFiles] of [
  ['an unknown block', 'nodes: { D: { block: axi-verson } }', /top.yml:2:22: Unknown block .*axi-version/],
  [
    'a block that contains itself',
    'blocks: { B: { nodes: { D: { block: B } } } }\nnodes: { D: { block: B } }',
    /B contains itself/,
  ],
  ['an offset in a block definition', 'blocks: { B: { offset: 4, nodes: {} } }\nnodes: {}', /cannot have "offset"/],
  ['a field as a block', 'blocks: { B: { bits: 1 } }\nnodes: {}', /B requires "nodes"/],
  ['both nodes and a block', `${BLOCK}nodes: { D: { block: B, nodes: {} } }`, /cannot have "block"/],
  ['parameters of a local block', `${BLOCK}nodes: { D: { block: B, parameters: {} } }`, /Only a registered/],
  ['a missing parameter', 'nodes: { D: { block: event-builder } }', /requires the parameter "inputs"/],
  ['an unknown parameter', 'nodes: { D: { block: sfp, parameters: { a: 1 } } }', /no parameter "a"/],
  ['a parameter out of range', 'nodes: { D: { block: event-builder, parameters: { inputs: 33 } } }', /inputs .*32/],
  [
    'a parameter that the block rejects',
    'nodes: { D: { block: pgp4, parameters: { counterBits: 8 } } }',
    /:2:\d+: counterBits/,
  ],
  ['safe on a registered block', 'nodes: { D: { block: sfp, safe: true } }', /declares which/],
  ['a missing file', 'nodes: { D: { include: none.yml } }', /top.yml:2:24: Cannot read .*none.yml/],
  [
    'an include cycle',
    'nodes: { D: { include: a.yml } }',
    /a.yml:1:24: .*top.yml includes itself/,
    { 'a.yml': 'nodes: { D: { include: top.yml } }' },
  ],
  ['too many nodes', formatNestedBlocks(7, 10), new RegExp(`at most ${STRUCTURE_LIMITS.nodes} nodes`)],
  ['too many levels', formatNestedBlocks(32, 1), /at most 64 levels/],
  [
    'overlapping registered blocks',
    'nodes: { D: { block: axi-version }, E: { block: axi-version } }',
    /^[^\n]*E.FpgaVersion overlaps D.FpgaVersion[^\n]*$/,
  ],
  [
    'an overlap behind one proxy',
    `${BLOCK}nodes: { D: { block: B, ${PROXY} }, E: { block: B, ${PROXY} } }`,
    /E.A overlaps D.A/,
  ],
  ['a proxy below address 0', `${BLOCK}nodes: { D: { block: B, proxy: { type: axi-lite, offset: -4 } } }`, /outside/],
  ['an omitted node that exists', 'omitted: { A: none }\nnodes: { A: { offset: 0 } }', /cannot list it/],
]) {
  t.test(`a map with ${title} is rejected`, (t) => t.rejects(loadNodes(t, text, otherFiles), { message }));
}

t.test('blocks may be nested up to the depth limit', async (t) => {
  t.equal((await loadNodes(t, formatNestedBlocks(31, 1))).D.kind, 'device');
});

t.test('the keys beside a block override those of its definition', async (t) => {
  const nodes = await loadNodes(
    t,
    `${BLOCK}nodes: { D: { block: B }, E: { block: B, offset: 4, hidden: false, bulk: false } }`,
  );
  t.hasStrict(nodes, { D: { hidden: true }, E: { description: 'Inner', hidden: false, bulk: false, offset: 4 } });
});

t.test('a path out of a block is resolved for each use', (t) =>
  t.rejects(
    loadNodes(
      t,
      'blocks: { B: { nodes: { V: { from: ../A } } } }\nnodes: { A: { offset: 0 }, D: { block: B }, E: { nodes: { D: { block: B } } } }',
    ),
    { message: /has no "A"/ },
  ),
);

t.test('an include is relative to the including file, and has its own blocks', async (t) => {
  const nodes = await loadNodes(t, `${BLOCK}nodes: { D: { include: parts/a.yml } }`, {
    parts: {
      'a.yml': 'nodes: { E: { include: b.yml } }',
      'b.yml': 'blocks: { B: { nodes: { X: { offset: 8 } } } }\nnodes: { F: { block: B } }',
    },
  });
  t.equal(nodes.D.nodes.E.nodes.F.nodes.X.offset, 8);
});

t.test("a proxy's bus does not overlap its parent's", async (t) => {
  const nodes = await loadNodes(t, `${BLOCK}nodes: { D: { block: B }, E: { block: B, ${PROXY} } }`);
  t.type(nodes.E.via, 'function');
});
