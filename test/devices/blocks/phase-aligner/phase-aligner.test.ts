import t from 'tap';
import { createMemoryLink } from '../../../support/memory.ts';
import { openTree } from '../../../support/trees.ts';

const BASE = 0x8010_0000;

t.test('the histogram has 40 one-byte bins, and LastPhase has 16 bits', async (t) => {
  const link = createMemoryLink({ [BASE]: 0x0403_0201, [BASE + 36]: 0x2827_2625, [BASE + 0x104]: 0xffff_1d50 });
  const root = await openTree(t, { board: 'encoder-kcu105', link });
  const [aligner] = root.App.TimingRx.GthRxAlignCheck;
  t.equal(aligner.PhaseCount.length, 40);
  t.strictSame(await Promise.all([0, 3, 39].map((bin) => aligner.PhaseCount[bin].get())), [1, 4, 40]);
  t.equal(await aligner.LastPhase.get(), 0x1d50);
});
