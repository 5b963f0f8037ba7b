// A run starts from one immutable request: the stored settings, overridden by the caller's options.
import { resolve } from 'node:path';
import { InputError } from '../../tree/base/errors.ts';
import { quoteString } from '../../tree/base/text.ts';
import type { Node, Value } from '../../tree/model/index.ts';
import { isSubsetRate, parseRate } from '../timing/rates.ts';
import type { Layout } from './layout.ts';
import type { Policy } from './run-control/states.ts';
import { readSettings } from './settings.ts';

/** Values for one request, by the path of the setting that each replaces: `{ 'Recorder.Folder': '/data' }`. */
export type RunSettings = Readonly<Record<string, unknown>>;

export const OUTPUT_DIRECTORY_PATH = 'Recorder.Folder';

export interface GroupRequest {
  readonly group: number;
  readonly rate: string;
  readonly l0Delay: number;
}

export interface OutputRequest {
  /** Absolute path of the output directory. */
  readonly directory: string;
  readonly experiment: string;
  /** Run number; undefined selects the next unused number. */
  readonly runNumber: number | undefined;
  readonly format: 'xtc2' | 'dat' | 'both';
  readonly chunkBytes: number;
  readonly exposures: boolean;
}

export interface ScanRequest {
  /** Path of the scanned node; empty for none. */
  readonly node: string;
  readonly steps: number;
  readonly events: number;
  readonly from: number;
  readonly to: number;
  readonly settleMs: number;
}

export interface RunRequest {
  readonly groups: readonly GroupRequest[];
  /** Trigger delays in ns, indexed by source; 0 for a detector that has no trigger delay. */
  readonly triggerDelaysNs: readonly number[];
  readonly collision: Policy | 'auto';
  readonly slowUpdateHz: number;
  /** Paths of the nodes that SlowUpdates record, which may contain wildcards. */
  readonly slowValues: readonly string[];
  readonly onAlarm: 'stop' | 'continue';
  /** Output settings; undefined if the run is not recorded. */
  readonly output: OutputRequest | undefined;
  /** The limits at which Record ends the run. */
  readonly limits: { readonly events: number | undefined; readonly seconds: number | undefined };
  /** Interpolation settings; defined if the rig has an absolute encoder. */
  readonly interpolation:
    | { readonly order: number; readonly points: number; readonly min: number; readonly max: number }
    | undefined;
  /** Scan parameters; defined only for a scan. */
  readonly scan: ScanRequest | undefined;
}

function freezeObjectRecursively<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(freezeObjectRecursively);
  return Object.freeze(value);
}

const getRatePath = (group: number): string => `RunControl.Group[${group}].Rate`;

/** Reads all stored settings in one batch, and overrides them with the validated `settings`. */
async function snapshotSettings(root: Node, settings: RunSettings): Promise<Map<string, Value>> {
  const values = new Map((await readSettings(root)).map(([node, value]) => [node.path, value]));
  for (const [path, input] of Object.entries(settings)) {
    const node = root.node(path);
    if (!values.has(node.path)) throw new InputError(`${quoteString(path)} is not a setting of a run.`);
    values.set(node.path, node.check(input));
  }
  return values;
}

/**
 * Sets the absolute encoder's group to the requested rate, unless its pulses are already a subset of that rate's.
 * Returns a notification if it changed the rate.
 */
function alignSlowRate(values: Map<string, Value>, layout: Layout, settings: RunSettings): string | undefined {
  const { absolute, receivers } = layout;
  if (!absolute) return undefined;
  const slowGroup = absolute.definition.group;
  const fastPath = getRatePath(receivers[absolute.carrierSource].group);
  const slowPath = getRatePath(slowGroup);
  if (!(fastPath in settings) || slowPath in settings) return undefined;
  const [fast, slow] = [fastPath, slowPath].map((path) => parseRate(String(values.get(path)), 'slowest-first'));
  // An event code's rate is unknown, and may exceed the PLC's maximum.
  if (isSubsetRate(slow, fast) || fast.hz === undefined) return undefined;
  values.set(slowPath, fast.name);
  return `Group[${slowGroup}] also runs at ${fast.name}, so that its pulses are among those recorded.`;
}

export interface RequestOptions {
  readonly settings?: RunSettings;
  readonly isScan?: boolean;
  readonly report?: (text: string) => void;
}

/** Builds a run request without side effects. `root` is the parent of RunControl. */
export async function createRequest(root: Node, layout: Layout, options: RequestOptions = {}): Promise<RunRequest> {
  const { settings = {}, isScan, report } = options;
  const values = await snapshotSettings(root, settings);
  const note = alignSlowRate(values, layout, settings);
  if (note) report?.(note);
  const getValue = <T extends Value>(path: string): T => values.get(path) as T;
  const directory = getValue<string>(OUTPUT_DIRECTORY_PATH);
  const output: OutputRequest = {
    directory: resolve(directory),
    experiment: getValue('Recorder.Experiment'),
    runNumber: getValue<number>('Recorder.NextRun') || undefined,
    format: getValue('Recorder.Format'),
    chunkBytes: getValue('Recorder.ChunkBytes'),
    exposures: getValue('Recorder.Exposures'),
  };
  const scan: ScanRequest = {
    node: getValue('RunControl.Scan.Node'),
    steps: getValue('RunControl.Scan.Steps'),
    events: getValue('RunControl.Scan.Events'),
    from: getValue('RunControl.Scan.From'),
    to: getValue('RunControl.Scan.To'),
    settleMs: getValue('RunControl.Scan.SettleMs'),
  };
  return freezeObjectRecursively<RunRequest>({
    groups: layout.groups.map(({ group }) => ({
      group,
      rate: parseRate(getValue(getRatePath(group)), 'slowest-first').name,
      l0Delay: getValue<number>(`RunControl.Group[${group}].L0Delay`),
    })),
    triggerDelaysNs: layout.receivers.map(({ name }) => getValue<number>(`RunControl.${name}.TriggerDelayNs`) ?? 0),
    collision: getValue('RunControl.Collision'),
    slowUpdateHz: getValue('RunControl.SlowUpdate'),
    slowValues: getValue<string>('RunControl.SlowValues').match(/[^\s,]+/g) ?? [],
    onAlarm: getValue('RunControl.OnAlarm'),
    output: directory ? output : undefined,
    limits: {
      events: getValue<number>('Recorder.Events') || undefined,
      seconds: getValue<number>('Recorder.Seconds') || undefined,
    },
    interpolation: layout.absolute && {
      order: getValue('AbsoluteEncoder.Order'),
      points: getValue('AbsoluteEncoder.Points'),
      min: getValue('AbsoluteEncoder.Min'),
      max: getValue('AbsoluteEncoder.Max'),
    },
    scan: isScan ? scan : undefined,
  });
}

/** Returns the `Rate` setting of each group in the request. */
export function getRateSettings({ groups }: RunRequest): RunSettings {
  return Object.fromEntries(groups.map(({ group, rate }) => [getRatePath(group), rate]));
}
