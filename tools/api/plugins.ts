// Runs plugins, and applies their entries to a tree.
import { DeviceNode } from '../../tree/access/device-node.ts';
import { isCheckableInput } from '../../tree/access/health.ts';
import { InputError, asScampError } from '../../tree/base/errors.ts';
import { quoteString, suggestName } from '../../tree/base/text.ts';
import { createModuleError, importDefaultExport, resolveModuleFile } from '../../tree/base/user-module.ts';
import type { Node } from '../../tree/model/index.ts';
import { loadNodes } from '../../tree/model/loading.ts';
import { describeValue } from '../../tree/registry/definitions.ts';
import { createPluginView } from '../../tree/registry/plugin-view.ts';
import { type Plugin, type Registry, copyRegistry } from '../../tree/registry/registry.ts';
import { selectDevices } from '../../tree/registry/select-devices.ts';

async function runPlugin(registry: Registry, plugin: string | Plugin, index: number): Promise<void> {
  const source = typeof plugin === 'string' ? plugin : `plugins[${index}]`;
  const registerEntries = typeof plugin === 'string' ? await importDefaultExport(plugin) : plugin;
  if (typeof registerEntries !== 'function') {
    const received = describeValue(registerEntries);
    throw new InputError(`${source}: A plugin must be a function (registry) => void; received ${received}.`);
  }
  try {
    await registerEntries(createPluginView(registry, source));
  } catch (error) {
    throw error instanceof InputError && error.message.startsWith(source) ? error : createModuleError(source, error);
  }
}

/** Rejects a misspelled `board`, with which a suite or a health check would never run. */
function checkBoardSelectors({ boards, suites, healthChecks }: Registry): void {
  for (const { entry, subject } of [...suites.listRegistrations(), ...healthChecks.listRegistrations()]) {
    if (entry.board === undefined || boards.findEntry(entry.board)) continue;
    const hint = suggestName(entry.board, boards.listNames());
    throw new InputError(`${subject} selects the unknown board type ${quoteString(entry.board)}. ${hint}`);
  }
}

/** Returns a copy of `base` with the entries of `plugins`, which run in order. A repeated plugin runs once. */
export async function runPlugins(base: Registry, plugins: readonly (string | Plugin)[]): Promise<Registry> {
  const registry = copyRegistry(base);
  const identities = plugins.map((plugin) => (typeof plugin === 'string' ? resolveModuleFile(plugin) : plugin));
  for (const [index, plugin] of plugins.entries()) {
    if (identities.indexOf(identities[index]) === index) await runPlugin(registry, plugin, index);
  }
  checkBoardSelectors(registry);
  return registry;
}

/** Adds the registered health checks to the devices under `root` that they select. */
export function addHealthChecks(root: Node, { healthChecks }: Registry): void {
  const devices = root instanceof DeviceNode ? root.listDevices() : [];
  const scopes = devices.filter((device) => device === root || device.info.rootName !== undefined);
  for (const { entry, subject } of healthChecks.listRegistrations()) {
    const selected = scopes.flatMap((scope) => selectDevices(scope, scope.board?.type, entry));
    for (const device of new Set(selected as DeviceNode[])) {
      try {
        for (const path of entry.inputs) {
          const input = device.node(path);
          if (input.info.access === undefined || input.info.access === 'wo') throw input.createUsageError('get');
        }
      } catch (error) {
        throw new InputError(`${subject} has an invalid input: ${asScampError(error).message}`);
      }
      device.addedHealthChecks = [...(device.addedHealthChecks ?? []), entry];
    }
  }
}

/** Returns `node` if it is the root of a tree or a board, and each such node under it. */
function listScopes(node: Node): Node[] {
  const descendants = node.children.flatMap((child) => (child.info.kind === 'device' ? listScopes(child) : []));
  return !node.parent || node.info.rootName !== undefined ? [node, ...descendants] : descendants;
}

/** A server runs the health checks of its own devices. Closes `root` and throws if it lacks a registered check. */
export async function requireRemoteHealthChecks(root: Node, { healthChecks }: Registry): Promise<void> {
  const registrations = [...healthChecks.listRegistrations()];
  if (root instanceof DeviceNode || registrations.length === 0) return;
  try {
    await loadNodes(root);
    const [findings, boards] = await Promise.all([root.health(), root.boards()]);
    const scopes = listScopes(root);
    for (const { entry, subject } of registrations) {
      const uncheckedDevice = scopes
        .flatMap((scope) => selectDevices(scope, boards.find(({ path }) => path === scope.path)?.type, entry))
        .filter((device) => !findings.some(({ path, name }) => path === device.path && name === entry.name))
        .find((device) => entry.inputs.every((path) => isCheckableInput(device.node(path))));
      if (uncheckedDevice) {
        throw new InputError(
          `${subject} selects ${uncheckedDevice.path || 'the root'}, whose server does not run it. Pass the plugin to \`scamp serve\` too.`,
        );
      }
    }
  } catch (error) {
    await root.close();
    throw error;
  }
}
