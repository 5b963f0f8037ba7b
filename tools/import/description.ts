// Types of the JSON replies from introspect.py.

/** A Python value. `int` is in decimal, `float` is non-finite, and `object` is the name of any other type. */
export type PythonValue =
  | null
  | boolean
  | number
  | string
  | { readonly int: string }
  | { readonly float: string }
  | { readonly object: string }
  | readonly PythonValue[];

interface NodeDescription {
  readonly name: string;
  readonly class: string;
  readonly description: string;
  readonly groups: readonly string[];
}

export interface DeviceDescription extends NodeDescription {
  readonly kind: 'device';
  readonly offset: number;
  readonly isEnabled: boolean;
  /** The device's `memBase`: an index into `links`, the class name of a proxy, or null for its parent's. */
  readonly memory: number | string | null;
  /** Path of the device that is the `memBase`, or whose `proxy` is the `memBase`. Set if `memory` is a class name. */
  readonly memoryOwner?: string | null;
  /** Names of the Device methods that its class overrides. */
  readonly overrides: readonly string[];
  readonly nodes: readonly ChildDescription[];
}

interface VariableDescription extends NodeDescription {
  readonly mode: 'RW' | 'RO' | 'WO';
  readonly disp: string;
  readonly units: string | null;
  readonly typeStr: string;
  readonly isBulk: boolean;
  readonly enum: readonly (readonly [code: PythonValue, label: string])[] | null;
  readonly minimum: PythonValue;
  readonly maximum: PythonValue;
  readonly default: PythonValue;
  readonly pollInterval: number;
  readonly isCommand: boolean;
  readonly hasArgument: boolean;
}

export interface RemoteDescription extends VariableDescription {
  readonly kind: 'remote';
  /** Byte offset of the variable's block in its device. Each `bitOffset` is relative to it. */
  readonly offset: number;
  readonly bitOffset: readonly number[];
  readonly bitSize: readonly number[];
  /** Names of the model's class and its base classes, most derived first. */
  readonly base: readonly string[];
  readonly binPoint: number;
  readonly numValues: number;
  readonly valueBits: number;
  readonly valueStride: number;
  readonly isVerified: boolean;
  readonly mayOverlap: boolean;
}

export interface LinkVariableDescription extends VariableDescription {
  readonly kind: 'link';
  /** Paths of the variable's dependencies, relative to the imported class. */
  readonly dependencies: readonly string[];
  readonly hasSetter: boolean;
}

export interface LocalDescription extends VariableDescription {
  readonly kind: 'local';
  readonly hasGetter?: boolean;
  readonly hasSetter?: boolean;
}

export type ChildDescription = DeviceDescription | RemoteDescription | LinkVariableDescription | LocalDescription;

/** A Rogue link or protocol object that introspect.py replaced with a mock. */
export interface LinkDescription {
  /** The class's path under `rogue`, `application` for a protocol's endpoint, or `board` for a Device's memory. */
  readonly kind: string;
  readonly args: readonly PythonValue[];
  /** Indexes in `links` of the objects that are connected to this link. */
  readonly peers: readonly number[];
}

export interface ClassDescription {
  readonly isRoot: boolean;
  /** Whether the Root's InitAfterConfig is true by default. Set by `removeStandardNodes`. */
  readonly isInitializedAfterLoad?: boolean;
  readonly node: DeviceDescription;
  readonly links: readonly LinkDescription[];
}

export type ProbeOperation =
  | {
      readonly op: 'read' | 'write' | 'post' | 'verify';
      readonly link: number;
      readonly address: number;
      readonly word: number;
    }
  | { readonly op: 'sleep'; readonly seconds: number };

export interface ProbeResult {
  readonly value?: PythonValue;
  readonly exception?: string;
  readonly operations: readonly ProbeOperation[];
  /** Final value of each local variable among the request's `refresh` paths. */
  readonly locals?: Readonly<Record<string, PythonValue>>;
}
