import t from 'tap';
import { Catalog } from '../../../../tools/import/software/catalog.ts';
import { collectNodes, loadSandbox, runInSandbox } from '../../../../tools/import/software/sandbox.ts';
import { describeDevice, describeRemote } from '../../../support/traced-class.ts';

function collectCommandNodes(steps) {
  const registers = [
    describeRemote('Low', 4),
    describeRemote('Other', 8),
    describeRemote('Fire', 4, { isCommand: true, bitOffset: [8], bitSize: [1] }),
  ];
  const catalog = new Catalog(describeDevice('Top', registers, { offset: 0x100 }), {
    nodes: { Low: { offset: 4, bit: 0, bits: 8 }, Other: { offset: 8 } },
  });
  return collectNodes(catalog, catalog.devices[0], { nodes: { Run: { steps } }, uses: ['Low'] });
}

t.test('a sandbox has only the dependencies and the fields of their words', async (t) => {
  t.strictSame(Object.keys([...collectCommandNodes([]).values()][0]), ['Run', 'Low', 'Fire']);
});

t.test("writes are at Rogue's addresses, and clear the bit of an untranslated command", async (t) => {
  const board = loadSandbox(collectCommandNodes([{ Low: 5 }, { sleep: 2 }]));
  const { effects } = await runInSandbox(board, [0, 0xffff], (root) => root.node('Run').exec());
  t.strictSame(effects, ['write 0xfe05 at 0x104', 'sleep 0.002 s']);
});

t.test("the loader's error is the reason, without the sandbox's file name", async (t) => {
  t.throws(() => loadSandbox(collectCommandNodes([{ Low: 256 }])), /^its translation is not a valid map: Low must be/);
});
