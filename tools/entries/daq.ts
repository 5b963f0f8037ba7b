// `scamp/daq`: the interfaces and base classes for a detector board.
export type {
  Detector,
  DetectorDefinition,
  DetectorRun,
  DetectorRunContext,
  StreamDescription,
} from '../../devices/daq/detector.ts';
export {
  type DetectorBoard,
  type DetectorBoardOptions,
  defineDetectorBoard,
} from '../../devices/daq/detector-board.ts';
export type { EventPipeline } from '../../devices/daq/event-pipeline.ts';
export type { ReceiverLayout } from '../../devices/daq/layout.ts';
export { PipelineDetector } from '../../devices/daq/pipeline-detector.ts';
export type { ColumnDefinition, ColumnType, SampleLayout } from '../../devices/daq/readout/columns.ts';
export { type HeaderDecoder, NO_ROW, type PayloadDecoder } from '../../devices/daq/readout/frame-decoder.ts';
export { createArrayField, createScalarField, createXtcBlock } from '../../devices/daq/recorder/blocks.ts';
export type { ReceiverPlan } from '../../devices/daq/run-control/plan.ts';
export type { SampleDetectorOptions } from '../../devices/daq/sample-detector.ts';
export { TimingDetector } from '../../devices/daq/timing-detector.ts';
export { SuperFrameSplitter } from '../../tree/protocol/batcher.ts';
export { DAMAGE } from '../../tree/protocol/xtc2/format.ts';
export { FRAME_BAD } from '../../tree/transport/link.ts';
