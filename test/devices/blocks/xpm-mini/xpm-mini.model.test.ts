import t from 'tap';
import { patternGenerator } from '../../../../devices/blocks/pattern-generator/pattern-generator.ts';
import { createRepeatSampler, modelXpmMini } from '../../../../devices/blocks/xpm-mini/xpm-mini.model.ts';
import { xpmMini } from '../../../../devices/blocks/xpm-mini/xpm-mini.ts';
import { at, device } from '../../../../tree/model/index.ts';
import { createRegisters } from '../../../support/block-models.ts';

const sampleRepeats = (seed: number, length: number): boolean[] => Array.from({ length }, createRepeatSampler(seed));

t.test('a strobe of 6.4 ns, sampled every 5.38 ns, repeats 19% of messages', async (t) => {
  const repeatCount = sampleRepeats(1, 10_000).filter(Boolean).length;
  t.ok(Math.abs(repeatCount - 1886) < 150, `${repeatCount} repeats`);
});

t.test('the seed decides which messages repeat', async (t) => {
  t.strictSame(sampleRepeats(7, 100), sampleRepeats(7, 100));
  t.strictNotSame(sampleRepeats(7, 100), sampleRepeats(8, 100));
});

function createMini(isRepeated = false) {
  const fixture = createRegisters(device('Wrapper', { TPGMiniCore: patternGenerator, XpmMini: at(0x1000, xpmMini) }));
  const source = modelXpmMini(
    fixture.block,
    () => 0,
    () => isRepeated,
  );
  const runBuckets = (buckets: number) => source.runToBucket(source.bucket + buckets);
  return { ...fixture, source, runBuckets };
}

for (const [word, isRepeated, expected] of [
  [0x8008, false, [8]],
  [0x8008, true, [8, 8]],
  [0x0008, true, []],
]) {
  t.test(
    `header word 0x${word.toString(16)} with repeat ${isRepeated} sends ${expected.length} messages`,
    async (t) => {
      const { source, writeFields, runBuckets } = createMini(isRepeated);
      const headers: number[] = [];
      source.onMessage = (_, header) => headers.push(header);
      writeFields({ 'XpmMini.PartitionMessage_Hdr': word });
      runBuckets(200);
      t.strictSame(headers, expected);
    },
  );
}

t.test('triggers run from the enable until a restart', async (t) => {
  const { registers, readField, writeFields, runBuckets } = createMini();
  writeFields({ 'XpmMini.Config_L0Select_Enabled': 1 });
  runBuckets(500);
  registers.powerUp();
  runBuckets(1000);
  t.equal(readField('XpmMini.Status_L0Select_NumAcc'), 500);
});
