// Frames and bus traces of scamp against high-rate-encoder-dev f8da4f5 under GHDL.
// The traces omit repeated polls and the build stamp.
import { join } from 'node:path';
import t from 'tap';
import { encoderKcu105 } from '../../../../devices/boards/encoder-kcu105/encoder-kcu105.ts';
import { readRecords } from '../../../../devices/daq/recorder/record-reader.ts';
import { Events, RepeatedTransition } from '../../../../devices/daq/readout/events.ts';
import { FrameDecoder } from '../../../../devices/daq/readout/frame-decoder.ts';
import { EncoderDecoder } from '../../../../devices/encoder/quadrature/payload-decoder.ts';
import { emulateBoards } from '../../../../devices/rig/emulate.ts';
import { formatHexWord } from '../../../../tree/base/text.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { datFraming, decodeDatRecord } from '../../../../tree/protocol/rogue-dat.ts';
import { createSingleFrameBatch } from '../../../../tree/transport/link.ts';
import { runScampJson } from '../../../support/cli.ts';
import { projectDirectory, readJsonLines } from '../../../support/paths.ts';

const getDataPath = (name) => join(projectDirectory, 'test/data/encoder-vhdl', name);
const EVENT_CHANNEL = 1;
/** What the testbench logged at each of the first 20 triggers, independently of the counter. */
const STIMULUS_POSITIONS = [
  6359, 6365, 6370, 6375, 6381, 6386, 6392, 6397, 6402, 6408, 6413, 6418, 6424, 6429, 6435, 6440, 6445, 6451, 6456,
  6462,
];
/** They depend on the time, on the stimulus, or on which transitions happened to be repeated. */
const VARIABLE_PATHS = /\.(TxClkCount|Position|Elatch|TransitionCount)$/;
/** The simulation has no transceiver, and forces RxLinkUp and RxDown. */
const TIMING_STATUS = { address: '0x80180020', linkBits: 0x22 };

function decodeRecording() {
  const decoded = { positions: [], transitions: [], repeats: [] };
  const decoder = new FrameDecoder({ payload: new EncoderDecoder(), group: 0, groups: 1 }, (item) => {
    if (item instanceof Events) decoded.positions.push(...item.position.subarray(0, item.count));
    else (item instanceof RepeatedTransition ? decoded.repeats : decoded.transitions).push(item.name);
  });
  const decodeRecord = (view, at) => {
    const { channel, data, flags } = decodeDatRecord(view, at);
    if (channel === EVENT_CHANNEL) decoder.decode(createSingleFrameBatch(Uint8Array.from(data), flags));
  };
  Array.from(readRecords(getDataPath('recording.dat'), datFraming, decodeRecord));
  return { ...decoded, counts: decoder.counts };
}

t.test("the VHDL's events have the positions of the stimulus", async (t) => {
  t.strictSame(decodeRecording().positions.slice(0, STIMULUS_POSITIONS.length), STIMULUS_POSITIONS);
});

t.test('the transitions that the VHDL sent twice are passed on once, with no gap in the count', async (t) => {
  const { transitions, repeats, counts } = decodeRecording();
  t.strictSame(transitions, ['BeginRun', 'BeginStep', 'Enable', 'SlowUpdate', 'Disable', 'EndStep', 'EndRun']);
  t.strictSame(repeats, ['BeginRun', 'BeginStep']);
  t.hasStrict(counts, { jumps: 0, missing: 0, badFrames: 0, unexpectedTransitions: 0 });
});

t.test('the recording passes dump --check, and is labeled as simulated', async (t) => {
  t.hasStrict(await runScampJson(['dump', '--check', getDataPath('recording.dat')]), { simulated: true, errors: 0 });
});

t.test("given the same writes at the same times, the emulator returns the VHDL's words", async (t) => {
  const clock = new VirtualClock('manual');
  const { rig, boards } = await emulateBoards([encoderKcu105], { clock, seed: 1, faults: ['stock-encoder'] });
  const [board] = boards;
  rig.fibers.encoderTiming.on = false;
  board.restart();
  const entries = ['bringup-configure-clearreadout', 'record'].flatMap((name) =>
    readJsonLines(getDataPath(`${name}.jsonl`)),
  );
  const differences = [];
  let comparedCount = 0;
  let previousTicks = 0;
  for (const { op, addr, data, at, words, error } of entries.filter((entry) => entry.addr)) {
    if (at.endsWith('.TxClkCount')) {
      const ticks = Number(data[0]);
      const elapsedTicks = ticks >= previousTicks ? ticks - previousTicks : ticks;
      await clock.advance((1000 * elapsedTicks) / encoderKcu105.timeCounter.frequencyHz);
      previousTicks = ticks;
    } else if (op === 'write') {
      board.registers.write(Number(addr), Uint32Array.from(data, Number));
    } else if (error) {
      t.throws(() => board.registers.read(Number(addr), words), { kind: error.kind }, `${at} is refused`);
    } else if (!VARIABLE_PATHS.test(at)) {
      const actual = Array.from(board.registers.read(Number(addr), data.length), formatHexWord);
      const mask = addr === TIMING_STATUS.address ? ~TIMING_STATUS.linkBits : -1;
      if (actual.some((word, index) => (word ^ data[index]) & mask))
        differences.push(`${at}: VHDL ${data}, emulator ${actual}`);
      comparedCount++;
    }
  }
  t.strictSame(differences, []);
  t.ok(comparedCount > 100, `${comparedCount} reads were compared`);
});
