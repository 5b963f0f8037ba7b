import type { Emulation } from '../../devices/rig/emulate.ts';
import { type Clock, wallClock } from '../../tree/base/clock.ts';
import { InputError } from '../../tree/base/errors.ts';
import { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
import { getScheme } from '../../tree/transport/link-url.ts';
import type { OpenOptions } from './open-options.ts';
import { type BoardTarget, isEmulated } from './targets.ts';

/** Selects the clock. Emulated and replayed boards use a virtual clock, paced to real time if any link is real. */
export function selectClock(targets: readonly BoardTarget[], { realTime, schedule, rig }: OpenOptions): Clock {
  const virtualTargets = targets.filter((target) => isEmulated(target) || getScheme(target.url) === 'replay');
  const isScheduleOnly = schedule && !rig && targets.length === 0;
  if (virtualTargets.length === 0 && !isScheduleOnly) return wallClock;
  return new VirtualClock(realTime || virtualTargets.length < targets.length ? 'paced' : 'free');
}

/** Connects the emulated boards to each other, and sets `link` on their targets. */
export async function emulateTargets(
  targets: readonly BoardTarget[],
  clock: Clock,
  options: OpenOptions,
): Promise<Emulation | undefined> {
  const { faults = [], seed = 1, offline } = options;
  const emulated = targets.filter(isEmulated);
  if (emulated.length === 0 && faults.length > 0) {
    throw new InputError('--fault requires emulated boards. Under `scamp sim`, set a node of Sim.Fault.');
  }
  if (emulated.length === 0 || offline) return undefined;
  if (!(clock instanceof VirtualClock))
    throw new InputError('The option "clock" must be a VirtualClock when boards are emulated.');
  const { emulateBoards } = await import('../../devices/rig/emulate.ts');
  const definitions = emulated.map(({ definition }) => definition);
  const emulation = await emulateBoards(definitions, { clock, seed, faults });
  emulated.forEach((target, index) => (target.link = emulation.links[index]));
  return emulation;
}
