// dm-unipz, firmware 0x000902: it requests beam from the UNILAC, and starts the injection thread in time for the beam.
import type { Block } from './block.ts';
import type { DataMaster, Message } from './data-master.ts';
import { Status } from './gateway-status.ts';
import { GatewayEvent, type ScheduleNode, THREAD_COUNTS, getGatewayEvent, getRequestedThread } from './schedule.ts';
import { ACKNOWLEDGE_NS, Unilac, type UnilacFault } from './unilac.ts';

export const GATEWAY_DEFAULTS = { tkTimeoutMs: 210, beamTimeoutMs: 2000, threadOffsetMs: 1.5 };
/** The minimum and maximum delay from READY_TO_SIS to MB_TRIGGER. */
export const TRIGGER_WINDOW_NS = [9_780_000, 10_180_000] as const;
const MIN_TRIGGER_AFTER_REQUEST_NS = 10_180_000;
const MIN_LEAD_NS = 1e6;
const MAX_RESPONSE_NS = 9e9;
const STAMP_TIMEOUT_NS = 1e6;
const SLOW_BUS_NS = 600_000;
const ACKNOWLEDGE_STATUSES: Partial<Record<UnilacFault, Status>> = {
  refused: Status.beamRefused,
  'bus-error': Status.busError,
};

export interface Injection {
  readonly request: Message;
  readonly evtno: number;
  /** The result status; undefined while the injection is in progress. */
  status?: Status;
  readyNs?: number;
  /** The thread's start time, if it was started. */
  startNs?: number;
  triggerNs?: number;
}

/** A coroutine that yields delays in nanoseconds. */
type Task<T = void> = Generator<number, T>;

export class Gateway {
  readonly settings = { ...GATEWAY_DEFAULTS };
  readonly unilac = new Unilac();
  readonly counts = { transfers: 0, injections: 0, boosterInjections: 0 };
  /** A bit mask of the statuses since the last TcReq. */
  statusWord = 1n;
  lastStatus: Status = Status.ok;
  holdsChannel = false;
  /** In the error state the gateway ignores every event. */
  isInError = false;
  onInjection: (injection: Injection) => void = () => {};
  onStatus: (status: Status, message: Message) => void = () => {};
  private readonly master: DataMaster;
  private readonly nodesByAddress: Map<number, ScheduleNode>;
  private readonly pendingMessages: Message[] = [];
  private isBusy = false;
  private isChannelRequested = false;
  private waitLoopAddress = 0;
  private lastInjection: Injection | undefined;

  constructor(master: DataMaster) {
    this.master = master;
    this.nodesByAddress = new Map([...master.schedule.nodes.values()].map((node) => [node.address, node]));
    master.listeners.add((message) => {
      if (getGatewayEvent(message.node) === undefined || this.isInError) return;
      this.pendingMessages.push(message);
      if (!this.isBusy) this.resumeTask(this.processMessages());
    });
  }

  private resumeTask(task: Task): void {
    const next = task.next();
    this.isBusy = !next.done;
    if (!next.done) this.master.scheduleAction(this.master.nowNs + next.value, () => this.resumeTask(task));
  }

  /** Processes the pending gateway events sequentially. */
  private *processMessages(): Task {
    for (let message; !this.isInError && (message = this.pendingMessages.shift());) {
      const evtno = getGatewayEvent(message.node)!;
      if (evtno === GatewayEvent.bReq || evtno === GatewayEvent.bReqNoWait) {
        const injection: Injection = { request: message, evtno };
        this.lastInjection = injection;
        this.onInjection(injection);
        injection.status = this.publishStatus(yield* this.runInjection(injection), message);
      } else if (evtno === GatewayEvent.mbTrigger) this.checkTriggerWindow(message);
      else if (evtno === GatewayEvent.tcRel) {
        this.holdsChannel = false;
        this.isChannelRequested = false;
        this.waitLoopAddress = 0;
      } else if (message.late) this.publishStatus(Status.lateEvent, message);
      else if (evtno === GatewayEvent.tcReq) this.publishStatus(yield* this.reserveChannel(message), message);
    }
  }

  private publishStatus(status: Status, message: Message): Status {
    this.lastStatus = status;
    if (status === Status.ok) return status;
    this.statusWord = (this.statusWord & ~1n) | (1n << BigInt(status));
    this.isInError ||= status === Status.busError;
    this.onStatus(status, message);
    return status;
  }

