import t from 'tap';
import { Application } from '../../../devices/feedback/application.ts';
import { open } from '../../../tools/api/open.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { Monitors } from '../../../tree/server/channel-access/monitors.ts';
import { createLoopbackEnvironment } from '../../support/epics.ts';
import { projectDirectory } from '../../support/paths.ts';
import { createPulse } from './network/test-area.ts';

const SETTINGS = {
  pulses: 'emulator',
  timeslots: [1, 4],
  send: 'every',
  timeoutMs: 6,
  devices: [{ name: 'A', source: 'emulate', elements: ['X', 'Y', 'TMIT'], type: 'float', toEpics: true }],
};

t.test('with an EPICS prefix, a Channel Access client receives the measurements', async (t) => {
  const env = await createLoopbackEnvironment();
  const application = new Application({ ...SETTINGS, epics: { prefix: 'P' } }, new VirtualClock('manual'));
  const monitors = new Monitors(env);
  t.teardown(() => Promise.all([monitors.close(), application.close()]));
  await application.start(undefined, env);
  application.registerPulse({ ...createPulse(3), hasBeam: true }, 0);
  const sample = await new Promise((resolve) => monitors.subscribe('P:A:TMIT', (next) => next && resolve(next)));
  t.strictSame([[...sample.values], sample.severity], [[1.5e9], 0]);
});

t.test('pulses from a receiver start a run that continues after an alarm', async (t) => {
  await using root = await open({ rig: `${projectDirectory}/examples/feedback-rig.yml` });
  const application = new Application({ ...SETTINGS, pulses: 'Tdet' }, root.tree.clock);
  await application.start(root);
  await root.tree.clock.sleep(100);
  await application.close();
  t.equal(await root.RunControl.OnAlarm.get(), 'continue');
  t.ok(application.area.counts.complete >= 11);
});
