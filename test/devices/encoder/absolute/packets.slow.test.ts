import t from 'tap';
import { decodePacket } from '../../../../devices/encoder/absolute/packet.ts';
import { readEvents } from '../../../../devices/daq/scripts.ts';
import { captureError } from '../../../support/trees.ts';
import { openRig } from '../../daq/runs.ts';

const EVENTS = 2000;
/** 10 kHz events, and a packet at 100 Hz. */
const RATIO = 100;

async function runWithPlc(t, { before = {}, during = {}, faults, events = EVENTS } = {}) {
  const { root, control, clock, received } = await openRig(t, { SlowUpdate: 0 }, { faults });
  let raws = 0;
  await readEvents(root, 'Tdet', {
    events: ({ count, absolute }) => void (raws += absolute.hasRaw.subarray(0, count).filter(Boolean).length),
  });
  await root.setAll(before);
  await control.GoTo.exec('starting');
  const disturbing = clock.sleep(100).then(async () => {
    for (const [path, value] of Object.entries(during))
      await (value === 'exec' ? root.node(path).exec() : root.node(path).set(value));
  });
  await control.Step.exec(events);
  await control.Stop.exec();
  await disturbing;
  t.equal(received.Tdet.pulses.length, events, 'no event is held back');
  const { damage } = received.Tdet;
  return {
    root,
    raws,
    damaged: damage.filter(Boolean).length,
    eventCount: damage.length,
    count: (name) => root.AbsoluteEncoder[name].get(),
  };
}

t.test(
  'each event gets a position that agrees with the quadrature encoder, across a wrap of the counter',
  async (t) => {
    const { damaged, raws, count } = await runWithPlc(t, { before: { 'Sim.Plc.FrameCount': 65_530 } });
    t.strictSame([damaged, raws, await count('Ratio'), await count('Restarts')], [0, EVENTS / RATIO, RATIO, 0]);
    t.ok((await count('ErrorMax')) < 0.1);
  },
);

t.test('through turnarounds, a cubic fit has a lower error than a linear one', async (t) => {
  const errorOf = async (order) => {
    const before = {
      'Sim.Encoder.Speed': 100_000,
      'Sim.Encoder.Span': 10_000,
      'AbsoluteEncoder.Order': order,
      'AbsoluteEncoder.Points': order + 1,
    };
    return (await runWithPlc(t, { before, events: 10_000 })).count('ErrorRms');
  };
  t.ok((await errorOf(3)) < (await errorOf(1)) / 2);
});

for (const [fault, counter, causesDamage] of [
  ['Duplicate', 'Duplicates', false],
  ['Drop', 'Lost', true],
  ['Shorten', 'Malformed', true],
]) {
  t.test(`${fault} is counted, and damages ${causesDamage ? 'only the events concerned' : 'nothing'}`, async (t) => {
    const { damaged, count } = await runWithPlc(t, { during: { [`Sim.Plc.${fault}`]: 'exec' } });
    t.equal(await count(counter), 1);
    t.ok(causesDamage ? damaged > 0 && damaged <= 2 * RATIO : damaged === 0, `${damaged} damaged`);
    t.ok((await count('ErrorMax')) < 0.1);
  });
}

t.test('reordered packets give no wrong position', async (t) => {
  const { damaged, count } = await runWithPlc(t, { during: { 'Sim.Plc.Reorder': 'exec' } });
  t.ok(damaged <= 2 * RATIO && (await count('ErrorMax')) < 0.1);
});

t.test('after a restart of the PLC, pairing resumes', async (t) => {
  const { damaged, count } = await runWithPlc(t, {
    before: { 'Sim.Plc.FrameCount': 5000 },
    during: { 'Sim.Plc.FrameCount': 0 },
  });
  t.ok(damaged > 0 && damaged <= 5 * RATIO, `${damaged} damaged`);
  t.equal(await count('Restarts'), 1);
});

t.test('a stopped PLC does not block the run', async (t) => {
  const { damaged, eventCount } = await runWithPlc(t, { faults: ['plc-dead'] });
  t.equal(damaged, eventCount);
});

t.test('a lost first packet is flagged', async (t) => {
  const { root, control } = await openRig(t);
  await root.Sim.Plc.Drop.exec();
  await control.Step.exec(EVENTS);
  t.match(await control.Warnings.get(), /AbsoluteEncoder/);
});

for (const error of [0, 7]) {
  t.test(`a limit stops the run, with a stage error of ${error}`, async (t) => {
    const { root, control } = await openRig(t);
    await root.setAll({ 'AbsoluteEncoder.Max': -1, 'Sim.Plc.Error': error });
    t.match((await captureError(control.Step.exec(EVENTS))).message, /outside the configured limit/);
  });
}

t.test(
  "an error of the PLC's stage is named, and damages the events from it on, which keep their values",
  async (t) => {
    const { root, damaged, eventCount, raws } = await runWithPlc(t, { during: { 'Sim.Plc.Error': 7 } });
    t.ok(damaged > 500 && damaged < eventCount - 500, `${damaged} damaged`);
    t.equal(raws, EVENTS / RATIO);
    t.match(await root.RunControl.Warnings.get(), /error 7 of its motion stage/);
  },
);

t.test("packets of the real PLC's version and of the DAQ's test sender are accepted, and no others", async (t) => {
  const ofVersion = (major) => Buffer.alloc(64).fill(major, 5, 6);
  t.strictSame(
    [1, 2, 3, 4].map((major) => decodePacket(ofVersion(major))?.majorVersion),
    [undefined, 2, 3, undefined],
  );
});
