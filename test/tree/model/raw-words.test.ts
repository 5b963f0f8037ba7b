import * as fc from 'fast-check';
import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { at, device, uint } from '../../../tree/model/index.ts';
import { MAX_RAW_WORDS, parseRawWrite, parseWordRange, peek, poke } from '../../../tree/model/raw-words.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';

t.test('the last word of the address space and the maximum count are accepted', async (t) => {
  t.strictSame(parseWordRange('0xffff_fffc', '1'), { address: 0xffff_fffc, count: 1 });
  t.strictSame(parseWordRange(0, MAX_RAW_WORDS), { address: 0, count: MAX_RAW_WORDS });
});

for (const [address, count, message] of [
  [2, 1, /multiple of 4; received 0x00000002/],
  [-4, 1, /The address must be an integer/],
  [2 ** 32, 1, /The address must be an integer/],
  ['', 1, /The address must be an integer/],
  [undefined, 1, /The address must be an integer/],
  [0, 0, /count must be an integer from 1 to 65536; received 0/],
  [0, MAX_RAW_WORDS + 1, /count must be an integer from 1 to 65536/],
  [0xffff_fffc, 2, /2 words at 0xfffffffc exceed/],
]) {
  t.test(`address ${address} with count ${count} is rejected`, async (t) => {
    t.throws(() => parseWordRange(address, count), { kind: 'input', message });
  });
}

t.test('every word parses from its decimal and hexadecimal text', async () => {
  const parsesBothForms = (word) =>
    parseRawWrite(0, [`${word}`, `0x${word.toString(16)}`]).words.every((parsed) => parsed === word);
  fc.assert(fc.property(fc.integer({ min: 0, max: 2 ** 32 - 1 }), parsesBothForms), { seed: 1 });
});

t.test('an invalid word rejects the poke before any write', async (t) => {
  const { root, link } = await openMemoryBoard(t, {});
  for (const word of [-1, 2 ** 32, 1.5, NaN, 'ten']) await t.rejects(poke(root, 0, [1, word]), { message: /^Word 2/ });
  await t.rejects(poke(root, 0, []), { message: /word count/ });
  t.strictSame(link.log, []);
});

t.test('a device inside a board is not a board', async (t) => {
  const { root } = await openMemoryBoard(t, { Block: at(0x100, device('', { Gain: uint(0, '') })) });
  await t.rejects(peek(root.Block, 0), { message: /^Block is not a board\. Addresses are relative/ });
  await t.rejects(poke(root.Block.Gain, 0, [1]), { message: /^Block.Gain is not a board/ });
});

t.test("a rig's root lists its boards", async (t) => {
  await using root = await open({ sim: true });
  await t.rejects(peek(root, 0), { message: /Select Encoder, Card, .* with --at/ });
});

t.test('a device with a link has its own addresses', async (t) => {
  const Remote = device('', { Gain: uint(0, '', { reset: 2 }) }, { link: { lane: 1 } });
  await using root = await open({ board: device('', { Gain: uint(0, '', { reset: 1 }), Remote }), sim: true });
  await poke(root.Remote, 0, [5]);
  t.strictSame([await peek(root, 0), await peek(root.Remote, 0)], [[1], [5]]);
});

t.test('a poke of PositionReset invalidates the home position', async (t) => {
  await using root = await open({ board: 'encoder-kcu105', sim: true });
  await root.node('Homing.Home').exec();
  t.match(await root.node('Homing.Status').get(), /^homed/);
  await poke(root, root.App.Fmc.PositionReset.info.address, [1]);
  t.equal(await root.node('Homing.Status').get(), 'not homed');
});
