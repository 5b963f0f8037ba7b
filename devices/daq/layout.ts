// A rig's run settings, with defaults applied.
import { parseDuration, parseFrequency } from '../../tree/base/quantity.ts';
import { InputError } from '../../tree/base/errors.ts';
import { quoteString } from '../../tree/base/text.ts';
import type { Rig, RigRecorder, RigScan } from '../../tree/config/rig.ts';
import type { BoardDefinition } from '../../tree/model/index.ts';
import type { AbsoluteDetectorDefinition } from './absolute-detector.ts';
import type { DetectorDefinition } from './detector.ts';
import type { DetectorId } from './recorder/blocks.ts';
import type { TriggerMasterClass } from './run-control/trigger-master.ts';

const DEFAULTS = { rate: '10Hz', l0Delay: 90, triggerDelayNs: 105_765, pauseThreshold: 16, slowUpdate: 1 };
/** Detector names that XTC2 reserves. */
export const RESERVED_DETECTOR_NAMES = ['runinfo', 'chunkinfo', 'smdinfo', 'scan', 'epics', 'epicsinfo'];
/** Default trigger rate on a simulator, where each event at 10 Hz would take a day of host time. */
const SIMULATOR_RATE = '929kHz';
/**
 * Default transition timeouts. A transition takes about 0.11 ms of board time, which is minutes of host time on a
 * simulator.
 */
const TRANSITION_TIMEOUT = { hardware: '12.5s', simulator: '500us' };
export const TRANSITION_TIMEOUT_RANGE_MS = { min: 0.001, max: 600_000 };
export const MAX_SLOW_UPDATE_HZ = 1000;

export interface ReceiverLayout {
  readonly name: string;
  /** The path of the board; empty if the board is the root. */
  readonly path: string;
  readonly definition: DetectorDefinition;
  readonly id: DetectorId;
  readonly group: number;
  readonly lane: number;
  readonly triggerDelayNs: number;
  readonly pauseThreshold: number;
  readonly length: number;
  /** Maximum axis speed in urad/s, and tolerance against the absolute encoder in urad, from the rig file. */
  readonly maxSpeed?: number;
  readonly absoluteTolerance?: number;
}

export interface Layout {
  readonly boards: readonly string[];
  readonly xpm: string | undefined;
  /** Loads the trigger master of `xpm`, or of the first receiver in a rig with no XPM. */
  readonly loadTriggerMaster: () => Promise<TriggerMasterClass>;
  readonly pgpCard: string | undefined;
  readonly groups: readonly { readonly group: number; readonly rate: string; readonly l0Delay: number }[];
  readonly receivers: readonly ReceiverLayout[];
  /** `carrierSource` is the index of the receiver whose events carry the absolute encoder's samples. */
  readonly absolute: { readonly definition: AbsoluteDetectorDefinition; readonly carrierSource: number } | undefined;
  readonly slowUpdateHz: number;
  readonly collision: string;
  readonly slowValues: readonly string[];
  readonly transitionTimeoutMs: number;
  readonly onAlarm: string;
  readonly scan: RigScan;
  readonly recorder: RigRecorder;
}

export interface DaqOptions {
  readonly rig: Rig;
  /** Board definitions, indexed by board name. The name of a board outside a rig is empty. */
  readonly definitions: Readonly<Record<string, BoardDefinition>>;
  /** Definition of the rig's absolute encoder, if it has one. */
  readonly absolute: AbsoluteDetectorDefinition | undefined;
  readonly isSimulated: boolean;
  /** Overrides the rig's `transitionTimeout`. */
  readonly transitionTimeout: string | undefined;
}

/** Converts `10Hz`, `1kHz`, `10` or `off` to hertz. */
export function parseSlowUpdate(input: string | number): number {
  const text = String(input).trim();
  const rateHz = /^(off|false)$/i.test(text) ? 0 : parseFrequency(text, 'Hz');
  if (rateHz !== undefined && rateHz <= MAX_SLOW_UPDATE_HZ) return rateHz;
  throw new InputError(
    `The SlowUpdate rate must be off, or a frequency up to ${MAX_SLOW_UPDATE_HZ}Hz; received ${quoteString(text)}.`,
  );
}

export function parseTransitionTimeout(text: string): number {
  const timeoutMs = parseDuration(text);
  if (timeoutMs >= TRANSITION_TIMEOUT_RANGE_MS.min && timeoutMs <= TRANSITION_TIMEOUT_RANGE_MS.max) return timeoutMs;
  throw new InputError(`The transition timeout must be from 1us to 10min; received ${quoteString(text)}.`);
}

/**
 * Rejects reserved detector names and duplicate (name, segment) pairs, which would make a detector unreadable in psana.
 */
