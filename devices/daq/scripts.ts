// The script API for a run's events.
import type { Cancel } from '../../tree/base/clock.ts';
import { InputError } from '../../tree/base/errors.ts';
import { quoteString, suggestName } from '../../tree/base/text.ts';
import type { Node } from '../../tree/model/index.ts';
import type { Daq } from './daq.ts';
import { findDaq } from './devices.ts';
import type { BuiltEvent, Exposure } from './readout/event-builder.ts';
import type { Consumer } from './readout/events.ts';

async function requireDaq(root: Node): Promise<Daq> {
  const daq = await findDaq(root);
  if (daq) return daq;
  throw new InputError('Reading events requires a rig with a detector board, opened in this process.');
}

/** Passes every event of `source` to `consumer`, in batches, until canceled. A slow consumer causes dead time. */
export async function readEvents(root: Node, source: string, consumer: Consumer): Promise<Cancel> {
  const { control, subscriptions } = await requireDaq(root);
  const names = control.layout.receivers.map(({ name }) => name);
  if (!names.includes(source))
    throw new InputError(`Unknown source ${quoteString(source)}. ${suggestName(source, names)}`);
  return subscriptions.addConsumer(names.indexOf(source), consumer);
}

/** Calls `listener` with a sample of the built events. A tap adds no dead time, and never repeats a pulse. */
export async function tapEvents(root: Node, listener: (event: BuiltEvent) => void): Promise<Cancel> {
  return (await requireDaq(root)).subscriptions.addTap(listener);
}

/** Calls `listener` with the number of the fast group's shots between two triggers of the slow group. */
export async function readExposures(root: Node, listener: (exposure: Exposure) => void): Promise<Cancel> {
  return (await requireDaq(root)).subscriptions.addExposureListener(listener);
}
