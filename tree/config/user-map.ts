// Loads a user's YAML map as a board definition. Errors include the file, line and column.
import { stringify } from 'yaml';
import type { BoardDefinition } from '../model/definition.ts';
import { CheckedFile } from './checked-file.ts';
import { buildBoard } from './map-board.ts';
import { MapReferences } from './map-references.ts';
import type { MapFile } from './map-spec.ts';
import validate from './map.schema.yml';

export const readMapFile = (path: string, readText?: (path: string) => string): MapFile =>
  new CheckedFile(path, validate, { readText });

const buildFileBoard = (file: MapFile, url: string): BoardDefinition =>
  buildBoard(file, new MapReferences(file, readMapFile), url);

/** Loads a map that uses no registered block. The link `url` determines the default of `reach`. */
export const loadUserMap = (path: string, url = ''): BoardDefinition => buildFileBoard(readMapFile(path), url);

/** Builds a board from a map's YAML text, or from an object of the same shape. Errors name the file `label`. */
export function parseUserMap(map: string | object, label = 'map.yml', url = ''): BoardDefinition {
  const text = typeof map === 'string' ? map : stringify(map, { aliasDuplicateObjects: false });
  return buildFileBoard(
    readMapFile(label, () => text),
    url,
  );
}
