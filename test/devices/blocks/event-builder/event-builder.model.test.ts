import t from 'tap';
import { EventBuilderModel } from '../../../../devices/blocks/event-builder/event-builder.model.ts';
import { defineEventBuilder } from '../../../../devices/blocks/event-builder/event-builder.ts';
import { EncoderDest, HEADER_WORDS } from '../../../../devices/timing/event-header.ts';
import { WordFifo } from '../../../../tree/emulation/word-fifo.ts';
import { FRAME_END_ERROR, FRAME_START } from '../../../../tree/transport/link.ts';
import { createOpenDestination, createRegisters } from '../../../support/block-models.ts';

const BYPASS_MESSAGE = 4;
const EVENT_BYTES = 64;

/** Returns the destination of each sub-frame, from the tail that follows it. */
function listDestinations({ words }: { words: number[] }): number[] {
  const destinations: number[] = [];
  for (let end = words.length; end > 2; end -= 2 + words[end - 2] / 4) destinations.unshift(words[end - 1] & 0xff);
  return destinations;
}

function createBuilder(settings = {}, freeBuffers?: number) {
  const fixture = createRegisters(defineEventBuilder(['header', 'sample', 'message']));
  const output = createOpenDestination(freeBuffers);
  const samples = new WordFifo(8, 2);
  const builder = new EventBuilderModel(fixture.block, samples, output.destination);
  fixture.writeFields({ Bypass: BYPASS_MESSAGE, ...settings });
  function pushInputs(...inputs: ('header' | 'transition' | 'sample' | 'message')[]): void {
    for (const input of inputs) {
      if (input === 'sample') samples.push();
      else if (input === 'message') builder.messages.push();
      else builder.headers.words[builder.headers.push() + HEADER_WORDS] = Number(input === 'transition');
    }
    builder.sendCompleteFrames();
  }
  const drainDestinations = () => output.drainFrames().map(listDestinations);
  return { ...fixture, ...output, builder, samples, pushInputs, drainDestinations };
}

t.test('an event is sent once every input that is not bypassed has a frame', async (t) => {
  const { pushInputs, drainDestinations } = createBuilder({ Bypass: 0 });
  pushInputs('header', 'sample');
  t.strictSame(drainDestinations(), []);
  pushInputs('message');
  t.strictSame(drainDestinations(), [[EncoderDest.event, EncoderDest.sample, EncoderDest.timingMessage]]);
});

t.test('a bypassed input is discarded, and is not counted', async (t) => {
  const { pushInputs, drainDestinations, readField } = createBuilder();
  pushInputs('message', 'header', 'sample');
  t.strictSame(drainDestinations(), [[EncoderDest.event, EncoderDest.sample]]);
  t.strictSame(['DataCnt[0]', 'DataCnt[1]', 'DataCnt[2]', 'TimeoutDropCnt[2]'].map(readField), [1, 1, 0, 0]);
});

t.test('a transition is sent alone, and consumes no sample', async (t) => {
  const { samples, pushInputs, drainDestinations, readField } = createBuilder();
  pushInputs('sample', 'transition');
  t.strictSame(drainDestinations(), [[EncoderDest.transition]]);
  t.strictSame([readField('TransactionCnt'), samples.length], [1, 1]);
});

t.test('an incomplete event is sent Timeout clocks after its first input', async (t) => {
  const { builder, pushInputs, drainDestinations, readField } = createBuilder({ Timeout: 100 });
  builder.advanceTimeout(500);
  t.equal(builder.isTimeoutRunning, false);
  pushInputs('header');
  t.equal(builder.isTimeoutRunning, true);
  builder.advanceTimeout(99);
  pushInputs();
  t.strictSame(drainDestinations(), []);
  builder.advanceTimeout(1);
  pushInputs();
  t.strictSame(drainDestinations(), [[EncoderDest.event]]);
  t.equal(readField('TimeoutDropCnt[1]'), 1);
});

