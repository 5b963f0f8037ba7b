// The root export, `scamp`.
export type { BuiltEvent, Exposure } from '../../devices/daq/readout/event-builder.ts';
export type { Consumer, DamagedSpan, Events, TransitionEvent } from '../../devices/daq/readout/events.ts';
export { readEvents, readExposures, tapEvents } from '../../devices/daq/scripts.ts';
export {
  type Data,
  type SharedArea,
  type Timestamp,
  attachDataArea,
} from '../../devices/feedback/network/data-area.ts';
export { createDataArea } from '../../devices/feedback/network/pulse-sender.ts';
export { fcomIdOf } from '../../devices/feedback/fcom-names.ts';
export { FcomReceiver } from '../../devices/feedback/fcom-receiver.ts';
export { FcomSender } from '../../devices/feedback/fcom-sender.ts';
export type { TraceEntry } from '../../tree/access/index.ts';
export { Clock, wallClock } from '../../tree/base/clock.ts';
export {
  AxiResponse,
  BusError,
  ExpectationError,
  FirmwareTimeoutError,
  InputError,
  LinkLostError,
  MismatchError,
  NoReplyError,
  RefusedError,
  ScampError,
  SeveralErrors,
  UnavailableError,
} from '../../tree/base/errors.ts';
export { checkConfig, diffConfig, loadConfig, saveConfig } from '../../tree/config/index.ts';
export { affine, expression, steps } from '../../tree/config/software-builders.ts';
export type { Rig } from '../../tree/config/rig.ts';
export { runSequences } from '../api/sequences.ts';
export { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
export * from '../../tree/model/index.ts';
export { peek, poke } from '../../tree/model/raw-words.ts';
export type {
  BlockEntry,
  HealthCheckEntry,
  LinkEntry,
  PanelEntry,
  Plugin,
  PluginBoardEntry,
  PluginRegistry,
  SuiteEntry,
} from '../../tree/registry/registry.ts';
export {
  type Bus,
  type FrameBatch,
  type Link,
  type LinkOpener,
  type LinkOptions,
  LinkStatus,
  type Stream,
} from '../../tree/transport/link.ts';
export { type Fixture, benchFixture } from '../hil/fixture.ts';
export type { Stimulus } from '../../devices/regression/stimulus.ts';
export type { OpenOptions } from '../api/open-options.ts';
export { open } from '../api/open.ts';
