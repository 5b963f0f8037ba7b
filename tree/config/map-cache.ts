// Stores the validated data of large map files, since parsing YAML takes most of the time to open one.
import { writeFileAtomic } from '../base/files.ts';
import { listKeysInFileOrder, recordKeyOrder } from './key-order.ts';
import type { MapSpec } from './map-spec.ts';

const fs = process.getBuiltinModule('node:fs');

/** Bounds the size of the cache: a map's path selects one slot, and replaces its previous entry. */
const SLOT_COUNT = 251;

/** The keys, in file order, of the mapping at `path`. JSON would sort its integer keys. */
type KeyOrder = readonly [path: readonly string[], keys: readonly string[]];

export interface CachedMap {
  readonly data: MapSpec;
  /** Whether `data` passed every check as a board, and depends on no included file or registered block. */
  readonly isValidBoard: boolean;
}

interface CacheEntry extends CachedMap {
  readonly keyOrders: readonly KeyOrder[];
}

/** Everything that determines an entry. It precedes the entry in its file, and is compared in full. */
function createEntryKey(text: string): string {
  // Every build and every installation writes this module's file again, so its inode and ctime identify the build.
  const { ino, ctimeMs } = fs.statSync(import.meta.filename);
  return `${import.meta.filename} ${ino} ${ctimeMs} ${text.length}\n${text}`;
}

const getCacheDirectory = (): string =>
  `${process.env.XDG_CACHE_HOME || `${process.getBuiltinModule('node:os').homedir()}/.cache`}/scamp/maps`;

/** Returns the slot's file, or undefined if another user could access the cache directory. */
function getSlotFile(mapPath: string): string | undefined {
  const directory = getCacheDirectory();
  const { uid, mode } = fs.statSync(directory);
  if (uid !== process.getuid?.() || mode & 0o077) return undefined;
  const slot = Buffer.from(fs.realpathSync(mapPath)).reduce((hash, byte) => (hash * 31 + byte) % SLOT_COUNT, 0);
  return `${directory}/${slot}`;
}

function listKeyOrders(value: unknown, path: readonly string[]): KeyOrder[] {
  if (Object.is(value, -0) || (typeof value === 'number' && !Number.isFinite(value)))
    throw new RangeError(`JSON cannot represent ${path.join('.')}.`);
  if (typeof value !== 'object' || value === null) return [];
  const keys = listKeysInFileOrder(value);
  const isReordered = Object.keys(value).some((key, index) => key !== keys[index]);
  const nestedOrders = Object.entries(value).flatMap(([key, member]) => listKeyOrders(member, [...path, key]));
  return isReordered ? [[path, keys], ...nestedOrders] : nestedOrders;
}

/** Returns the data that was stored for exactly this `text` of the file `mapPath`, or else undefined. */
export function readCachedMap(mapPath: string, text: string): CachedMap | undefined {
  try {
    const slotFile = getSlotFile(mapPath);
    const content = slotFile ? fs.readFileSync(slotFile, 'utf8') : '';
    const entryKey = createEntryKey(text);
    if (!content.startsWith(entryKey)) return undefined;
    const { data, isValidBoard, keyOrders } = JSON.parse(content.slice(entryKey.length)) as CacheEntry;
    for (const [path, keys] of keyOrders) {
      const mapping = path.reduce((parent: object, key) => (parent as Record<string, object>)[key], data);
      recordKeyOrder(mapping, new Map(keys.map((key) => [key, undefined])));
    }
    return { data, isValidBoard };
  } catch {
    // A missing or truncated entry is a cache miss.
    return undefined;
  }
}

export function writeCachedMap(mapPath: string, text: string, map: CachedMap): void {
  try {
    fs.mkdirSync(getCacheDirectory(), { recursive: true, mode: 0o700 });
    const slotFile = getSlotFile(mapPath);
    const entry: CacheEntry = { ...map, keyOrders: listKeyOrders(map.data, []) };
    if (slotFile)
      writeFileAtomic(slotFile, createEntryKey(text) + JSON.stringify(entry), { overwrite: true, mode: 0o600 });
  } catch {
    // The map is parsed again at the next load, as it is on a host with a read-only home directory.
  }
}
