import { InputError, RefusedError } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import { escapeControlCharacters, quoteString } from '../base/text.ts';
import { parseLinkUrl } from './link-url.ts';
import { type LinkOpener, LinkStatus } from './link.ts';

const MAX_FILE_BYTES = 64 << 20;
const HEX_WORD_PATTERN = /^0x[\da-f]{1,8}$/i;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Reads the words of the top-level address space or, with `board`, of the nested object with that key. */
function readImage(file: string, board: string | undefined): Map<number, number> {
  const throwInvalidSnapshotError = (reason: string): never => {
    throw new InputError(`${escapeControlCharacters(file)} is not a valid snapshot: ${reason}.`);
  };
  const text = readText(file, MAX_FILE_BYTES);
  let image: unknown;
  try {
    image = JSON.parse(text);
  } catch (error) {
    throwInvalidSnapshotError(escapeControlCharacters((error as Error).message));
  }
  if (!isObject(image)) return throwInvalidSnapshotError('expected {"0xADDR": "0xWORD", ...}');
  const section = board ? Object.hasOwn(image, board) && image[board] : image;
  if (!isObject(section))
    throw new InputError(`${escapeControlCharacters(file)} has no address space ${quoteString(board ?? '')}.`);
  const words = new Map<number, number>();
  for (const [address, word] of Object.entries(section)) {
    if (isObject(word) && !HEX_WORD_PATTERN.test(address)) continue;
    if (!HEX_WORD_PATTERN.test(address) || Number(address) % 4)
      throwInvalidSnapshotError(`${quoteString(address)} is not a word-aligned address`);
    if (typeof word !== 'string' || !HEX_WORD_PATTERN.test(word))
      throwInvalidSnapshotError(`at ${address}, expected a word such as "0x1c"`);
    if (words.has(Number(address))) throwInvalidSnapshotError(`duplicate address ${address}`);
    words.set(Number(address), Number(word));
  }
  return words;
}

/** Opens `image:FILE?board=NAME`, a read-only register snapshot. Addresses that the file omits read as 0. */
export const openImageLink: LinkOpener = async (url) => {
  const { target, options } = parseLinkUrl(url, ['board']);
  const words = readImage(target, options.get('board'));
  return {
    bus: {
      maxWords: 1024,
      depth: 1,
      read: (address, count) => Uint32Array.from({ length: count }, (_, index) => words.get(address + 4 * index) ?? 0),
      write() {
        throw new RefusedError('An image link is read-only.');
      },
    },
    status: new LinkStatus(),
    readOnly: true,
    close: async () => {},
  };
};