function checkDetectorIds(receivers: readonly ReceiverLayout[]): void {
  for (const [source, { name, id, definition }] of receivers.entries()) {
    if (RESERVED_DETECTOR_NAMES.includes(id.detName)) {
      throw new InputError(`The detector name ${quoteString(id.detName)} of ${name} is reserved by the file format.`);
    }
    for (const other of receivers.slice(0, source).filter((receiver) => receiver.id.detName === id.detName)) {
      if (other.id.segment !== id.segment && other.definition === definition) continue;
      throw new InputError(
        `${other.name} and ${name} are both the detector ${quoteString(id.detName)}. ` +
          'Only boards of the same type may share a name, and their segments must differ.',
      );
    }
  }
}

/** Returns the rig's run layout, or undefined if no board can be a receiver. */
export function createLayout({
  rig,
  definitions,
  absolute,
  isSimulated,
  transitionTimeout,
}: DaqOptions): Layout | undefined {
  const boards = Object.keys(definitions);
  const paths = rig.receivers ? Object.keys(rig.receivers) : boards.filter((name) => definitions[name].detector);
  if (paths.length === 0 || (paths[0] === '' && !definitions[''].detector?.standAloneCommand)) return undefined;
  const rigGroups = Object.entries(rig.groups ?? {}).map(([group, rest]) => ({
    ...DEFAULTS,
    ...rest,
    group: Number(group),
  }));
  const groups =
    rigGroups.length > 0 ? rigGroups : [{ ...DEFAULTS, ...(isSimulated && { rate: SIMULATOR_RATE }), group: 0 }];
  const detectors = paths.map((path) => {
    const { type, detector } = definitions[path];
    if (detector) return detector;
    throw new InputError(`${path} is a ${type}, which has no detector, so it cannot be a receiver.`);
  });
  const absoluteSource = rig.absoluteEncoder
    ? paths.findIndex(
        (path, source) => detectors[source].carriesAbsoluteEncoder && path === (rig.absoluteEncoder?.receiver ?? path),
      )
    : undefined;
  if (absoluteSource === -1) {
    throw new InputError(
      `The absolute encoder's receiver must be a TDet that is in the run; received ${rig.absoluteEncoder?.receiver ?? 'no receiver, and the run has no TDet'}.`,
    );
  }
  const usedDefaultNames = new Set<string>();
  const receivers = paths.map((path, source): ReceiverLayout => {
    const definition = detectors[source];
    const { detector, segment = 0, ...settings } = rig.receivers?.[path] ?? {};
    const isAbsolute = source === absoluteSource;
    const defaultName = (isAbsolute ? absolute! : definition).defaultName;
    const configuredName = (isAbsolute ? rig.absoluteEncoder?.detector : undefined) ?? detector;
    const detName = configuredName ?? (usedDefaultNames.has(defaultName) ? `${defaultName}_${path}` : defaultName);
    usedDefaultNames.add(defaultName);
    const name = path || (definition.sourceName ?? 'Detector');
    const defaults = { ...DEFAULTS, group: groups[0].group, lane: 0, length: 0 };
    return { ...defaults, ...settings, name, path, definition, id: { detName, segment } };
  });
  checkDetectorIds(receivers);
  // The default slow values are those of the first receiver of each detector type.
  const slowValues = receivers
    .filter(({ definition }, source) => detectors.indexOf(definition) === source)
    .flatMap(({ path, definition }) =>
      (definition.slowValues ?? []).map((value) => (path ? `${path}.${value}` : value)),
    );
  const xpm = boards.find((name) => definitions[name].triggerMaster?.scope === 'rig');
  return {
    boards,
    xpm,
    async loadTriggerMaster() {
      const { triggerMaster } = definitions[xpm ?? paths[0]];
      if (triggerMaster) return triggerMaster.load();
      throw new InputError(`The rig has no XPM, and ${receivers[0].name} cannot generate its own triggers.`);
    },
    pgpCard: boards.find((name) => definitions[name].hasPgpLanes),
    groups,
    receivers,
    absolute: absolute && { definition: absolute, carrierSource: absoluteSource! },
    slowUpdateHz: parseSlowUpdate(rig.runControl?.slowUpdate ?? DEFAULTS.slowUpdate),
    transitionTimeoutMs: parseTransitionTimeout(
      transitionTimeout ??
        rig.runControl?.transitionTimeout ??
        TRANSITION_TIMEOUT[isSimulated ? 'simulator' : 'hardware'],
    ),
    collision: rig.runControl?.collision ?? 'auto',
    slowValues: rig.runControl?.slowValues ?? slowValues,
    onAlarm: rig.runControl?.onAlarm ?? 'stop',
    scan: rig.runControl?.scan ?? {},
    recorder: rig.recorder ?? {},
  };
}
