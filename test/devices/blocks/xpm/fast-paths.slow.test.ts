// The timing source skips and batches buckets.
// With `useFastPaths` false it emulates each bucket, which is the reference.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import t from 'tap';
import { emulateBoards } from '../../../../devices/rig/emulate.ts';
import { loadBoard } from '../../../../tools/api/boards.ts';
import { open } from '../../../../tools/api/open.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { getFrame } from '../../../../tree/transport/link.ts';
import { forAll } from '../../../support/seeded.ts';

const RATES = ['929kHz', '929kHz', '71kHz', '10kHz', '1kHz', 'AC60Hz'];
const TOTALS = ['count', 'enabledBuckets', 'inhibitedBuckets', 'inputs', 'inhibitedInputs', 'accepts'];
const SCENARIO = fc.record({
  rates: fc.tuple(fc.constantFrom(...RATES), fc.constantFrom(...RATES)),
  delays: fc.tuple(fc.integer({ min: 85, max: 99 }), fc.nat(99)),
  triggerDelay: fc.oneof(fc.nat(400), fc.nat(8000)),
  stepEnd: fc.option(fc.nat(6000), { freq: 2 }),
  /** A temporarily stalled reader empties the card's pool. */
  stallMs: fc.constantFrom(0, 0, 1.5),
  change: fc.constantFrom('nothing', 'delay', 'blowoff', 'rate', 'step'),
  length: fc.nat(2),
  reads: fc.constantFrom(true, true, false),
  messages: fc.array(fc.tuple(fc.nat(3000), fc.constantFrom(0x0a, 0x8a, 0x10a, 0x18a)), { maxLength: 4 }),
});

async function runScenario(
  { rates, delays, triggerDelay, stepEnd, stallMs, change, length, reads, messages },
  useFastPaths,
) {
  const clock = new VirtualClock();
  const definitions = await Promise.all(['xpm', 'encoder-kcu105', 'kcu1500-tdet'].map((type) => loadBoard(type, '')));
  const { rig, links } = await emulateBoards(definitions, { clock, seed: 1, faults: [] });
  rig.xpm.source.useFastPaths = useFastPaths;
  const [xpm, encoder, tdet] = await Promise.all(
    definitions.map((board, index) => open({ board, link: links[index], clock, exclusive: true })),
  );
  const digests = [createHash('md5'), createHash('md5')];
  for (const [index, channel] of reads ? [1, 0].entries() : []) {
    (await links[index + 1].openStream(channel)).receive((batch) => {
      for (let frame = 0; frame < batch.count; frame++) digests[index].update(getFrame(batch, frame));
      return stallMs > 0 && index === length % 2 && clock.nowMs() < 3 ? clock.sleep(stallMs) : undefined;
    });
  }
  const app = xpm.XPM.XpmApp;
  const buffers = [encoder, tdet].map((board) => board.find('**.TriggerEventBuffer[0]')[0]);
  await buffers[0].TriggerDelay.set(triggerDelay);
  await buffers[1].MasterEnable.set(true);
  await tdet.find('**.TDetSemi')[0].setAll({ Length_0: length, Clear_0: 0, Enable_0: 1 });
  await encoder.App.EventBuilder.Bypass.set(4);
  await encoder.StartRun.exec();
  for (const group of [0, 1])
    await app
      .node(`Group[${group}]`)
      .setAll({ Rate: rates[group], L0Delay: delays[group], l0Master: 1, l0DestSel: 0x8000 });
  if (stepEnd) await app.setAll({ stepEnd0: stepEnd, stepGroup0: 3 });
  await app.setAll({ 'Link[0].fullMask': 1, 'Link[1].fullMask': 1, groupL0Enable: 3 });
  for (const [waitUs, header] of messages) {
    await clock.sleep(waitUs / 1000);
    await app.setAll({ 'Group[0].msgHdr': header, groupMsgInsert: 1 });
  }
  await clock.sleep(2);
  if (change === 'delay') await buffers[0].TriggerDelay.set(triggerDelay >> 3);
  if (change === 'blowoff') await encoder.App.EventBuilder.setAll([true, false].map((on) => ['Blowoff', on]));
  if (change === 'rate') await app.setAll({ 'Group[0].Rate': rates[1], 'Group[0].L0Delay': 95 });
  if (change === 'step') rig.head.moveBy(1000);
  await clock.sleep(3);
  await app.groupL0Disable.set(3);
  await clock.sleep(5);
  const counted = [...buffers, encoder.App.EventBuilder, encoder.App.Fmc.Position];
  const readings = (await Promise.all(counted.map((node) => node.readAll())))
    .flat()
    .filter(({ node }) => node.name !== 'LastPartitionWord0');
  await Promise.all([xpm, encoder, tdet].map((root) => root.close()));
  return {
    frames: digests.map((digest) => digest.digest('hex')),
    groups: rig.xpm.source.core.groups.map((group) => TOTALS.map((total) => group[total])),
    values: readings.map(({ node, display }) => `${node.path} ${display}`),
  };
}

t.test('frames and counters are the same as when every bucket is emulated individually', async (t) => {
  await t.resolves(
    forAll(
      [SCENARIO],
      async (scenario) => assert.deepEqual(await runScenario(scenario, true), await runScenario(scenario, false)),
      80,
    ),
  );
});

const FULL_RATE = { rates: ['929kHz', '929kHz'], delays: [85, 0], triggerDelay: 0, length: 0, messages: [] };
const RARE_SCENARIOS = {
  'L0Delay increases during a run': { change: 'rate' },
  'Blowoff frees FIFO space behind a stalled reader': { change: 'blowoff', reads: true, stallMs: 1.5 },
  'Blowoff discards the samples of headers in flight': { change: 'blowoff' },
  'samples arrive so late that their headers pause the group': { triggerDelay: 4800 },
};

for (const [name, changes] of Object.entries(RARE_SCENARIOS)) {
  t.test(name, async (t) => {
    const scenario = { ...FULL_RATE, ...changes };
    t.strictSame(await runScenario(scenario, true), await runScenario(scenario, false));
  });
}
