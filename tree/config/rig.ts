/** One board of a rig. */
export interface RigBoard {
  /** A registered type, or the file of a user's map or module. */
  readonly board: string;
  readonly link?: string;
  /** URLs that replace the `link` keys of the map, by the path of the first device on each link. */
  readonly links?: Readonly<Record<string, string>>;
  readonly exclusive?: boolean;
  readonly readOnly?: boolean;
  readonly timeoutMs?: number;
}

/** Connection settings for a tree that another process serves. */
export interface RigServer {
  readonly url: string;
  /** The client's key file, and the server's public key file. */
  readonly key?: string;
  readonly serverKey?: string;
  /** The expected user of a server without keys, if different from the client's user. */
  readonly serverUser?: string;
}

export interface RigGroup {
  readonly rate: string;
  readonly l0Delay?: number;
}

export interface RigReceiver {
  /** The detector name and segment in XTC2, such as `mono_hrencoder` and 0. */
  readonly detector?: string;
  readonly segment?: number;
  readonly group?: number;
  readonly lane?: number;
  readonly triggerDelayNs?: number;
  readonly pauseThreshold?: number;
  /** Number of simulated data words in each event of a TDet receiver. */
  readonly length?: number;
  /** Maximum speed of an encoder's axis, in urad/s. An event whose count changes faster is flagged as damaged. */
  readonly maxSpeed?: number;
  /** Maximum difference between an encoder's homed angle and the absolute encoder's angle, in urad. */
  readonly absoluteTolerance?: number;
}

export interface RigAbsoluteEncoder {
  /** Listen address: `HOST:PORT`, or `sim:` for the emulator. */
  readonly listen: string;
  /** The receiver whose events are paired with the encoder's packets. */
  readonly receiver?: string;
  /** The detector name in XTC2. */
  readonly detector?: string;
  /** The low-rate readout group that triggers the PLC. */
  readonly group: number;
  /** Expected source address. Packets from any other address are dropped. */
  readonly from?: string;
  /** The duration of the PLC's task cycle, such as `1ms`. */
  readonly cycleTime?: string;
  readonly order?: number;
  readonly points?: number;
  readonly min?: number;
  readonly max?: number;
}

/** The capabilities of a test bench. */
export interface RigBench {
  readonly timing?: 'fibre' | 'stand-alone' | 'none';
  /** Source of encoder motion: `sim`, or the path of a module that moves the encoder. */
  readonly stimulus?: string;
  /** Node paths of the card lanes that are looped back. */
  readonly loopback?: readonly string[];
  /** The firmware version that each board must have. */
  readonly firmware?: Readonly<Record<string, number>>;
  /** Paths, with wildcards, of the blocks that the bench does not implement. */
  readonly absent?: readonly string[];
  /** Simulation speed, in simulated seconds per second of host time. By default it is measured. */
  readonly speed?: number;
  /** Maximum test duration in seconds of host time. A test that would exceed it is skipped. */
  readonly maxTestSeconds?: number;
}

/** Default parameters of a scan. */
export interface RigScan {
  readonly steps?: number;
  /** Number of events per step. */
  readonly events?: number;
  /** Path of the scanned node. */
  readonly node?: string;
  readonly from?: number;
  readonly to?: number;
  readonly settleMs?: number;
}

/** Default output settings of a run. */
export interface RigRecorder {
  readonly outputDirectory?: string;
  readonly experiment?: string;
  readonly format?: 'xtc2' | 'dat' | 'both';
  readonly chunkBytes?: number;
  readonly exposures?: boolean;
}

/** Runs `validate`, and records its InputError as a problem at `owner[key]`. */
export type RigValueChecker = (owner: object, key: string, validate: () => unknown) => void;

/** The contents of a rig file. All file paths are absolute. */
export interface Rig {
  /** Plugin modules, which run before the boards are loaded. */
  readonly plugins?: readonly string[];
  readonly boards: Readonly<Record<string, RigBoard>>;
  readonly servers?: Readonly<Record<string, RigServer>>;
  readonly groups?: Readonly<Record<number, RigGroup>>;
  readonly receivers?: Readonly<Record<string, RigReceiver>>;
  readonly runControl?: {
    readonly slowUpdate?: string | number;
    readonly collision?: string;
    /** Timeout of each run-control transition, such as `30s`. */
    readonly transitionTimeout?: string;
    readonly slowValues?: readonly string[];
    readonly onAlarm?: 'stop' | 'continue';
    readonly scan?: RigScan;
  };
  readonly recorder?: RigRecorder;
  readonly absoluteEncoder?: RigAbsoluteEncoder;
  readonly bench?: RigBench;
}
