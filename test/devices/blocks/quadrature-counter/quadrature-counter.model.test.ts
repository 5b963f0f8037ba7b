import t from 'tap';
import { CounterModel } from '../../../../devices/blocks/quadrature-counter/quadrature-counter.model.ts';
import { quadratureCounter } from '../../../../devices/blocks/quadrature-counter/quadrature-counter.ts';
import { Pin, ReadHead } from '../../../../devices/blocks/quadrature-counter/read-head.model.ts';
import { Registers } from '../../../../tree/emulation/registers.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

const Offset = {
  position: 0,
  missed: 4,
  errors: 8,
  inputs: 0xc,
  reset: 0x10,
  latchClear: 0x18,
  polarity: 0x1c,
  autoReset: 0x20,
};
const FIFO_DEPTH = 1027;
const INDEX_DISTANCE = 1500;

function createCounter(fault?) {
  const clock = new VirtualClock('manual');
  const registers = new Registers(quadratureCounter);
  const head = new ReadHead(clock);
  const model = new CounterModel(registers.getBlock(), clock, head);
  if (fault) model.faults[fault] = true;
  const readWord = (offset) => registers.read(offset, 1)[0] | 0;
  const writeOne = (offset) => registers.write(offset, Uint32Array.of(1));
  const pulsePins = (pins) => {
    for (const forcedPins of [pins, 0]) head.applyChange(() => (head.forcedPins = forcedPins));
  };
  const readLatches = () => (readWord(Offset.inputs) >> 7) & 7;
  const sendTriggers = (count) => Array.from({ length: count }, () => model.queueTriggerSample(0));
  return { model, head, readWord, writeOne, pulsePins, readLatches, sendTriggers };
}

function measureMove({ head, readWord }, counts) {
  head.moveBy(counts);
  return readWord(Offset.position);
}

/** By fault: a measurement, its result without the fault, and its result with the fault. */
const FAULT_CASES = {
  countsBackwards: [(counter) => measureMove(counter, 5), 5, -5],
  losesCounts: [(counter) => measureMove(counter, 128), 128, 126],
  positionSaturates: [(counter) => measureMove(counter, 2 ** 31), -(2 ** 31), 2 ** 31 - 1],
  positionResetDead: [
    ({ head, writeOne, readWord }) => {
      head.moveBy(5);
      writeOne(Offset.reset);
      return readWord(Offset.position);
    },
    0,
    5,
  ],
  errorCountWraps: [
    ({ head, readWord }) => {
      for (let count = 0; count < 257; count++) head.injectGlitch();
      return readWord(Offset.errors);
    },
    255,
    1,
  ],
  limitLatchDead: [
    ({ pulsePins, readLatches }) => {
      pulsePins(Pin.E | Pin.P | Pin.Q);
      return readLatches();
    },
    0b111,
    0b001,
  ],
  latchWillNotClear: [
    ({ pulsePins, writeOne, readLatches }) => {
      pulsePins(Pin.P);
      writeOne(Offset.latchClear);
      return readLatches();
    },
    0,
    0b010,
  ],
  polarityIgnored: [
    ({ writeOne, readWord }) => {
      writeOne(Offset.polarity);
      return readWord(Offset.inputs) & 0x7f;
    },
    0x7f,
    0,
  ],
  missesTriggers: [
    ({ sendTriggers, readWord }) => {
      sendTriggers(100);
      return readWord(Offset.missed);
    },
    0,
    2,
  ],
};

for (const [fault, [measureResult, expected, expectedWithFault]] of Object.entries(FAULT_CASES)) {
  t.test(`${fault} changes a result from ${expected} to ${expectedWithFault}`, async (t) => {
    t.equal(measureResult(createCounter()), expected);
    t.equal(measureResult(createCounter(fault)), expectedWithFault);
  });
}

t.test('a sample has the position, the error count and the latches', async (t) => {
  const { model, head, pulsePins, sendTriggers } = createCounter();
  head.injectGlitch();
  pulsePins(Pin.Q);
  head.moveBy(9);
  sendTriggers(1);
  const wordIndex = model.samples.shift();
  t.strictSame([...model.samples.words.subarray(wordIndex, wordIndex + 2)], [9, 0x4_0001]);
});

t.test('triggers at a full FIFO are counted, up to 255', async (t) => {
  const { sendTriggers, readWord } = createCounter();
  sendTriggers(FIFO_DEPTH + 1);
  t.equal(readWord(Offset.missed), 1);
  sendTriggers(300);
  t.equal(readWord(Offset.missed), 255);
});

for (const [homesOnIndex, isAutoReset, counts, expected] of [
  [true, true, INDEX_DISTANCE, 0],
  [true, true, INDEX_DISTANCE - 1, INDEX_DISTANCE - 1],
  [true, false, INDEX_DISTANCE, INDEX_DISTANCE],
  [false, true, INDEX_DISTANCE, INDEX_DISTANCE],
]) {
  t.test(`homesOnIndex ${homesOnIndex}, AutoPosRst ${isAutoReset}: ${counts} counts give ${expected}`, async (t) => {
    const counter = createCounter();
    counter.model.homesOnIndex = homesOnIndex;
    if (isAutoReset) counter.writeOne(Offset.autoReset);
    t.equal(measureMove(counter, counts), expected);
  });
}
