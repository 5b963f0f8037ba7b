import { addBlockIdentity } from '../../devices/blocks/version/block-identity.ts';
import { migrateUserMap } from '../../devices/daq/diagnostics/map-migration.ts';
import { loadUserMapWithBlocks } from '../../tree/config/map-loader.ts';
import type { BoardDefinition } from '../../tree/model/index.ts';
import type { Registry } from '../../tree/registry/registry.ts';

/** Loads a YAML map, which may use any registered block. */
export async function loadMapFile(file: string, url: string, registry: Registry): Promise<BoardDefinition> {
  const board = await loadUserMapWithBlocks(file, url, registry.blocks);
  return addBlockIdentity({ ...board, map: migrateUserMap(board.map) });
}