t.test('enabling the timeout sends an incomplete event immediately', async (t) => {
  const { builder, pushInputs, drainDestinations, writeFields } = createBuilder();
  pushInputs('sample');
  t.equal(builder.isTimeoutRunning, false);
  writeFields({ Timeout: 100 });
  t.strictSame(drainDestinations(), [[EncoderDest.sample]]);
});

t.test('changing a nonzero timeout does not expire it', async (t) => {
  const { pushInputs, drainDestinations, writeFields } = createBuilder({ Timeout: 50 });
  pushInputs('sample');
  writeFields({ Timeout: 100 });
  t.strictSame(drainDestinations(), []);
});

t.test('Blowoff discards every input', async (t) => {
  const { builder, samples, pushInputs, drainFrames } = createBuilder({ Blowoff: 1 });
  pushInputs('header', 'sample', 'transition');
  t.strictSame([builder.headers.length, samples.length, drainFrames().length, builder.countEvents(5)], [0, 0, 0, 0]);
});

for (const [writes, expectedCount] of [
  [[{ Bypass: BYPASS_MESSAGE }, { Blowoff: 0 }, { CntRst: 0 }, { Blowoff: 1 }], 5],
  [[{ Bypass: 0 }], 0],
  [[{ Blowoff: 1 }, { Blowoff: 0 }], 0],
  [[{ CntRst: 1 }], 0],
  [[{ HardRst: 1 }], 0],
]) {
  t.test(`DataCnt is ${expectedCount} after 5 events and ${JSON.stringify(writes)}`, async (t) => {
    const { builder, readField, writeFields } = createBuilder();
    t.equal(builder.countEvents(5), EVENT_BYTES);
    writes.forEach(writeFields);
    t.equal(readField('DataCnt[0]'), expectedCount);
  });
}

t.test('a stalled sink delays frames without loss or reordering', async (t) => {
  const { builder, pool, pushInputs, drainFrames, readField } = createBuilder({}, 0);
  pushInputs('header', 'sample', 'header', 'sample');
  t.strictSame([builder.canSend, builder.isFlowing, readField('State')], [true, false, 1]);
  pool.free = 2;
  pushInputs();
  t.strictSame(
    drainFrames().map(({ words }) => words[0] >> 8),
    [0, 1],
  );
  t.strictSame([builder.canSend, builder.isFlowing, readField('State')], [false, true, 0]);
});

t.test('State stays idle while a transition is stalled', async (t) => {
  const { pushInputs, readField } = createBuilder({}, 0);
  pushInputs('transition');
  t.equal(readField('State'), 0);
});

t.test('SoftRst during a stalled event blocks the output until Blowoff ends the frame with an error', async (t) => {
  const { pool, pushInputs, drainFrames, writeFields } = createBuilder({}, 0);
  pushInputs('header', 'sample');
  writeFields({ SoftRst: 1 });
  pool.free = 2;
  pushInputs('header', 'sample');
  t.strictSame(drainFrames(), []);
  writeFields({ Blowoff: 1 });
  t.strictSame(
    drainFrames().map(({ flags }) => flags),
    [FRAME_START | FRAME_END_ERROR],
  );
});

t.test('the builder pauses from 10 queued headers', async (t) => {
  const { builder, pushInputs } = createBuilder();
  pushInputs(...Array(9).fill('header'));
  t.equal(builder.isPausing, false);
  pushInputs('header');
  t.equal(builder.isPausing, true);
});

t.test('isFlowing is false if the header or the sample is bypassed', async (t) => {
  t.strictSame(
    [1, 2, 4].map((Bypass) => createBuilder({ Bypass }).builder.isFlowing),
    [false, false, true],
  );
});

t.test('buildEventBurst produces the same frames as sendCompleteFrames', async (t) => {
  const reference = createBuilder();
  reference.pushInputs('header', 'sample', 'header', 'sample');
  const { builder, samples, pushInputs, drainFrames } = createBuilder();
  pushInputs('sample', 'sample');
  builder.buildEventBurst(new Uint32Array(2 * HEADER_WORDS), 2);
  t.strictSame(drainFrames(), reference.drainFrames());
  t.equal(samples.length, 0);
});
