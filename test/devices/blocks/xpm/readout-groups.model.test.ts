import t from 'tap';
import { ReadoutGroups } from '../../../../devices/blocks/xpm/readout-groups.model.ts';
import { isAccept } from '../../../../devices/timing/partition-word.ts';
import { MessageMode, Transition } from '../../../../devices/timing/transitions.ts';
import { selectEveryNthPulse } from '../../../support/block-models.ts';

/** Emulates buckets 1 to 8 after calling `configure`, and returns the words. */
function emulateGroups(configure: (core: ReadoutGroups) => void) {
  const words: { group: number; pulse: number; info: number }[] = [];
  const core = new ReadoutGroups((group, pulse, info) => words.push({ group, pulse, info }));
  configure(core);
  core.updateActiveGroups();
  for (let bucket = 1; bucket <= 8; bucket++) core.stepBucket(bucket);
  return words;
}

t.test('a group is active if it is enabled, paused or has a queued message', async (t) => {
  const core = new ReadoutGroups(() => {});
  core.groups[1].enabled = true;
  core.pausingLinks[3] = 1;
  core.groups[5].queueMessage(Transition.Enable);
  core.updateActiveGroups();
  t.strictSame(core.active, [1, 3, 5]);
});

t.test('a common group accepts the pulses that its coupled groups accepted, and no others', async (t) => {
  const words = emulateGroups(({ groups, pausingLinks }) => {
    for (const [index, period] of [3, 2, 1].entries()) {
      groups[index].enabled = true;
      groups[index].setSelection(selectEveryNthPulse(period));
    }
    pausingLinks[2] = 1;
    Object.assign(groups[3], { enabled: true, isCommon: true, coupled: 0b101, delay: 1 });
  });
  const pulses = words.filter(({ group, info }) => group === 3 && isAccept(info)).map(({ pulse }) => pulse);
  t.strictSame(pulses, [0, 3, 6]);
});

t.test("dead time drops another group's message only if the groups are coupled", async (t) => {
  const words = emulateGroups(({ groups, pausingLinks }) => {
    pausingLinks[0] = 1;
    groups[1].coupled = 0b001;
    groups[2].coupled = 0b010;
    for (const index of [1, 2]) groups[index].queueMessage(MessageMode.drop | Transition.SlowUpdate);
  });
  t.strictSame(
    words.map(({ group }) => group),
    [2],
  );
});
