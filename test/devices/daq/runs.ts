import { readEvents } from '../../../devices/daq/scripts.ts';
import { open } from '../../../tools/api/open.ts';

/** Opens the built-in rig. `received` accumulates the events and SlowUpdates of each source. */
export async function openRig(t, settings = {}, options = {}) {
  const root = await open({ sim: !options.rig, ...options });
  t.after(() => root.close().catch(() => {}));
  await root.RunControl.setAll(settings);
  const received = {};
  for (const source of ['Encoder', 'Tdet']) {
    const record = (received[source] = { pulses: [], positions: [], damage: [], slowUpdates: [] });
    await readEvents(root, source, {
      events({ count, pulseId, position, damage }) {
        for (let row = 0; row < count; row++) {
          record.pulses.push(pulseId[row]);
          record.positions.push(position[row]);
          record.damage.push(damage[row]);
        }
      },
      transition: (transition) => void (transition.name === 'SlowUpdate' && record.slowUpdates.push(transition)),
    });
  }
  return { root, received, control: root.RunControl, clock: root.tree.clock };
}

export const listGaps = (pulses) => pulses.slice(1).map((pulse, index) => pulse - pulses[index]);
