import t from 'tap';
import { openImageLink } from '../../../tree/transport/image-link.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

const openImage = (t, text: string) => openImageLink(`image:${createTemporaryDirectory(t)('image.json', text)}`);

t.test('absent words read as 0, and a write is rejected', async (t) => {
  const { bus, readOnly } = await openImage(t, '{"0x4": "0xFFFFFFFF"}');
  t.strictSame(bus.read(0, 3), Uint32Array.of(0, 0xffff_ffff, 0));
  t.equal(readOnly, true);
  t.throws(() => bus.write(4, Uint32Array.of(0)), { kind: 'refused' });
});

for (const [text, expectedMessage] of [
  ['{', /not a valid snapshot/],
  ['null', /expected \{/],
  ['4', /expected \{/],
  ['[]', /expected \{/],
  ['{"4": "0x1"}', /not a word-aligned address/],
  ['{"0x2": "0x1"}', /not a word-aligned address/],
  ['{"0x4": ["0x1"]}', /expected a word/],
  ['{"0x4": "0x100000000"}', /expected a word/],
  ['{"0x4": "0x1", "0x04": "0x1"}', /duplicate address 0x04/],
] as const) {
  t.test(`${text} is rejected`, (t) => t.rejects(openImage(t, text), expectedMessage));
}

t.test('the board option selects a nested address space, which the top level omits', async (t) => {
  const file = createTemporaryDirectory(t)('image.json', '{"0x0": "0x1", "Feb": {"0x4": "0x2"}}');
  const readWords = async (query) => (await openImageLink(`image:${file}${query}`)).bus.read(0, 2);
  t.strictSame(await readWords(''), Uint32Array.of(1, 0));
  t.strictSame(await readWords('?board=Feb'), Uint32Array.of(0, 2));
  for (const board of ['Other', '0x0', '__proto__'])
    await t.rejects(readWords(`?board=${board}`), /has no address space/);
});
