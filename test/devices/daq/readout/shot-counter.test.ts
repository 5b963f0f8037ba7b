import t from 'tap';
import { ShotCounter } from '../../../../devices/daq/readout/shot-counter.ts';
import { createEvents } from './batches.ts';

const SPACING = 10;

t.test('the duration includes gaps within an Enable, and excludes those between Enables', async (t) => {
  const counter = new ShotCounter(SPACING);
  counter.addEvents(createEvents([10, 20, 30], { damage: [0, 4, 0] }));
  counter.addEvents(createEvents([50]));
  counter.addTransition({ name: 'Disable', pulseId: 51 });
  counter.addEvents(createEvents([1000]));
  t.hasStrict(counter, { events: 5, damaged: 1, buckets: 60 });
});

for (const [description, spacing, transitions, lostToSlowUpdates, collisionCount] of [
  ['on a selected pulse', SPACING, [{ pulseId: 20 }], 1, 1],
  ['between selected pulses', SPACING, [{ pulseId: 21 }], 0, 0],
  ['that is merged', SPACING, [{ pulseId: 20, merged: true }], 0, 0],
  ['at an aperiodic rate', undefined, [{ pulseId: 20 }], 0, 0],
  ['after the last event of an Enable', SPACING, [{ pulseId: 20 }, { name: 'Disable' }], 0, 1],
]) {
  t.test(`a SlowUpdate ${description} counts as ${lostToSlowUpdates} lost shots`, async (t) => {
    const counter = new ShotCounter(spacing);
    counter.addEvents(createEvents([10]));
    for (const transition of transitions) counter.addTransition({ name: 'SlowUpdate', ...transition });
    counter.addEvents(createEvents([30]));
    t.hasStrict(counter, { lostToSlowUpdates, collisionCount });
  });
}
