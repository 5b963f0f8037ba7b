import type { Node } from '../../tree/model/index.ts';
import { type Plugin, type Registry, createRegistry } from '../../tree/registry/registry.ts';
import { builtInPlugin } from './built-in-plugin.ts';

/** The built-in entries. Plugins register in a copy, so that they affect only the tree that they were passed for. */
export const registry = createRegistry([builtInPlugin]);

const registriesByRoot = new WeakMap<Node, Registry>();

/** Returns the built-in entries and those of `plugins`. Without plugins, it imports no module. */
export async function loadRegistry(plugins: readonly (string | Plugin)[] = []): Promise<Registry> {
  return plugins.length === 0 ? registry : (await import('./plugins.ts')).runPlugins(registry, plugins);
}

/** Applies the health checks of `pluginRegistry` to the local devices of `root`, and records it for `getRegistry`. */
export async function attachRegistry(root: Node, pluginRegistry: Registry): Promise<Node> {
  if (pluginRegistry === registry) return root;
  registriesByRoot.set(root, pluginRegistry);
  const { addHealthChecks, requireRemoteHealthChecks } = await import('./plugins.ts');
  addHealthChecks(root, pluginRegistry);
  await requireRemoteHealthChecks(root, pluginRegistry);
  return root;
}

/** Returns the registry that `root` was opened with. */
export const getRegistry = (root: Node): Registry => registriesByRoot.get(root) ?? registry;
