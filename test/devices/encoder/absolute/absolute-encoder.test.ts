import t from 'tap';
import { AbsoluteEncoder } from '../../../../devices/encoder/absolute/absolute-encoder.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { createDatagram } from './test-packet.ts';

async function openEncoder() {
  const plc = {};
  const clock = new VirtualClock('manual');
  const encoder = new AbsoluteEncoder({ listen: 'sim:', group: 1 }, plc, clock, 1e6);
  await encoder.open();
  const sendPosition = (microradians, error = 0) => plc.send(createDatagram({ value: 2 * microradians, error }));
  return { encoder, clock, sendPosition };
}

function createHardware(hz) {
  const calls = [];
  const groups = [0, 1].map((group) => ({ group, rate: { hz: group === 1 ? hz : 1 } }));
  return {
    calls,
    plan: { groups },
    sources: { setMode: (mode) => calls.push(mode) },
    master: { setAcceptLimit: async () => {}, setTriggers: async (mask) => calls.push(`triggers ${mask}`) },
    clearReadout: async () => calls.push('clear'),
  };
}

t.test('the position is NaN before the first packet', async (t) => {
  const { encoder, sendPosition } = await openEncoder();
  t.ok(Number.isNaN(encoder.position));
  sendPosition(30);
  t.equal(encoder.position, 30);
});

t.test('a position outside the limits aborts the run, until the run ends', async (t) => {
  const { encoder, sendPosition } = await openEncoder();
  const reasons = [];
  await encoder.beginRun({ interpolation: { min: 10, max: 20, order: 1, points: 2 } }, ({ reason }) =>
    reasons.push(reason),
  );
  for (const microradians of [10, 20, 9, 21]) sendPosition(microradians);
  encoder.endRun();
  sendPosition(22);
  t.strictSame(reasons, [
    'The position is 9.000 urad, outside the configured limit of 10.',
    'The position is 21.000 urad, outside the configured limit of 20.',
  ]);
});

t.test("the sampler's period is that of the PLC's group, if it has a frequency", async (t) => {
  const { encoder } = await openEncoder();
  t.equal(encoder.createSampler(createHardware(100)).periodMs, 10);
  t.equal(encoder.createSampler(createHardware(undefined)).periodMs, undefined);
});

t.test('the sampler skips a packet with an error, and returns undefined at its timeout', async (t) => {
  const { encoder, clock, sendPosition } = await openEncoder();
  const sampler = encoder.createSampler(createHardware(100));
  const firstReading = sampler.readNextPosition(100);
  sendPosition(1, 3);
  sendPosition(2);
  t.equal(await firstReading, 2);
  const secondReading = sampler.readNextPosition(100);
  await clock.advance(100);
  t.strictSame([await secondReading, encoder.receiver.listeners.size], [undefined, 0]);
});

t.test('the sampler clears the readout after a successful and a failed operation', async (t) => {
  const hardware = createHardware(100);
  const sampler = (await openEncoder()).encoder.createSampler(hardware);
  t.equal(await sampler.runWithTriggers(async () => 5), 5);
  await t.rejects(
    sampler.runWithTriggers(() => Promise.reject(new Error('Failed.'))),
    /Failed/,
  );
  t.strictSame(hardware.calls, ['discard', 'triggers 2', 'clear', 'discard', 'triggers 2', 'clear']);
});
