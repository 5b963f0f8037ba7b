// `scamp/emulation`: the interfaces and helpers for the model of a board.
export { modelVersion } from '../../devices/blocks/version/version.model.ts';
export { DetectorModel } from '../../devices/rig/detector-model.ts';
export { type ModelDefinition } from '../../devices/wiring/model-definition.ts';
export { type Wiring } from '../../devices/wiring/wiring.ts';
export { type Block } from '../../tree/emulation/block.ts';
export { type DmaDestination, BufferPool } from '../../tree/emulation/dma-destination.ts';
export { type EmulatedBoard } from '../../tree/emulation/emulated-board.ts';
export { type RegisterField } from '../../tree/emulation/register-field.ts';
export { RunningCount } from '../../tree/emulation/running-count.ts';
export { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
export { Wire } from '../../tree/emulation/wire.ts';
