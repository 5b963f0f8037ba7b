import { InputError } from '../../tree/base/errors.ts';
import { quoteString, suggestName } from '../../tree/base/text.ts';
import type { BoardDefinition } from '../../tree/model/index.ts';
import type { Registry } from '../../tree/registry/registry.ts';
import { getDefaultReach } from '../../tree/transport/link-url.ts';
import { registry as builtInRegistry } from './registry.ts';

/** Loads a board definition. `name` is a registered type or the path of a map or a module; `xpm` on a udp link selects `xpm-atca`. */
export async function loadBoard(name: string, url: string, registry = builtInRegistry): Promise<BoardDefinition> {
  const definition = await loadDefinition(name, url, registry);
  if (!/^sim:./is.test(url)) return definition;
  return (await import('../../devices/blocks/version/emulated-image.ts')).selectEmulatedImage(definition, url);
}

const addIdentity = async (board: BoardDefinition): Promise<BoardDefinition> =>
  (await import('../../devices/blocks/version/block-identity.ts')).addBlockIdentity(board);

async function loadBoardModule(file: string, url: string): Promise<BoardDefinition> {
  const { importDefaultExport } = await import('../../tree/base/user-module.ts');
  const { requireBoard } = await import('../../tree/registry/definitions.ts');
  const defaults = { type: file, reach: getDefaultReach(url) };
  return addIdentity(requireBoard(await importDefaultExport(file), `${file}: The default export`, defaults));
}

async function loadDefinition(name: string, url: string, registry: Registry): Promise<BoardDefinition> {
  const type = name.toLowerCase() === 'xpm' && /^udp:/i.test(url) ? 'xpm-atca' : name.toLowerCase();
  const entry = registry.boards.findEntry(type);
  if (entry) return builtInRegistry.boards.findEntry(type) ? entry.load() : addIdentity(await entry.load());
  if (/\.[cm]?[jt]s$/i.test(name)) return loadBoardModule(name, url);
  if (/[./]/.test(name)) return (await import('./map-file.ts')).loadMapFile(name, url, registry);
  const hint = suggestName(name, registry.boards.listNames());
  throw new InputError(
    `Unknown board type ${quoteString(name)}. ${hint} For a custom map, pass the path of its .yml file or its module, or add --plugin.`,
  );
}
