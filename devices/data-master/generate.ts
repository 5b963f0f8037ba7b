// Generates injection schedules. The timing values come from a booster pattern that ran at GSI in October 2021.
import { InputError } from '../../tree/base/errors.ts';
import { quoteString } from '../../tree/base/text.ts';
import { GatewayEvent } from './schedule.ts';

/** Maximum injection count: each injection has three events, and a block must follow an event within 1000 nodes. */
export const MAX_INJECTIONS = 300;
const NS_PER_MS = 1e6;
const MB_LOAD = 39;
const INJECTION_THREAD = 1;

export interface GenerateOptions {
  readonly mode: 'multimulti' | 'booster';
  readonly injections: number;
  readonly pattern?: string;
  readonly vacc?: number;
  /** In booster mode, the interval between requests. */
  readonly spacingMs?: number;
}

type Attributes = Record<string, string | number>;

class DotWriter {
  readonly nodeLines: string[] = [];
  readonly edgeLines: string[] = [];
  private readonly pattern: string;

  constructor(pattern: string) {
    this.pattern = pattern;
  }

  addNode(name: string, type: string, attributes: Attributes): string {
    const entries = Object.entries({ type, cpu: 0, pattern: this.pattern, ...attributes });
    this.nodeLines.push(
      `  "${this.pattern}_${name}" [${entries.map(([key, value]) => `${key}="${value}"`).join(' ')}];`,
    );
    return `"${this.pattern}_${name}"`;
  }

  addEdges(type: string, ...path: string[]): void {
    this.edgeLines.push(...path.slice(1).map((to, index) => `  ${path[index]} -> ${to} [type="${type}"];`));
  }
}

export function generateSchedule({
  mode,
  injections,
  pattern = 'SIS18',
  vacc = 0,
  spacingMs = 324,
}: GenerateOptions): string {
  if (!/^\w{1,64}$/.test(pattern))
    throw new InputError(`pattern must be 1 to 64 letters, digits or _; received ${quoteString(pattern)}.`);
  if (!(Number.isInteger(injections) && injections >= 1 && injections <= MAX_INJECTIONS))
    throw new InputError(`injections must be an integer from 1 to ${MAX_INJECTIONS}; received ${injections}.`);
  const dot = new DotWriter(pattern);
  const addMessage = (name: string, evtno: number, toffs: number, par = 0): string =>
    dot.addNode(name, 'tmsg', { toffs, fid: 1, gid: 300, evtno, beamin: 1, vacc, par });
  const addLoop = (name: string, block: string, destination: string, qty: number): string => {
    const flow = dot.addNode(name, 'flow', { toffs: 0, qty, tvalid: 0, vabs: 'true' });
    dot.addEdges('target', flow, block);
    dot.addEdges('flowdst', flow, destination);
    dot.addEdges('altdst', block, destination);
    return flow;
  };
  const addInjection = (number: number, evtno: number, requestNs: number): string[] => {
    const load = addMessage(`MB_LOAD_${number}`, MB_LOAD, 6_620_008);
    dot.addEdges(
      'defdst',
      load,
      addMessage(`MB_TRIGGER_${number}`, GatewayEvent.mbTrigger, 8_420_008),
      dot.addNode(`ThreadEnd_${number}`, 'block', { tperiod: 8_490_000 }),
    );
    const prepare = addMessage(`BPrep_${number}`, GatewayEvent.bPrep, requestNs - 100 * NS_PER_MS);
    const origin = dot.addNode(`Origin_${number}`, 'origin', { toffs: requestNs - 8, thread: INJECTION_THREAD });
    const request = addMessage(`BReq_${number}`, evtno, requestNs, INJECTION_THREAD);
    dot.addEdges('origindst', origin, load);
    dot.addEdges('dynpar1', request, load);
    return [prepare, origin, request];
  };

  const spacingNs = Math.round(spacingMs * NS_PER_MS);
  const boosterCount = mode === 'booster' ? injections - 1 : 0;
  const entry = dot.addNode('Entry', 'blockalign', { patentry: 'true', tperiod: 10_000 });
  const reserve = addMessage('TcReq', GatewayEvent.tcReq, 20 * NS_PER_MS);
  // The period exceeds the gateway's transfer-channel timeout.
  const reserved = dot.addNode('TcReqEnd', 'block', { tperiod: 240 * NS_PER_MS });
  const firstInjection = addInjection(1, GatewayEvent.bReq, 100 * NS_PER_MS);
  const requested = dot.addNode('BReqEnd', 'block', { tperiod: 100 * NS_PER_MS + 10_000 });
  const loop = dot.addNode('WaitLoop', 'block', { tperiod: 10_000, qlo: 1, qhi: 1 });
  const boosterInjections = Array.from({ length: boosterCount }, (_, index) =>
    addInjection(index + 2, GatewayEvent.bReqNoWait, (index + 1) * spacingNs),
  );
  const end = dot.addNode('InjectionEnd', 'blockalign', {
    tperiod: boosterCount > 0 ? injections * spacingNs : 16 * NS_PER_MS,
    qlo: 1,
  });
  const repeat =
    mode === 'multimulti' && injections > 1 ? [addLoop('Repeat', end, firstInjection[0], injections - 1)] : [];
  const wait = addLoop('Wait10s', loop, loop, 1_000_000);
  const release = addMessage('TcRel', GatewayEvent.tcRel, 0);
  const exit = dot.addNode('Exit', 'block', { patexit: 'true', tperiod: 10_000, qlo: 1 });
  dot.addEdges('dynpar0', reserve, loop);
  dot.addEdges(
    'defdst',
    entry,
    ...repeat,
    reserve,
    reserved,
    ...firstInjection,
    requested,
    wait,
    loop,
    ...boosterInjections.flat(),
    end,
    release,
    exit,
  );
  return [`digraph "${pattern}" {`, ...dot.nodeLines, ...dot.edgeLines, '}'].join('\n');
}
