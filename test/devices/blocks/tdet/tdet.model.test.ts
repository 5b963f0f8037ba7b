import t from 'tap';
import { TdetLaneModel } from '../../../../devices/blocks/tdet/tdet.model.ts';
import { tdetSemi } from '../../../../devices/blocks/tdet/tdet.ts';
import { TriggerBufferModel } from '../../../../devices/blocks/trigger-buffer/trigger-buffer.model.ts';
import { triggerBuffer } from '../../../../devices/blocks/trigger-buffer/trigger-buffer.ts';
import { GroupBurst } from '../../../../devices/blocks/xpm/burst.model.ts';
import {
  HEADER_BYTES,
  HEADER_WORDS,
  TDET_PAYLOAD_BYTES,
  TimingRecord,
} from '../../../../devices/timing/event-header.ts';
import { encodeMessageInfo } from '../../../../devices/timing/partition-word.ts';
import { Transition } from '../../../../devices/timing/transitions.ts';
import {
  ACCEPT_INFO,
  createAlignedPulse,
  createOpenDestination,
  createRegisters,
} from '../../../support/block-models.ts';

const ENABLE_INFO = encodeMessageInfo(Transition.Enable, 0);
const SLOW_UPDATE_INFO = encodeMessageInfo(Transition.SlowUpdate, 0);

function createLane(settings = {}, { freeBuffers = 8, eventCode = -1 } = {}) {
  const bufferFixture = createRegisters(triggerBuffer);
  const buffer = new TriggerBufferModel(bufferFixture.block, bufferFixture.registers);
  bufferFixture.writeFields({ MasterEnable: 1 });
  const { block, writeFields } = createRegisters(tdetSemi);
  const { destination, drainFrames } = createOpenDestination(freeBuffers);
  const lane = new TdetLaneModel(block, 0, buffer, destination);
  const pattern = { pulseIdBase: 0, getMarkers: () => 0x8001, getTimeslot: () => 4, getEventCode: () => eventCode };
  lane.source = { pattern, rejects: new Float64Array(8) };
  writeFields({ Enable_0: 1, ...settings });
  function transferPayloads(...infos: number[]): number[][] {
    for (const info of infos) buffer.receiveAlignedPulse(createAlignedPulse({ 0: info }));
    lane.transferFrames();
    return drainFrames().map(({ words }) => words.slice(HEADER_WORDS));
  }
  const transferRecord = (info: number) => Buffer.from(Uint32Array.from(transferPayloads(info)[0]).buffer);
  return { lane, buffer, destination, writeFields, drainFrames, transferPayloads, transferRecord };
}

t.test('simulated data is an event counter and a countdown, and transitions have none', async (t) => {
  const { transferPayloads } = createLane({ Length_0: 3 });
  t.strictSame(transferPayloads(ACCEPT_INFO, ENABLE_INFO, ACCEPT_INFO), [[0, 2, 1], [], [1, 2, 1]]);
});

t.test('only Clear resets the event counter', async (t) => {
  const { writeFields, transferPayloads } = createLane({ Length_0: 1 });
  transferPayloads(ACCEPT_INFO);
  writeFields({ Length_0: 1 });
  t.strictSame(transferPayloads(ACCEPT_INFO), [[1]]);
  writeFields({ Clear_0: 1 });
  writeFields({ Clear_0: 0 });
  t.strictSame(transferPayloads(ACCEPT_INFO), [[0]]);
});

t.test('at length 0, every frame except a SlowUpdate has a payload', async (t) => {
  const payloads = createLane().transferPayloads(ACCEPT_INFO, ENABLE_INFO, SLOW_UPDATE_INFO);
  t.strictSame(
    payloads.map(({ length }) => 4 * length),
    [TDET_PAYLOAD_BYTES, TDET_PAYLOAD_BYTES, 0],
  );
});

t.test('the timing record has the markers, timeslot and event code of its pulse', async (t) => {
  const record = createLane({}, { eventCode: 0 }).transferRecord(ACCEPT_INFO);
  const { fixedRates, acRates, timeSlot, sequenceValues } = TimingRecord;
  t.strictSame(
    [fixedRates, fixedRates + 1, acRates + 5, timeSlot, sequenceValues].map((offset) => record[offset]),
    [1, 0, 1, 4, 1],
  );
});

t.test('each payload reports the rejects since the previous one', async (t) => {
  const { lane, transferRecord } = createLane();
  lane.source.rejects[1] = 5;
  t.equal(transferRecord(ACCEPT_INFO).readUInt32LE(TimingRecord.inhibitCounts + 4), 5);
  lane.source.rejects[1] = 7;
  const transition = transferRecord(ENABLE_INFO);
  t.strictSame([transition.readUInt32LE(4), transition[TimingRecord.timeSlot]], [2, 0]);
});

for (const [description, settings, freeBuffers, expected] of [
  ['an enabled lane sends headers', {}, 8, { sent: 1, queued: 0, freeCapacity: 8, hasNoConsumer: false }],
  [
    'a disabled lane discards headers',
    { Enable_0: 0, Clear_0: 1 },
    0,
    { sent: 0, queued: 0, freeCapacity: Infinity, hasNoConsumer: true },
  ],
  ['a lane in reset blocks headers', { Clear_0: 1 }, 8, { sent: 0, queued: 1, freeCapacity: 0, hasNoConsumer: false }],
  ['a full destination blocks headers', {}, 0, { sent: 0, queued: 1, freeCapacity: 0, hasNoConsumer: false }],
]) {
  t.test(description, async (t) => {
    const { lane, buffer, transferPayloads } = createLane(settings, { freeBuffers });
    const sent = transferPayloads(ACCEPT_INFO).length;
    const { freeCapacity, hasNoConsumer } = lane;
    t.strictSame({ sent, queued: buffer.headers.length, freeCapacity, hasNoConsumer }, expected);
  });
}

t.test('a closed destination is not a consumer', async (t) => {
  const { lane, destination } = createLane();
  destination.close();
  t.equal(lane.hasNoConsumer, true);
});

t.test('countAccepts counts frame bytes only while the lane is enabled', async (t) => {
  const { lane, destination, writeFields } = createLane();
  lane.countAccepts(2);
  writeFields({ Enable_0: 0 });
  lane.countAccepts(5);
  t.equal(destination.bytes, 2 * (HEADER_BYTES + TDET_PAYLOAD_BYTES));
});

t.test('a burst produces a frame for each header, and none on a disabled lane', async (t) => {
  const { lane, writeFields, drainFrames } = createLane({ Length_0: 1 });
  const burst = Object.assign(new GroupBurst(), { aligned: 2 });
  for (const pulseIdLow of [0, 1])
    createAlignedPulse({ 0: ACCEPT_INFO }, { pulseIdLow }).putHeader(
      burst.headers,
      pulseIdLow * HEADER_WORDS,
      0,
      Transition.L1Accept,
      1,
    );
  for (const isEnabled of [1, 0]) {
    writeFields({ Enable_0: isEnabled });
    lane.processBurst({ firstBucket: 0, endBucket: 2, groups: [burst] });
  }
  t.strictSame(
    drainFrames().map(({ words }) => [words[0], words[HEADER_WORDS]]),
    [
      [0, 0],
      [1, 1],
    ],
  );
});
