import type { BoardDefinition } from '../model/definition.ts';
import { getDefaultReach } from '../transport/link-url.ts';
import { AddressChecker } from './map-addresses.ts';
import { MapBuilder } from './map-builder.ts';
import type { MapReferences } from './map-references.ts';
import type { MapFile } from './map-spec.ts';

/** Builds and checks the board that `file` describes. The link `url` determines the default of `reach`. */
export function buildBoard(file: MapFile, references: MapReferences, url: string): BoardDefinition {
  const { name = '', reach = getDefaultReach(url) } = file.data;
  if (!name) file.reportProblem(file.data, undefined, 'The file requires "name".');
  const builder = new MapBuilder(file, references);
  const map = builder.buildRoot(name);
  if (!file.isValidBoard) new AddressChecker(file, builder.specs).checkMap(map);
  file.assertNoProblems();
  return { type: file.path, rootName: name, reach, map };
}
