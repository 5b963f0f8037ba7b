import { type MountedDefinition, type Tracer, mountBoard } from '../../tree/access/index.ts';
import type { Clock } from '../../tree/base/clock.ts';
import { UnavailableError, asScampError } from '../../tree/base/errors.ts';
import { getLinkKey, replaceLinkedDevices } from '../../tree/model/address-spaces.ts';
import type { Registry } from '../../tree/registry/registry.ts';
import type { Link } from '../../tree/transport/link.ts';
import { createUnavailableLink } from '../../tree/transport/unavailable-link.ts';
import { openLink } from './links.ts';
import type { OpenOptions } from './open-options.ts';
import { type BoardTarget, isEmulated } from './targets.ts';

const DEFAULT_TIMEOUT_MS = 1000;
/** Default reply timeout on a simulator, in host time. A large read takes several seconds, or more under load. */
const SIMULATOR_TIMEOUT_MS = 120_000;

export async function openTargetLink(
  target: BoardTarget,
  clock: Clock,
  options: OpenOptions,
  registry?: Registry,
): Promise<Link> {
  if (options.offline) return createUnavailableLink('No link was opened.');
  if (target.unavailableReason) return createUnavailableLink(target.unavailableReason);
  const timeoutMs =
    options.timeoutMs ?? target.timeoutMs ?? (target.simulator ? SIMULATOR_TIMEOUT_MS : DEFAULT_TIMEOUT_MS);
  const { url, connections, definition } = target;
  const { reach, eventChannels } = definition;
  const connectLink = (): Promise<Link> =>
    openLink(url, { clock, timeoutMs, reach, eventChannels, connections }, registry);
  try {
    return await connectLink();
  } catch (error) {
    const isRetried = options.keepGoing && error instanceof UnavailableError && error.isRetryable;
    if (target.addressSpace && !isRetried) {
      target.unavailableReason = `The device's link, ${url}, cannot be opened. ${asScampError(error).reason}`;
      return createUnavailableLink(target.unavailableReason);
    }
    if (!(error instanceof UnavailableError)) throw error;
    if (!options.keepGoing) throw target.name ? error.withLocation({ path: target.name }) : error;
    return createUnavailableLink(error.reason, error.isRetryable ? { clock, open: connectLink } : undefined);
  }
}

/** Mounts the board of `target`, and the board of each linked target at its devices. */
export async function mountTarget(
  target: BoardTarget,
  clock: Clock,
  options: OpenOptions,
  trace?: Tracer,
): Promise<MountedDefinition> {
  const { name, url, addressSpace, unavailableReason, linkedTargets } = target;
  const mounted = await mountBoard(target.definition, target.link!, clock, {
    url,
    addressSpace,
    unavailableReason: options.offline ? undefined : unavailableReason,
    readOnly: options.readOnly || target.readOnly,
    exclusive: options.exclusive ?? target.exclusive,
    force: options.force,
    emulated: isEmulated(target),
    simulated: target.simulator !== undefined,
    // The second reply to a repeated read could arrive after the link has closed, and would block a simulator.
    retries: target.simulator ? 0 : options.retries,
    trace: trace && name ? (entry) => trace({ ...entry, board: name }) : trace,
  });
  if (!linkedTargets) return mounted;
  const boardsByKey = new Map<string, MountedDefinition['board']>();
  for (const linked of linkedTargets)
    boardsByKey.set(linked.linkKey, (await mountTarget(linked, clock, options, trace)).board);
  return replaceLinkedDevices(mounted, (device, link) => ({ ...device, board: boardsByKey.get(getLinkKey(link)) }));
}
