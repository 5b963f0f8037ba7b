// psana requires the same transitions in every stream, up to EndRun. A stream that lags gets those of the stream that
// has the most, and then every stream gets those that end the run.
import { InputError } from '../../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { encodeBlock, encodeDatagram, encodeNames } from '../../../tree/protocol/xtc2/encode.ts';
import {
  DAMAGE,
  type Field,
  type Names,
  SERVICE_MASK,
  type Service,
  type Value,
  getServiceBits,
} from '../../../tree/protocol/xtc2/format.ts';
import { RUN_INFO } from '../recorder/blocks.ts';
import { MonotonicTimeCheck } from '../recorder/run-order.ts';
import { RESERVED } from '../recorder/stream-contents.ts';
import { type StreamScan, type Transition, readTransitions } from './stream-scan.ts';

/** For each transition, the next on the shortest path to EndRun. */
const NEXT_CLOSING_SERVICE: Partial<Record<Service, Service>> = {
  Configure: 'BeginRun',
  BeginRun: 'EndRun',
  BeginStep: 'EndStep',
  Enable: 'Disable',
  SlowUpdate: 'Disable',
  Disable: 'EndStep',
  EndStep: 'EndRun',
};
/** The `env` of the transitions of a run that has no datagram: readout group 0. */
const DEFAULT_ENV = 1;

const findLeader = (scans: readonly StreamScan[]): StreamScan =>
  scans.reduce((leader, scan) => (scan.transitionCount > leader.transitionCount ? scan : leader));

/** Returns the transitions that end the run, at intervals of 1 ns after the last datagram of any stream. */
function listClosingTransitions(scans: readonly StreamScan[]): Transition[] {
  const { lastTransition } = findLeader(scans);
  const times = scans
    .map(({ lastTime }) => lastTime)
    .toSorted((a, b) => b.seconds - a.seconds || b.nanoseconds - a.nanoseconds);
  const [{ seconds, nanoseconds }] = lastTransition ? times : [{ seconds: 0, nanoseconds: 0 }];
  const transitions: Transition[] = [];
  let service = lastTransition ? NEXT_CLOSING_SERVICE[lastTransition.service] : 'Configure';
  for (let time = nanoseconds + 1; service; time++, service = NEXT_CLOSING_SERVICE[service]) {
    const env = (((lastTransition?.env ?? DEFAULT_ENV) & ~SERVICE_MASK) | getServiceBits(service)) >>> 0;
    transitions.push({ service, env, seconds: seconds + Math.floor(time / 1e9), nanoseconds: time % 1e9 });
  }
  return transitions;
}

/** Yields the transitions that `scan` lacks. Throws an InputError if its transitions differ from the other streams'. */
export function* listMissingTransitions(scan: StreamScan, scans: readonly StreamScan[]): Generator<Transition> {
  const leader = findLeader(scans);
  const { lastTransition } = scan;
  const createMismatchError = (): InputError =>
    new InputError(
      escapeControlCharacters(`${scan.chunks[0].path} and ${leader.chunks[0].path} have different transitions.`),
    );
  const time = Object.assign(new MonotonicTimeCheck(), scan.lastTime);
  let sharedTransition = lastTransition;
  for (const transition of scan === leader ? [] : readTransitions(leader, Math.max(0, scan.transitionCount - 1))) {
    const { service, seconds, nanoseconds } = transition;
    if (sharedTransition) {
      const isSameTime = seconds === sharedTransition.seconds && nanoseconds === sharedTransition.nanoseconds;
      if (service !== sharedTransition.service || !isSameTime) throw createMismatchError();
      sharedTransition = undefined;
    } else if (time.acceptTimestamp(seconds, nanoseconds)) throw createMismatchError();
    else yield transition;
  }
  yield* listClosingTransitions(scans);
}

/** Returns the value of a field whose recorded value was lost. The only array, `StaleFlags`, has every flag set. */
function getUnknownValue({ type, rank }: Field, { fields }: Names): Value {
  if (type === 'CHARSTR') return '';
  if (rank === 0) return type === 'DOUBLE' ? NaN : 0;
  const wordCount = Math.ceil((fields.length - 1) / 32);
  return { shape: [wordCount], elements: new Uint32Array(wordCount).fill(0xffff_ffff) };
}

/**
 * Encodes the transitions that `scan` lacks. Lost motor positions and slow values are recorded as unknown, since psana
 * would otherwise report the previous values.
 */
export function* encodeMissingTransitions(scan: StreamScan, scans: readonly StreamScan[]): Generator<Uint8Array> {
  const { experiment, run, stream } = scan.files.name;
  const detId = findLeader(scans).names.at(-1)?.detId ?? '';
  const runInfo = { ...RUN_INFO, detId, namesId: (stream << 8) | RESERVED.run };
  const encodeUnknownBlocks = (detType: string, knownValues = {}): Uint8Array[] =>
    scan.names
      .filter((names) => names.detType === detType)
      .map((names) => {
        const unknownValues = Object.fromEntries(
          names.fields.map((field) => [field.name, getUnknownValue(field, names)]),
        );
        return encodeBlock(names, { ...unknownValues, ...knownValues });
      });
  let { stepCount } = scan;
  const encoders: Partial<Record<Service, () => Uint8Array[]>> = {
    Configure: () => [encodeNames(runInfo)],
    BeginRun: () => [encodeBlock(runInfo, { expt: experiment, runnum: run })],
    BeginStep: () => encodeUnknownBlocks('scan', { step_value: ++stepCount }),
    SlowUpdate: () => encodeUnknownBlocks('epics'),
  };
  for (const transition of listMissingTransitions(scan, scans))
    yield encodeDatagram({ ...transition, damage: DAMAGE.Repaired }, stream, encoders[transition.service]?.() ?? []);
}
