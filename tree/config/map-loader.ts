// Loads a map file from the cache if possible. The YAML parser is imported only after a cache miss.
import { InputError } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import type { BoardDefinition } from '../model/definition.ts';
import type { EntryTable } from '../registry/entry-table.ts';
import type { BlockEntry } from '../registry/registry.ts';
import { buildBoard } from './map-board.ts';
import { type CachedMap, readCachedMap, writeCachedMap } from './map-cache.ts';
import { MapReferences } from './map-references.ts';
import type { MapFile } from './map-spec.ts';
import { YAML_LIMITS } from './yaml-limits.ts';

/** A map with less text is parsed in a few milliseconds, and is not cached. */
const MIN_CACHED_LENGTH = 8192;

/** A cached file has no source locations, so its first problem is thrown without one. */
const createCachedFile = (path: string, cachedMap: CachedMap): MapFile => ({
  path,
  ...cachedMap,
  reportProblem(_owner, _key, message) {
    throw new InputError(message);
  },
  captureProblem: (_owner, _key, operation) => operation(),
  assertNoProblems() {},
});

/** Loads a map whose `block` keys may name an entry of `blocks`. Errors include the file, line and column. */
export async function loadUserMapWithBlocks(
  rootPath: string,
  url: string,
  blocks?: EntryTable<BlockEntry>,
): Promise<BoardDefinition> {
  // Each file is read once, since it may be a pipe.
  const textsByPath = new Map<string, string>();
  const getText = (path: string): string =>
    textsByPath.getOrInsertComputed(path, () => readText(path, YAML_LIMITS.bytes));
  let hasRegisteredBlocks = false;
  const loadBoard = async (readFile: (path: string) => MapFile): Promise<BoardDefinition> => {
    const file = readFile(rootPath);
    const references = new MapReferences(file, readFile, blocks);
    await references.loadRegisteredBlocks();
    hasRegisteredBlocks = references.registeredBlocks.size > 0;
    return buildBoard(file, references, url);
  };
  const readCachedFile = (path: string): MapFile => {
    const cachedMap = readCachedMap(path, getText(path));
    if (!cachedMap) throw new InputError(`${path} is not cached.`);
    return createCachedFile(path, cachedMap);
  };
  try {
    return await loadBoard(readCachedFile);
  } catch (error) {
    // After a cache miss or an invalid map, the files are parsed, which gives each problem its location.
    if (!(error instanceof InputError)) throw error;
  }
  const { readMapFile } = await import('./user-map.ts');
  const parsedFiles: MapFile[] = [];
  let hasIncludeTag = false;
  const board = await loadBoard((path) => {
    const file = readMapFile(path, (requestedPath) => {
      hasIncludeTag ||= requestedPath !== path;
      return getText(requestedPath);
    });
    parsedFiles.push(file);
    return file;
  });
  // The data of a file with an `!include` tag depends on more than its own text.
  const totalLength = textsByPath.values().reduce((sum, text) => sum + text.length, 0);
  // An included file or a registered block may change while the root file does not.
  const isValidBoard = parsedFiles.length === 1 && !hasRegisteredBlocks;
  if (!hasIncludeTag && totalLength >= MIN_CACHED_LENGTH)
    for (const { path, data } of parsedFiles) writeCachedMap(path, getText(path), { data, isValidBoard });
  return board;
}
