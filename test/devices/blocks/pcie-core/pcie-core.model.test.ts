import t from 'tap';
import { emulateBoards } from '../../../../devices/rig/emulate.ts';
import { loadBoard } from '../../../../tools/api/boards.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

const DMA_STREAM = 0x2_0418;
const DMA_BUS = 0x2_041c;
const INBOUND_MONITOR = 0x6_0000;

/** Words by address, as the generics in each image's VHDL give them. The unnamed addresses are PGP monitors. */
const EXPECTED_WORDS = {
  'kcu1500-tdet': { [DMA_STREAM]: 0x2002_0000, [DMA_BUS]: 0x4020_0408, [INBOUND_MONITOR]: 0x2084_3311 },
  xpm: { [DMA_STREAM]: 0x0882_0110, [INBOUND_MONITOR]: 0x0884_3311 },
  'kcu1500-pgp4': { [DMA_STREAM]: 0x1082_3110, [INBOUND_MONITOR]: 0x1084_3311, 0x87_3000: 0x0842_0110 },
  'kcu1500-lcls2-pgp4': { [DMA_STREAM]: 0x0882_0110, [INBOUND_MONITOR]: 0x0884_3311, 0x83_2000: 0x0842_0110 },
};

for (const [type, words] of Object.entries(EXPECTED_WORDS)) {
  t.test(`${type} reports its stream generics after a restart`, async (t) => {
    const options = { clock: new VirtualClock(), seed: 1, faults: ['power-on'] };
    const { links } = await emulateBoards([await loadBoard(type, '')], options);
    t.after(() => links[0].close());
    for (const [address, expected] of Object.entries(words)) {
      const [actual] = await links[0].bus.read(Number(address), 1);
      t.equal(actual, expected, `the word at 0x${Number(address).toString(16)}`);
    }
  });
}
