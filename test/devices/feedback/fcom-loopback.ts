import { FcomReceiver } from '../../../devices/feedback/fcom-receiver.ts';
import { FcomSender } from '../../../devices/feedback/fcom-sender.ts';
import { createTestArea } from './network/test-area.ts';

/** Connects a data area to a receiver on loopback. Each of `signals` has an `id`, and optionally a `type`. */
export async function openLoopback(t, signals) {
  const names = signals.map((_, index) => String(index));
  const { area, clock } = createTestArea(t, names, { elements: 358, send: (pulse) => sender.send(pulse) });
  const receiver = await FcomReceiver.open({ bind: '127.0.0.1:0', clock });
  const sender = await FcomSender.open({ to: `127.0.0.1:${receiver.port}` });
  t.teardown(() => Promise.all([sender.close(), receiver.close()]));
  for (const [index, signal] of signals.entries()) sender.add({ index, type: 'float', ...signal });
  return { area, clock, sender, receiver };
}

/** Resolves with the next `count` blobs. */
export function receiveBlobs(receiver, count) {
  const blobs = [];
  return new Promise((resolve) => receiver.listeners.add((blob) => blobs.push(blob) === count && resolve([...blobs])));
}
