import { InputError } from '../../tree/base/errors.ts';
import { formatList } from '../../tree/base/text.ts';
import { DataMaster, type Message } from './data-master.ts';
import { STATUS_TEXTS, Status } from './gateway-status.ts';
import { Gateway, type Injection, TRIGGER_WINDOW_NS } from './gateway.ts';
import { type Schedule, listPatterns } from './schedule.ts';
import { BEAM_AFTER_READY_NS, type Unilac } from './unilac.ts';

const STEPS_PER_PAUSE = 100_000;

export interface SimulationOptions {
  /** The pattern to start. Required if the schedule has several patterns. */
  readonly pattern?: string;
  readonly seconds: number;
  readonly gateway?: boolean;
  readonly unilac?: Partial<Pick<Unilac, 'delayMs' | 'jitterMs' | 'seed' | 'fault' | 'faultAt'>>;
  readonly timeouts?: Partial<Gateway['settings']>;
  readonly onMessage?: (message: Message) => void;
  /** Callback that is awaited periodically, so that output can drain and the simulation can be interrupted. */
  readonly pause?: () => Promise<void>;
}

export interface SimulationResult {
  readonly injections: readonly Injection[];
  /** Faults other than failed injections. */
  readonly faults: readonly string[];
}

/** Thread 0 starts the pattern at time 0. */
export async function simulateSchedule(schedule: Schedule, options: SimulationOptions): Promise<SimulationResult> {
  const patterns = listPatterns(schedule);
  if (options.pattern === undefined && patterns.length !== 1)
    throw new InputError(
      patterns.length > 0 ? `Choose ${formatList(patterns)} with --pattern.` : 'No node has patentry and a pattern.',
    );
  const master = new DataMaster(schedule);
  const injections: Injection[] = [];
  if (options.onMessage) master.listeners.add(options.onMessage);
  master.listeners.add(({ late, node }) => late && master.faults.add(`${node.name} was late.`));
  if (options.gateway !== false) {
    const gateway = new Gateway(master);
    Object.assign(gateway.unilac, options.unilac);
    Object.assign(gateway.settings, options.timeouts);
    gateway.onInjection = (injection) => injections.push(injection);
    gateway.onStatus = (status, message) => {
      if (
        status !== Status.triggerOutsideWindow &&
        status !== Status.triggerTooEarly &&
        injections.at(-1)?.request !== message
      )
        master.faults.add(`${message.node.name}: status ${status}, ${STATUS_TEXTS[status]}.`);
    };
  }
  master.startPattern(options.pattern ?? patterns[0], 0);
  while (!master.advanceTo(Math.round(options.seconds * 1e9), STEPS_PER_PAUSE)) await options.pause?.();
  return { injections, faults: [...master.faults] };
}

const formatMs = (ns: number): string => (ns / 1e6).toFixed(3);

/** Formats an injection's outcome and timing. */
export function formatInjection({ request, evtno, status, readyNs, startNs, triggerNs }: Injection): string {
  const details = [`${evtno} at ${formatMs(request.deadlineNs)} ms`];
  if (readyNs !== undefined) details.push(`beam at ${formatMs(readyNs + BEAM_AFTER_READY_NS)} ms`);
  if (startNs !== undefined) details.push(`thread from ${formatMs(startNs)} ms`);
  if (triggerNs !== undefined)
    details.push(
      `MB_TRIGGER ${formatMs(triggerNs - readyNs!)} ms after READY_TO_SIS (window ${TRIGGER_WINDOW_NS.map(formatMs).join(' to ')})`,
    );
  const success =
    triggerNs === undefined ? 'started, but no MB_TRIGGER occurred while the channel was reserved' : 'met its window';
  const outcome =
    status === undefined
      ? 'unfinished when the run ended'
      : status
        ? `FAILED with status ${status}, ${STATUS_TEXTS[status]}`
        : success;
  return `${outcome}: ${details.join(', ')}`;
}
