// Replays the recordings of the real VHDL against the emulator's models. Each player applies one step, and returns the output.
import { defineEventBuilder } from '../../devices/blocks/event-builder/event-builder.ts';
import { EventBuilderModel } from '../../devices/blocks/event-builder/event-builder.model.ts';
import { quadratureCounter } from '../../devices/blocks/quadrature-counter/quadrature-counter.ts';
import { CounterModel } from '../../devices/blocks/quadrature-counter/quadrature-counter.model.ts';
import { Pin } from '../../devices/blocks/quadrature-counter/read-head.model.ts';
import { WORD_RAW, composePartitionWord } from '../../devices/timing/partition-word.ts';
import { triggerBuffer } from '../../devices/blocks/trigger-buffer/trigger-buffer.ts';
import { TriggerBufferModel, isEventHeader } from '../../devices/blocks/trigger-buffer/trigger-buffer.model.ts';
import { ReadoutGroups } from '../../devices/blocks/xpm/readout-groups.model.ts';
import { AlignedPulse } from '../../devices/blocks/xpm/timing-port.model.ts';
import { Registers } from '../../tree/emulation/registers.ts';
import { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
import { WordFifo } from '../../tree/emulation/word-fifo.ts';
import { at, device } from '../../tree/model/index.ts';
import { FRAME_END_ERROR } from '../../tree/transport/link.ts';
import { SrpEndpoint } from '../../tree/transport/srp/srp-endpoint.ts';

const formatHex = (number) => `0x${number.toString(16)}`;
const formatHexWords = (words, start = 0, count = words.length) =>
  Buffer.from(words.slice(start, start + count).buffer).toString('hex');
const parseHexWords = (text) => new Uint32Array(new Uint8Array(Buffer.from(text, 'hex')).buffer);
const builderMap = defineEventBuilder(['', '', '']);

function accessRegister(registers, { op, addr, data }) {
  try {
    if (op === 'read') return { resp: 0, data: formatHex(registers.read(Number(addr), 1)[0]) };
    registers.write(Number(addr), Uint32Array.of(Number(data)));
    return { resp: 0 };
  } catch (error) {
    if (error.kind !== 'bus') throw error;
    return { resp: 3 };
  }
}

function createFrameSink() {
  const frames = [];
  return {
    ready: true,
    allocateFrames(count, flags) {
      frames.push([(this.words = new Uint32Array(count)), flags]);
      return 0;
    },
    take: () =>
      frames
        .splice(0)
        .map(([words, flags]) => ({ hex: formatHexWords(words), ...(flags & FRAME_END_ERROR && { eofe: true }) })),
  };
}

function createCounterPlayer(first, registers = new Registers(quadratureCounter), block = registers.getBlock()) {
  let pins = 0;
  let ready = true;
  const setPins = (levels) =>
    Object.entries(levels).forEach(([name, on]) => (pins = on ? pins | Pin[name] : pins & ~Pin[name]));
  setPins(first.pins);
  const head = { getCounts: () => 0, getPins: () => pins, index: 1 };
  const model = new CounterModel(block, new VirtualClock('manual'), head);
  return (step) => {
    const out = [];
    const drain = () => {
      while (ready && model.samples.length > 0) {
        const sample = formatHexWords(model.samples.words, model.samples.shift(), 2);
        if (out.at(-1)?.hex === sample) out.at(-1).times = (out.at(-1).times ?? 1) + 1;
        else out.push({ hex: sample });
      }
    };
    if (step.op === 'read' || step.op === 'write') return accessRegister(registers, step);
    if (step.op === 'pins') head.applyChange(() => setPins(step.set));
    if (step.op === 'ready') ready = step.on;
    for (let count = 0; count < (step.count ?? 0); count++) {
      if (step.op === 'trigger') model.queueTriggerSample(0);
      else head.applyChange(() => step.pins.split('').forEach((name) => (pins ^= Pin[name])));
      drain();
    }
    drain();
    return { out };
  };
}

function createSrpPlayer(first) {
  const registers = new Registers(
    device('', { Fmc: at(0x8000_0000, quadratureCounter), Builder: at(0x8020_0000, builderMap) }),
  );
  const play = createCounterPlayer(first, registers, registers.getBlock('Fmc'));
  const endpoint = new SrpEndpoint(registers);
  void new EventBuilderModel(registers.getBlock('Builder'), new WordFifo(1, 2), createFrameSink());
  return (step) => {
    if (step.op !== 'request') return play(step);
    const reply = endpoint.handleRequest(Buffer.from(step.hex, 'hex'));
    return { out: reply ? [{ hex: Buffer.from(reply).toString('hex'), sof: 1 }] : [] };
  };
}

function createBuilderPlayer(first) {
  const registers = new Registers(builderMap);
  const samples = new WordFifo(1000, 2);
  const sink = createFrameSink();
  const model = new EventBuilderModel(registers.getBlock(), samples, sink);
  return (step) => {
    const response = step.op === 'read' || step.op === 'write' ? accessRegister(registers, step) : {};
    if (step.op === 'ready') sink.ready = step.on;
    if (step.op === 'wait') model.advanceTimeout(step.clocks);
    if (step.op === 'send') {
      const input = [model.headers, samples, model.messages][step.input];
      input.words.set([...parseHexWords(step.hex), ...(step.input === 0 ? [step.dest ?? 0] : [])], input.push());
    }
    model.sendCompleteFrames();
    return {
      ...response,
      out: sink.take(),
      pause: first.about.includes('application pause') && Number(model.isPausing),
    };
  };
}

function createBufferPlayer(first) {
  const registers = new Registers(triggerBuffer);
  const model = new TriggerBufferModel(registers.getBlock(), registers);
  const frame = new AlignedPulse();
  let bucket = 0;
  let ready = true;
  let observed = undefined;
  model.isStockFirmware = true;
  // The block was recorded alone, with no other block at higher addresses.
  registers.getBlock().addWindow(0x1000, { repeatsEvery: 0x100 });
  model.onTrigger = (_, __, info, count) =>
    observed.trig.push(formatHex(composePartitionWord(info & 0xffff & ~WORD_RAW, count)));
  model.onClear = () => observed.clear++;
  const drain = () => {
    const { headers, messages } = model;
    while (ready && headers.length > 0) {
      const start = headers.shift();
      observed.out.push({
        hex: formatHexWords(headers.words, start, 8),
        ...(!isEventHeader(headers.words, start) && { dest: 1 }),
      });
    }
    while (ready && messages.length > 0) observed.msg.push(messages.words[messages.shift()]);
  };
  const runBucket = ({ words = {}, only, valid = true }) => {
    const pulseId = BigInt(first.pulseId) + BigInt(bucket);
    const stamp = BigInt(first.timeStamp) + 1077n * BigInt(bucket);
    Object.assign(frame, {
      pulse: bucket,
      pulseIdLow: Number(pulseId & 0xffff_ffffn),
      pulseIdHigh: Number(pulseId >> 32n),
    });
    Object.assign(frame, { nanoseconds: Number(stamp & 0xffff_ffffn), seconds: Number(stamp >> 32n) });
    for (let group = 0; group < 8; group++) {
      const word = BigInt(words[group] ?? 0x8000);
      const info = Number((word & 0xffffn) | ((word >> 40n) << 16n));
      const count = Number((word >> 16n) & 0xff_ffffn);
      if (valid && only !== 'aligned') model.receivePromptWord(group, info, count, bucket);
      [frame.infos[group], frame.counts[group]] = only === 'prompt' ? [0x8000, 0] : [info, count];
    }
    frame.classifyWords(0xff);
    if (valid) {
      registers.getBlock().put('LastPartitionAddr', Number(first.partitionAddr));
      model.receiveAlignedPulse(frame);
      model.countBuckets(1);
    }
    model.finishBucket(bucket++);
    drain();
  };
  return (step) => {
    observed = { out: [], msg: [], trig: [], clear: 0 };
    const response = step.op === 'read' || step.op === 'write' ? accessRegister(registers, step) : {};
    if (step.op === 'ready') ready = step.on;
    if (step.op === 'appPause') model.appPause = step.on;
    if (step.op === 'rxReset') model.resetReceiver();
    for (let count = 0; step.op === 'bucket' && count < (step.repeat ?? 1); count++) runBucket(step);
    drain();
    return {
      ...response,
      ...observed,
      pause: (registers.read(0x10, 1)[0] >> 1) & 1,
      overflow: Number(model.hasOverflowed),
    };
  };
}

/** The pattern of the recordings, as their README specifies it. */
function isSelected(rate, destination, pulse) {
  const word = (rate >> 8) & 63;
  const matches = [
    pulse % ((rate & 15) + 1) === 0,
    Math.floor(pulse / 6) % ((rate & 7) + 1) === 0 && rate & (8 << (pulse % 6)),
    word < 18 && (((pulse * (2 * word + 1) * 40503) % 65536) >> (rate & 15)) & 1,
    false,
  ][rate >> 14];
  return matches && (destination & 0x8000 || (pulse % 4 !== 0 && destination & (1 << (pulse % 5))));
}

function createXpmPlayer(first) {
  let words = [];
  let bucket = 1;
  let enabled = 0;
  const core = new ReadoutGroups((group, pulse, info, count) =>
    words.push([group, pulse, formatHex(composePartitionWord(info & ~WORD_RAW, count))]),
  );
  const groups = first.groups.map((settings, index) => {
    const { L0Delay, l0RateSel, l0DestSel, l0Groups, l0Common = false, inhibit } = settings;
    const inhibits = inhibit ? [{ index: 0, interval: inhibit.intv, maxAccepts: inhibit.maxAcc }] : [];
    const group = Object.assign(core.groups[index], {
      delay: L0Delay,
      coupled: l0Groups,
      isCommon: l0Common,
      inhibits,
    });
    group.setSelection({
      findNext: (pulse) => (isSelected(Number(l0RateSel), Number(l0DestSel), pulse) ? pulse : pulse + 0.5),
    });
    group.resetCounters();
    return group;
  });
  return (step) => {
    words = [];
    groups.forEach((group, index) => {
      const isInMask = (step.mask >> index) & 1;
      if (step.op === 'enable' && isInMask !== ((enabled >> index) & 1)) group.queueEnable(isInMask === 1);
      if (step.op === 'pause') core.pausingLinks[index] = isInMask;
      if (step.op === 'message' && isInMask) group.queueMessage(Number(step.msgHdr));
      if (step.op === 'l0Reset' && isInMask) group.resetCounters();
    });
    if (step.op === 'enable') enabled = step.mask;
    for (let count = 0; count < (step.buckets ?? 0); count++) {
      core.updateActiveGroups();
      core.stepBucket(bucket++);
    }
    const counters = groups.map((g) => [g.enabledBuckets, g.inhibitedBuckets, g.inputs, g.inhibitedInputs, g.accepts]);
    return { words, counters };
  };
}

export const PLAYERS = {
  counter: createCounterPlayer,
  srp: createSrpPlayer,
  builder: createBuilderPlayer,
  buffer: createBufferPlayer,
  xpm: createXpmPlayer,
};

/** In a recording, an absent key means none or 0. */
const serializeOutcome = (outcome) =>
  JSON.stringify(
    Object.entries(outcome)
      .filter(([, value]) => value && value.length !== 0)
      .sort(([a], [b]) => a.localeCompare(b)),
  );

/** The first step at which the model diverges from the recording, if there is one. */
export function findFirstDivergence([first, ...steps]) {
  const play = PLAYERS[first.unit](first);
  for (const [index, step] of steps.entries()) {
    const outcome = play(step);
    if (step.expect && serializeOutcome(outcome) !== serializeOutcome(step.expect))
      return {
        line: index + 2,
        step: step.op,
        expected: serializeOutcome(step.expect),
        actual: serializeOutcome(outcome),
      };
  }
  return undefined;
}
