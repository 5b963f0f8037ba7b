import t from 'tap';
import { parseBuildStamp } from '../../../../devices/blocks/version/build-stamp.ts';
import { defineAxiVersion } from '../../../../devices/blocks/version/version.ts';

const { nodes } = defineAxiVersion('board', {});

for (const [seconds, expected] of [
  [59, '0:00:59'],
  [86_399, '23:59:59'],
  [86_400, '1 day, 0:00:00'],
  [172_801, '2 days, 0:00:01'],
  [0xffff_ffff, 'Invalid'],
]) {
  t.test(`an uptime of ${seconds} s is "${expected}"`, async (t) => {
    t.equal(nodes.UpTime.compute(seconds), expected);
  });
}

t.test('GitHashShort keeps leading zeros, and reports a hash of 0 as dirty', async (t) => {
  t.equal(nodes.GitHashShort.compute(0x00abcdef1n << 124n), '00abcde');
  t.equal(nodes.GitHashShort.compute(0n), 'dirty (uncommitted code)');
});

t.test('a build stamp is split into its five fields', async (t) => {
  t.strictSame(
    { ...parseBuildStamp('Image: Vivado v1, host (Linux), Built Mon 1 by user\n') },
    {
      ImageName: 'Image',
      BuildEnv: 'Vivado v1',
      BuildServer: 'host (Linux)',
      BuildDate: 'Mon 1',
      Builder: 'user',
    },
  );
});

t.test('the fields of a malformed build stamp are empty', async (t) => {
  t.equal(nodes.ImageName.compute('Image'), '');
});

t.test("a card's UserReset requires confirmation, and is not a configuration value", async (t) => {
  const { UserReset: cardReset } = defineAxiVersion('card', {}).nodes;
  t.strictSame([cardReset.config, typeof cardReset.confirm], [false, 'string']);
  t.strictSame([nodes.UserReset.config, nodes.UserReset.confirm], [true, undefined]);
});
