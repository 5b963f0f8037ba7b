// The public API for register maps.
export type { BoardHandle, Context, Proxy, RawRegisters } from './context.ts';
export type {
  BoardDefinition,
  Definition,
  DeviceDefinition,
  FieldOptions,
  HealthCheck,
  Members,
  WriteHook,
} from './definition.ts';
export { type NodeOf, type RootOf, at, device, numbered, stub, times } from './devices.ts';
export type { FieldPosition } from './field-ranges.ts';
export {
  RO,
  alarm,
  bool,
  choice,
  counter,
  errorCounter,
  fixed,
  float,
  int,
  posted,
  pulse,
  strobe,
  text,
  uint,
} from './fields.ts';
export type { BoardReport, Finding, Identity, NodeInfo } from './info.ts';
export type { Node, NodeReading } from './node.ts';
export { HARMLESS, WHOLE_BOARD, inLane, withResources } from './resources.ts';
export type { BuiltInRole, FaultCategory, Role, StageName } from './roles.ts';
export { check, command, derived, local, perDevice, variable } from './software.ts';
export type { Value } from './value.ts';
