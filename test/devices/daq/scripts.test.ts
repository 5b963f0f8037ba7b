import t from 'tap';
import { readEvents } from '../../../devices/daq/scripts.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';
import { openRig } from './runs.ts';

t.test('a tree without run control has no events', async (t) => {
  await t.rejects(readEvents(await createSoftwareTree(t, {}), 'Encoder', {}), /requires a rig with a detector board/);
});

t.test('an unknown source is rejected with a suggestion', async (t) => {
  await t.rejects(readEvents((await openRig(t)).root, 'Encodr', {}), /Unknown source "Encodr".*Encoder/);
});

t.test('a canceled consumer receives no further events', async (t) => {
  const { root, control } = await openRig(t);
  let eventCount = 0;
  const cancel = await readEvents(root, 'Tdet', { events: ({ count }) => void (eventCount += count) });
  await control.Step.exec(5);
  cancel();
  await control.Step.exec(5);
  t.equal(eventCount, 5);
});
