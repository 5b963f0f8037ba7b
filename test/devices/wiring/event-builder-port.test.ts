import t from 'tap';
import { EventBuilderModel } from '../../../devices/blocks/event-builder/event-builder.model.ts';
import { defineEventBuilder } from '../../../devices/blocks/event-builder/event-builder.ts';
import { TriggerBufferModel } from '../../../devices/blocks/trigger-buffer/trigger-buffer.model.ts';
import { triggerBuffer } from '../../../devices/blocks/trigger-buffer/trigger-buffer.ts';
import { EventBuilderPort } from '../../../devices/wiring/event-builder-port.ts';
import { TICKS_PER_BUCKET } from '../../../devices/timing/buckets.ts';
import { WordFifo } from '../../../tree/emulation/word-fifo.ts';
import { ACCEPT_INFO, createAlignedPulse, createOpenDestination, createRegisters } from '../../support/block-models.ts';

const GROUP = 2;
const GROUP_MASK = 1 << GROUP;
const ALIGNMENT_BUCKETS = 9;
const FREE_BUFFERS = 50;

/** `state` overrides one part of a port that is configured for a run. */
function createPort(state = {}) {
  const {
    buffer: bufferSettings,
    builder: builderSettings,
    isClosed,
    missesTriggers,
    samples = 0,
    bufferedWords = 0,
  } = state;
  const bufferFixture = createRegisters(triggerBuffer);
  const builderFixture = createRegisters(defineEventBuilder(['header', 'sample', 'message']));
  const output = createOpenDestination(FREE_BUFFERS);
  const fifo = new WordFifo(256, 2);
  const counter = { samples: fifo, faults: { missesTriggers }, trigger: () => fifo.push() };
  const buffer = new TriggerBufferModel(bufferFixture.block, bufferFixture.registers);
  const builder = new EventBuilderModel(builderFixture.block, fifo, output.destination);
  const port = new EventBuilderPort(buffer, counter, builder, output.destination);
  port.source = {
    pattern: { pulseIdBase: 1000, getEventCode: () => 0, getMarkers: () => 0b11, getTimeslot: () => 5 },
    aligner: { countBufferedWords: () => bufferedWords },
    getAlignmentBuckets: () => ALIGNMENT_BUCKETS,
  };
  bufferFixture.writeFields({ MasterEnable: 1, Partition: GROUP, ...bufferSettings });
  builderFixture.writeFields({ Bypass: 4, ...builderSettings });
  fifo.length = samples;
  if (isClosed) output.destination.close();
  const receiveAccept = () => port.receiveAlignedPulse(createAlignedPulse({ [GROUP]: ACCEPT_INFO }, { pulse: 7 }));
  return { ...output, port, buffer, builder, receiveAccept };
}

const createDelay = (buckets: number) => ({ buffer: { TriggerDelay: buckets * TICKS_PER_BUCKET } });

for (const [state, expected] of [
  [{}, FREE_BUFFERS],
  [{ buffer: { MasterEnable: 0 } }, Infinity],
  [{ buffer: { PauseThreshold: 0 } }, 0],
  [{ builder: { Timeout: 1 } }, 0],
  [{ builder: { Blowoff: 1 } }, 0],
  [{ builder: { Bypass: 0 } }, 0],
  [{ missesTriggers: true }, 0],
  [createDelay(ALIGNMENT_BUCKETS), FREE_BUFFERS],
  [createDelay(ALIGNMENT_BUCKETS + 1), 0],
  [{ bufferedWords: 1 }, 0],
  [{ samples: 127 }, FREE_BUFFERS],
  [{ samples: 128 }, 0],
]) {
  t.test(`the burst capacity is ${expected} with ${JSON.stringify(state)}`, async (t) => {
    t.equal(createPort(state).port.getBurstCapacity(), expected);
  });
}

for (const [state, expected] of [
  [{}, GROUP_MASK],
  [{ buffer: { MasterEnable: 0 } }, 0],
  [{ isClosed: true }, 0],
  [{ isClosed: true, missesTriggers: true }, GROUP_MASK],
  [{ isClosed: true, builder: { Bypass: 1 } }, GROUP_MASK],
  [{ isClosed: true, ...createDelay(31) }, GROUP_MASK],
  [{ isClosed: true, ...createDelay(31), builder: { Blowoff: 1 } }, 0],
  [{ isClosed: true, ...createDelay(32), builder: { Blowoff: 1 } }, GROUP_MASK],
]) {
  t.test(`the observed group mask is ${expected} with ${JSON.stringify(state)}`, async (t) => {
    t.equal(createPort(state).port.getObservedGroups(), expected);
  });
}

t.test('a queued trigger is pending work only for an observed group', async (t) => {
  for (const isClosed of [false, true]) {
    const { port } = createPort({ isClosed });
    t.equal(port.hasPendingWork(), false);
    port.receivePromptWord(GROUP, ACCEPT_INFO, 0, 0);
    t.equal(port.hasPendingWork(), !isClosed);
  }
});

t.test('a stalled frame is pending work once a buffer is free', async (t) => {
  const { port, pool, receiveAccept } = createPort({ samples: 1 });
  pool.free = 0;
  receiveAccept();
  t.equal(port.hasPendingWork(), false);
  pool.free = 1;
  t.equal(port.hasPendingWork(), true);
});

t.test('10 headers without samples pause the group', async (t) => {
  const { port, receiveAccept } = createPort();
  for (let index = 0; index < 9; index++) receiveAccept();
  t.equal(port.getPauseMask(), 0);
  receiveAccept();
  t.equal(port.getPauseMask(), GROUP_MASK);
});

t.test('the timing message has the pulse id, markers, timeslot and event code', async (t) => {
  const { receiveAccept, drainFrames } = createPort({ builder: { Bypass: 0 }, samples: 1 });
  receiveAccept();
  t.strictSame(drainFrames()[0].words.slice(16, 20), [1007, 0, 0x4105_0003, 1]);
});

for (const [state, group, expected] of [
  [{}, GROUP, 5],
  [{}, 0, 0],
  [{ buffer: { MasterEnable: 0 } }, GROUP, 0],
  [{ builder: { Blowoff: 1 } }, GROUP, 0],
]) {
  t.test(`5 accepts of group ${group} count ${expected} frames with ${JSON.stringify(state)}`, async (t) => {
    const { port, destination } = createPort(state);
    port.countAccepts(group, 5);
    t.equal(destination.frames, expected);
  });
}

t.test('each accept produces exactly one timing message', async (t) => {
  const { builder, receiveAccept } = createPort({ builder: { Bypass: 0 } });
  receiveAccept();
  receiveAccept();
  t.equal(builder.messages.length, 2);
});

t.test('a disabled buffer with a queued trigger has no burst capacity', async (t) => {
  const { port, buffer } = createPort();
  port.receivePromptWord(GROUP, ACCEPT_INFO, 0, 0);
  buffer.isEnabled = false;
  t.equal(port.getBurstCapacity(), 0);
});
