import { defineAbsoluteEncoder } from '../../devices/encoder/absolute/absolute-definition.ts';
import { parseCycleNs } from '../../devices/encoder/absolute/plc-limits.ts';
import { createDaqDevices } from '../../devices/daq/devices.ts';
import type { SimRigMap } from '../../devices/rig/built-in-rig.ts';
import { buildTree } from '../../tree/access/index.ts';
import { isolateCallback } from '../../tree/base/callbacks.ts';
import { type BoardDefinition, type DeviceDefinition, type Node, type RootOf, device } from '../../tree/model/index.ts';
import { parseSimulatorOptions } from '../../tree/transport/tcp/simulator-options.ts';
import type { BoardType, BuiltInMap } from './built-in-plugin.ts';
import { emulateTargets, selectClock } from './emulated-targets.ts';
import { resolveLinkedTargets } from './linked-targets.ts';
import { type OpenOptions, checkOptions } from './open-options.ts';
import { attachRegistry, loadRegistry } from './registry.ts';
import { checkRootNames, createScheduleDevices } from './root-devices.ts';
import { mountTarget, openTargetLink } from './target-links.ts';
import { checkRigPaths, loadRig, resolveRigTargets, resolveSingleTarget } from './targets.ts';
import { checkTraceFile, openTraceFile } from './trace-file.ts';

/** Opens a board, a rig or a server and returns the root node. No register is written. */
export function open<T extends BoardType>(options: OpenOptions & { board: T }): Promise<RootOf<BuiltInMap<T>>>;
export function open<D extends DeviceDefinition>(
  options: OpenOptions & { board: D | BoardDefinition<D> },
): Promise<RootOf<D>>;
export function open(options: OpenOptions & { sim: true; board?: undefined }): Promise<RootOf<SimRigMap>>;
export function open(options: OpenOptions): Promise<Node>;
export async function open(options: OpenOptions): Promise<unknown> {
  checkOptions(options);
  const rig = options.board || options.server ? undefined : await loadRig(options);
  const registry = await loadRegistry([...(rig?.plugins ?? []), ...(options.plugins ?? [])]);
  if (options.server) {
    const { connectToServer } = await import('../../tree/server/connect-to-server.ts');
    return attachRegistry(await connectToServer({ ...options, url: options.server }), registry);
  }
  if (typeof options.trace === 'string') checkTraceFile(options.trace, options.overwrite);
  const targets = rig ? await resolveRigTargets(rig, registry) : [await resolveSingleTarget(options, registry)];
  const allTargets = [...targets, ...(await Promise.all(targets.map(resolveLinkedTargets))).flat()];
  const availableTargets = allTargets.filter(({ unavailableReason }) => !unavailableReason);
  const hostClock = options.clock ?? selectClock(availableTargets, options);
  for (const target of availableTargets) target.simulator = parseSimulatorOptions(target.url);
  const simulation = availableTargets.some(({ simulator }) => simulator)
    ? (await import('./simulator.ts')).createSimulation(availableTargets, hostClock)
    : undefined;
  const clock = simulation?.clock ?? hostClock;
  let traceFile: ReturnType<typeof openTraceFile> | undefined;
  try {
    const emulation = await emulateTargets(allTargets, clock, options);
    if (emulation?.rig.plc && rig?.absoluteEncoder) emulation.rig.plc.cycleNs = parseCycleNs(rig.absoluteEncoder);
    for (const target of allTargets) target.link ??= await openTargetLink(target, hostClock, options, registry);
    const definitions = Object.fromEntries(targets.map(({ name, definition }) => [name, definition]));
    const builtInDevices = {
      ...createDaqDevices({
        rig: rig ?? { boards: {} },
        definitions,
        absolute: rig?.absoluteEncoder && defineAbsoluteEncoder(rig.absoluteEncoder, emulation?.rig.plc),
        isSimulated: clock.isSimulated,
        transitionTimeout: options.transitionTimeout,
      }),
      ...(await createScheduleDevices(options)),
    };
    checkRootNames(rig, targets, builtInDevices, options.devices);
    // The trace file is opened after the links, since a replay link may read the same file.
    traceFile = typeof options.trace === 'string' ? openTraceFile(options.trace, options.overwrite) : undefined;
    const trace =
      typeof options.trace === 'function' ? isolateCallback('The trace callback', options.trace) : traceFile?.trace;
    const boards = await Promise.all(targets.map((target) => mountTarget(target, clock, options, trace)));
    const rootDevices = { ...builtInDevices, ...options.devices };
    const nodes = Object.fromEntries(targets.map(({ name }, index) => [name, boards[index]]));
    const map = rig
      ? device('The rig', { ...nodes, ...rootDevices })
      : { ...boards[0], nodes: { ...boards[0].nodes, ...rootDevices } };
    const root = await buildTree(rig ? 'Rig' : targets[0].definition.rootName, map, clock, traceFile?.close);
    if (rig?.runControl) await checkRigPaths(rig, root);
    simulation?.attach(root);
    await attachRegistry(root, registry);
    if (!rig?.servers) return root;
    const { joinServers } = await import('../../tree/server/joined-tree.ts');
    return await attachRegistry(await joinServers(root, rig, options), registry);
  } catch (error) {
    await Promise.allSettled(allTargets.map(async ({ link }) => link?.close()));
    traceFile?.close();
    throw error;
  }
}
