import t from 'tap';
import { TimingDetector } from '../../../devices/daq/timing-detector.ts';
import { NO_XPM } from '../../../devices/blocks/message-aligner/message-aligner.ts';
import { NO_TIMING_LINK } from '../../../devices/blocks/timing-receiver/timing-receiver.ts';

const XPM_PORT_5 = 0xff00_0005;

function createDetector({ isInternal = false, isLinkUp = true, remoteId = XPM_PORT_5, readings = [] }) {
  const buffer = {
    node: (path) => ({ get: async () => (path.endsWith('RxLinkUp') ? isLinkUp : remoteId) }),
    readAll: async () => readings,
  };
  return Object.assign(new TimingDetector({}, { name: 'Probe' }, buffer), { isTimingInternal: async () => isInternal });
}

t.test('findPort returns the XPM port, and requires no XPM for a stand-alone board', async (t) => {
  t.equal(await createDetector({}).findPort(false), 5);
  t.equal(await createDetector({ isInternal: true, remoteId: 0 }).findPort(true), 0);
});

for (const [fault, state, isStandAlone, reason] of [
  ['external timing without an XPM', {}, true, /must use internal timing/],
  ['internal timing with an XPM', { isInternal: true }, false, /uses internal timing/],
  ['a link that is down', { isLinkUp: false }, false, NO_TIMING_LINK],
  ['a peer that is not an XPM', { remoteId: 0 }, false, NO_XPM],
]) {
  t.test(`findPort rejects ${fault}`, (t) => t.rejects(createDetector(state).findPort(isStandAlone), { reason }));
}

t.test('isConfigured requires every setting to be readable and equal', async (t) => {
  const plan = { group: 1, pauseThreshold: 16, delayTicks: 42 };
  const readings = [1, 'XPM', 16, 42, true].map((value) => ({ value }));
  const variants = [readings, readings.with(3, { value: 43 }), readings.with(3, { value: 42, error: new Error() })];
  t.strictSame(await Promise.all(variants.map((variant) => createDetector({ readings: variant }).isConfigured(plan))), [
    true,
    false,
    false,
  ]);
});
