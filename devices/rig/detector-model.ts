import { InputError } from '../../tree/base/errors.ts';
import type { EmulatedBoard } from '../../tree/emulation/emulated-board.ts';
import { Wire } from '../../tree/emulation/wire.ts';
import { WordFifo } from '../../tree/emulation/word-fifo.ts';
import { SAMPLE_FIFO_DEPTH, getPaddedWordCount } from '../blocks/event-builder/event-builder.model.ts';
import { modelVersion } from '../blocks/version/version.model.ts';
import type { DetectorBoard } from '../daq/detector-board.ts';
import { attachPipelineModel } from '../wiring/pipeline-model.ts';
import type { Wiring } from '../wiring/wiring.ts';

/** Base class for the model of a `defineDetectorBoard` board. It models everything except the detector's sample. */
export abstract class DetectorModel {
  /** The timing fiber from the XPM. Set `on` to false to disconnect it. */
  readonly timingFiber = new Wire(true);

  constructor(board: EmulatedBoard, wiring: Wiring) {
    const { type, firmware, pipeline, detector } = board.definition as Partial<DetectorBoard>;
    if (!firmware || !pipeline || !detector?.sample)
      throw new InputError(`DetectorModel requires a board from defineDetectorBoard; received ${type}.`);
    const sampleBytes = detector.sample.bytes;
    const sampleWords = new Uint32Array(getPaddedWordCount(sampleBytes));
    const sample = new DataView(sampleWords.buffer, 0, sampleBytes);
    const samples = new WordFifo(SAMPLE_FIFO_DEPTH, sampleWords.length);
    const queueTriggerSample = (timeNs: number): void => {
      if (samples.full) return;
      sampleWords.fill(0);
      this.writeSample(sample, timeNs);
      samples.words.set(sampleWords, samples.push());
    };
    const events = wiring.path.createDestination();
    // Pending triggers are sampled before a register access, so that a write affects only later samples.
    board.getBlock().beforeAccess(wiring.path.synchronize);
    board.getBlock().onPowerUp(() => (samples.length = 0));
    modelVersion(board, board.getBlock(firmware.axiVersion), firmware);
    attachPipelineModel(board, wiring, {
      pipeline,
      events,
      sampleBytes,
      sampler: { samples, queueTriggerSample },
      xpmLink: wiring.allocateXpmLink(),
      timingFiber: this.timingFiber,
    });
  }

  /**
   * Writes the sample of the trigger at emulated time `timeNs`. `sample` is zero-filled, and valid only during the call.
   * Triggers whose events have no reader may be counted without a call.
   */
  protected abstract writeSample(sample: DataView, timeNs: number): void;
}