  private *reserveChannel({ node }: Message): Task<Status> {
    const { fault } = this.unilac;
    Object.assign(this.counts, { transfers: this.counts.transfers + 1, injections: 0, boosterInjections: 0 });
    this.statusWord = 1n;
    this.isChannelRequested = true;
    this.lastInjection = undefined;
    this.waitLoopAddress = Number(node.values.par & 0xffff_ffffn);
    yield fault === 'tk-silent' ? 1e6 * this.settings.tkTimeoutMs : ACKNOWLEDGE_NS;
    this.holdsChannel = !fault.startsWith('tk-');
    return fault === 'tk-silent' ? Status.channelTimeout : fault === 'tk-refused' ? Status.channelRefused : Status.ok;
  }

  private *runInjection(injection: Injection): Task<Status> {
    const { master } = this;
    const { request } = injection;
    const isBlocking = injection.evtno === GatewayEvent.bReq;
    if (request.late) return Status.lateEvent;
    if (!isBlocking && master.nowNs > request.deadlineNs) return Status.delayedRequest;
    this.counts[isBlocking ? 'injections' : 'boosterInjections']++;
    const waitLoop = isBlocking ? master.getBlock(this.nodesByAddress.get(this.waitLoopAddress)) : undefined;
    if (isBlocking && !waitLoop?.hasQueue(1)) return Status.noWaitLoop;
    if (waitLoop && waitLoop.queues[1].length > 0) return Status.queueNotEmpty;

    let status = yield* this.waitForBeam(injection);
    if (status === Status.unexpectedEvent) return status;
    const offsetNs = Math.round(1e6 * this.settings.threadOffsetMs);
    if (status === Status.ok && injection.readyNs! + offsetNs - master.nowNs < MIN_LEAD_NS)
      status = Status.leadTimeTooShort;
    const startNs = (status === Status.ok ? injection.readyNs! : master.nowNs) + offsetNs;
    if (master.nowNs - request.deadlineNs > MAX_RESPONSE_NS) return Status.responseTimeout;
    const firstNode = this.nodesByAddress.get(Number(request.node.values.par >> 32n));
    const thread = getRequestedThread(request.node);
    if (!firstNode || thread >= THREAD_COUNTS[master.schedule.dialect]) return Status.noThreadOrigin;
    if (status === Status.ok) {
      injection.startNs = startNs;
      master.getThread(firstNode.cpu, thread).startNs = startNs;
    }
    if (waitLoop) this.flushWaitLoop(waitLoop, startNs);
    return status;
  }

  private *waitForBeam(injection: Injection): Task<Status> {
    const { delayNs, fault } = this.unilac.requestBeam();
    const timeoutNs = Math.round(1e6 * this.settings.beamTimeoutMs);
    yield fault === 'silent' ? timeoutNs : ACKNOWLEDGE_NS;
    const failureStatus = fault === 'silent' ? Status.acknowledgeTimeout : ACKNOWLEDGE_STATUSES[fault];
    if (failureStatus) return failureStatus;
    const isReadyInTime = fault !== 'no-ready' && delayNs - ACKNOWLEDGE_NS <= timeoutNs;
    yield isReadyInTime ? delayNs - ACKNOWLEDGE_NS : timeoutNs;
    if (!isReadyInTime) return Status.readyTimeout;
    injection.readyNs = this.master.nowNs;
    // The gateway consumes the next event as the time stamp, so that event is lost.
    if (this.pendingMessages.shift()) return Status.unexpectedEvent;
    if (fault === 'no-stamp' || fault === 'slow-bus') yield fault === 'no-stamp' ? STAMP_TIMEOUT_NS : SLOW_BUS_NS;
    return fault === 'no-stamp' ? Status.noTimestamp : fault === 'old-stamp' ? Status.staleTimestamp : Status.ok;
  }

  private flushWaitLoop(waitLoop: Block, startNs: number): void {
    waitLoop.queues[1].push({ type: 'flush', validNs: startNs - MIN_LEAD_NS, quantity: 1, flushes: [true] });
  }

  private checkTriggerWindow(message: Message): void {
    const { lastInjection } = this;
    const reportFailure = (status: Status): void => {
      this.publishStatus(status, message);
      lastInjection!.status ||= status;
    };
    if (!this.isChannelRequested || lastInjection?.readyNs === undefined) return;
    const triggerNs = message.deadlineNs;
    lastInjection.triggerNs = triggerNs;
    const afterReadyNs = triggerNs - lastInjection.readyNs;
    if (afterReadyNs < TRIGGER_WINDOW_NS[0] || afterReadyNs > TRIGGER_WINDOW_NS[1])
      reportFailure(Status.triggerOutsideWindow);
    if (triggerNs - lastInjection.request.deadlineNs < MIN_TRIGGER_AFTER_REQUEST_NS)
      reportFailure(Status.triggerTooEarly);
  }
}
