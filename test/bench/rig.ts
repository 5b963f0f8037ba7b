// The whole emulated rig.
import assert from 'node:assert/strict';
import { open, readEvents } from 'scamp';
import { measureBestTime, runInTemporaryDirectory, measureSeconds, timeScamp } from './measure.ts';

export async function measureRecord(count) {
  const runs = [];
  while (runs.length < (count > 1e7 ? 1 : 3)) {
    const args = `record --sim --rate 929kHz --slow-update 10Hz --json --events ${count} --out .`;
    runs.push(await runInTemporaryDirectory((directory) => timeScamp(args, directory)));
    assert(runs.at(-1).output.includes(`"events":${count},"seconds"`));
  }
  return {
    record_per_s: count / Math.min(...runs.map(({ time_s }) => time_s)),
    peak_mb: Math.max(...runs.map(({ peak_mb }) => peak_mb)),
  };
}

/** At 929 kHz, with both sources read, checked and joined. */
export async function measureEmulator(count) {
  const root = await open({ sim: true });
  let delivered = 0;
  await readEvents(root, 'Encoder', { events: (batch) => void (delivered += batch.count) });
  await root.setAll({ 'RunControl.Group[0].Rate': '929kHz' });
  await root.RunControl.Configure.exec();
  const time = await measureBestTime(3, () => root.RunControl.Step.exec(count));
  assert.equal(delivered, 3 * count);
  assert((await root.AbsoluteEncoder.ErrorMax.get()) < 1);
  return { emulated_per_s: count / time };
}

/** Triggers run at 929 kHz in real time, and no consumer reads events. */
export async function measureIdle() {
  const root = await open({ sim: true, realTime: true });
  const count = root.node('Encoder.App.TimingRx.TriggerEventManager.TriggerEventBuffer[0].L0Count');
  await root.Encoder.StartRun.exec();
  await root.Xpm.XPM.XpmApp.setAll({ 'Group[0].Rate': '929kHz', 'Group[0].l0Master': 1, groupL0Enable: 1 });
  const before = process.cpuUsage();
  const time = await measureSeconds(async () => {
    for (let poll = 0; poll < 6; poll++) await root.tree.clock.sleep(500).then(() => count.get());
  });
  const { user, system } = process.cpuUsage(before);
  assert((await count.get()) > 900_000 * time);
  return { idle_percent: (user + system) / time / 1e4 };
}
