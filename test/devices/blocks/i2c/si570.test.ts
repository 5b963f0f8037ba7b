import t from 'tap';
import {
  TIMING_CLOCK_MHZ,
  computeDividers,
  unpackDividers,
  FACTORY_MHZ,
  si570,
} from '../../../../devices/blocks/i2c/si570.ts';

const CRYSTAL_MHZ = 114.285;

t.test('unpackDividers reads HS_DIV, N1 and RFREQ across byte boundaries', async (t) => {
  t.strictSame(unpackDividers([0x21, 0xc2, 0xb8, 0, 0, 0]), { highSpeed: 5, output: 8, multiplier: 43.5 });
});

t.test('the timing clock uses the lowest output divider that keeps the oscillator in range', async (t) => {
  t.hasStrict(unpackDividers(computeDividers(TIMING_CLOCK_MHZ, CRYSTAL_MHZ)), { highSpeed: 7, output: 4 });
});

t.test('each frequency from 10 to 810 MHz gets valid dividers that reproduce it', async (t) => {
  const isValid = (megahertz: number): boolean => {
    const { highSpeed, output, multiplier } = unpackDividers(computeDividers(megahertz, CRYSTAL_MHZ));
    const oscillatorMhz = CRYSTAL_MHZ * multiplier;
    return (
      [4, 5, 6, 7, 9, 11].includes(highSpeed) &&
      (output === 1 || output % 2 === 0) &&
      oscillatorMhz > 4849.999 &&
      oscillatorMhz <= 5670 &&
      Math.abs(oscillatorMhz / (highSpeed * output) / megahertz - 1) < 1e-9
    );
  };
  const frequencies = Array.from({ length: 1601 }, (_, index) => 10 + index / 2);
  t.strictSame(
    frequencies.filter((megahertz) => !isValid(megahertz)),
    [],
  );
});

t.test('a frequency with no valid dividers is rejected', async (t) => {
  for (const megahertz of [1, 950, 1500]) t.throws(() => computeDividers(megahertz, CRYSTAL_MHZ), /no valid dividers/);
});

t.test(
  'Program does not write dividers if the factory dividers imply a crystal more than 1% off nominal',
  async (t) => {
    const writtenPaths: string[] = [];
    const context = {
      device: { path: 'Si570', node: () => ({ waitFor() {} }) },
      get: async () => computeDividers(FACTORY_MHZ, 1.011 * CRYSTAL_MHZ),
      set: async (path: string) => writtenPaths.push(path),
    };
    await t.rejects(si570.nodes.Program.run(context, 200), /factory dividers do not produce 156.25 MHz/);
    t.strictSame(writtenPaths, ['RECALL']);
  },
);

t.test('both limits of the oscillator range are valid', async (t) => {
  for (const oscillatorMhz of [4850, 5670]) {
    const { highSpeed, output } = unpackDividers(computeDividers(oscillatorMhz / 4, CRYSTAL_MHZ));
    t.strictSame([highSpeed, output], [4, 1]);
  }
});
