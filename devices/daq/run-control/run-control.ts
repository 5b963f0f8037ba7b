import { bypassClaim } from '../../../tree/access/claim.ts';
import { Lock } from '../../../tree/base/lock.ts';
import { ExpectationError, InputError, ScampError, flattenErrors, asScampError } from '../../../tree/base/errors.ts';
import { formatList } from '../../../tree/base/text.ts';
import type { Context, Node } from '../../../tree/model/index.ts';
import type { AbsoluteDetector } from '../absolute-detector.ts';
import type { Layout } from '../layout.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { RunRequest } from '../request.ts';
import { BoardMonitor } from './board-monitor.ts';
import { CommandState } from './command-state.ts';
import { listMonitoredBoards } from './monitored-boards.ts';
import { createPlan } from './plan.ts';
import type { Run } from './run.ts';
import { DOWN_TRANSITIONS, STATES, type State, type Step, UP_TRANSITIONS, isRunActive } from './states.ts';
import { type RunControlParts, TransitionHandlers, type TransitionOptions } from './transition-handlers.ts';
import { Hardware } from './transitions.ts';
import { Triggers } from './triggers.ts';

/**
 * The run-control state machine. Transitions are serialized; a failed transition disables triggers and leaves the state
 * unchanged.
 */
export class RunControl {
  readonly commandState = new CommandState();
  readonly context: Context;
  readonly layout: Layout;
  readonly hardware: Hardware;
  readonly triggers: Triggers;
  readonly absolute: AbsoluteDetector | undefined;
  readonly ownership: Ownership;
  readonly handlers: TransitionHandlers;
  private readonly parts: RunControlParts;
  private readonly lock = new Lock();
  private currentState: State = 'reset';
  private currentFailure: ScampError | undefined;
  private acceptedRequest: RunRequest | undefined;
  /** The board monitor; defined from the start of BeginRun to the end of the run. */
  private monitor: BoardMonitor | undefined;
  private didTriggerStopFail = false;
  private notifyProgress = (): void => {};

  constructor(parts: RunControlParts) {
    const { context, layout } = parts;
    this.parts = parts;
    this.context = context;
    this.layout = layout;
    this.absolute = parts.absolute;
    this.ownership = parts.ownership;
    this.hardware = new Hardware(context, layout, parts.master);
    this.triggers = new Triggers(context.clock, this.hardware);
    this.handlers = new TransitionHandlers(parts, this.hardware, this.triggers, {
      getRequest: () => this.requireRequest(),
      throwIfFailed: () => this.throwIfFailed(),
      abort: (error) => this.abort(error),
      notifyProgress: () => this.notifyProgress(),
      stopMonitor: () => this.stopMonitor(),
      reset: () => this.reset(),
    });
    context.onClose(() => this.close());
  }

  get root(): Node {
    return this.context.device.parent!;
  }

  get state(): State {
    return this.currentState;
  }

  get failure(): ScampError | undefined {
    return this.currentFailure;
  }

  /** True if the last run ended and its triggers could not be turned off. `failure` then has the cause. */
  get hasTriggerStopFailed(): boolean {
    return this.didTriggerStopFail;
  }

  /** The last accepted request, which the transitions use. */
  get request(): RunRequest | undefined {
    return this.acceptedRequest;
  }

  /** The current or most recent run. */
  get run(): Run | undefined {
    return this.handlers.run;
  }

  get stepCount(): number {
    return this.handlers.stepCount;
  }

  get isRunActive(): boolean {
    return isRunActive(this.state);
  }

  /** Runs a command under the run-control lock. Outside a run, the rig is released when the command ends. */
  async runExclusive<T>(operation: () => Promise<T>): Promise<T> {
    return this.lock.run(async () => {
      try {
        return await bypassClaim(this.root.tree, operation);
      } finally {
        if (!this.isRunActive) this.ownership.release();
      }
    });
  }

  /** Resolves at the next transition, failure or end of a counted step. There is one waiter at a time. */
  waitForProgress(): Promise<void> {
    return new Promise((resolve) => (this.notifyProgress = resolve));
  }

  /** Validates all of `request`, and then makes it the current request. The caller must hold the lock. */
  async acceptRequest(request: RunRequest): Promise<void> {
    this.hardware.master.checkPlan(createPlan(request, this.layout));
    this.root.select(request.slowValues);
    for (const participant of this.parts.participants) await participant.checkRequest?.(request);
    await this.ownership.acquire();
    this.acceptedRequest = request;
  }

  /** Applies the transitions that lead to the target state. The caller must hold the lock. */
  async transitionTo(goal: State, options: TransitionOptions = {}): Promise<void> {
    while (this.state !== goal) {
      const index = STATES.indexOf(this.state);
      await this.applyTransition(
        index < STATES.indexOf(goal) ? UP_TRANSITIONS[index] : DOWN_TRANSITIONS[index - 1],
        options,
      );
    }
  }

  checkTransition(step: Step): void {
    const index = STATES.indexOf(this.state);
    const allowed = [UP_TRANSITIONS[index], DOWN_TRANSITIONS[index - 1]].filter(Boolean);
    if (step === 'reset' || allowed.includes(step) || (step === 'rollcall' && this.state === 'unallocated')) return;
    throw new InputError(`In the state ${this.state}, the next transition is ${formatList(allowed)}, not ${step}.`);
  }

  /** Applies one transition. The caller must hold the lock. */
  async applyTransition(step: Step, options: TransitionOptions = {}): Promise<void> {
    this.checkTransition(step);
    // Outside a run, a reset writes nothing.
    if (step !== 'reset') await this.ownership.acquire();
    await this.runWithFailureHandling(step, async () => {
      options.signal?.throwIfAborted();
      this.hardware.timeoutMs = await this.context.get<number>('TimeoutMs');
      const monitoredOptions = await this.monitorTransition(step, options);
      if (step === 'configure' || step === 'beginrun') this.currentFailure = undefined;
      if (step === 'configure') this.didTriggerStopFail = false;
      await this.handlers.byStep[step](monitoredOptions);
    });
    const upIndex = (UP_TRANSITIONS as readonly Step[]).indexOf(step);
    this.currentState = STATES[upIndex >= 0 ? upIndex + 1 : (DOWN_TRANSITIONS as readonly Step[]).indexOf(step)];
    this.notifyProgress();
  }

  /** If `operation` fails, turns triggers off and records the failure under `name`. */
  async runWithFailureHandling(name: string, operation: () => Promise<void>): Promise<void> {
    try {
      // Use a separate bypass scope, so that the consumers of the streams that Alloc opens do not inherit the bypass.
      await bypassClaim(this.root.tree, operation);
    } catch (error) {
      await this.triggers.stopTriggers().catch(() => {});
      // A board restart is reported instead of the timeout or bus error that it caused.
      await this.monitor?.checkBoards().catch(asScampError);
      const failure = (this.monitor?.fault ?? asScampError(error)).withContext(name);
      this.currentFailure ??= failure;
      throw failure;
    }
  }

  throwIfFailed(): void {
    if (this.failure) throw this.failure;
  }

  /** Fails the active run with `error`, such as an alarm or a full disk. */
  abort(error: unknown): void {
    if (this.failure || !this.isRunActive) return;
    this.currentFailure =
      error instanceof ScampError ? error : new ExpectationError(`An event consumer failed: ${String(error)}`);
    this.notifyProgress();
    void this.runExclusive(() => this.endRun()).catch(() => {});
  }

  /** Ends the active run, with a reset if a transition fails. The caller must hold the lock. */
  async endRun(): Promise<void> {
    try {
      this.monitor?.signal.throwIfAborted();
      if (this.isRunActive) await this.transitionTo('configured');
    } catch (error) {
      await this.applyTransition('reset').catch(() => {});
      throw this.didTriggerStopFail ? this.failure : error;
    }
  }

  /** Checks the boards if `step` requires it, and returns `options` with a signal that a board fault aborts. */
  private async monitorTransition(step: Step, options: TransitionOptions): Promise<TransitionOptions> {
    if (step === 'beginrun') {
      const boards = await listMonitoredBoards(this.context, this.layout, this.hardware);
      this.monitor = new BoardMonitor(this.context.clock, boards, (fault) => this.handleBoardFault(fault));
    }
    const { monitor } = this;
    if (!monitor || step === 'reset') return options;
    // EndRun renames the files, so a restart since the last poll must be detected first.
    if (step === 'beginrun' || step === 'beginstep' || step === 'endrun') await monitor.checkBoards();
    monitor.signal.throwIfAborted();
    return { ...options, signal: AbortSignal.any([monitor.signal, ...(options.signal ? [options.signal] : [])]) };
  }

  /**
   * Ends the run with a reset, since no transition can reach every stream after a board fault. The files stay
   * unfinished.
   */
  private handleBoardFault(fault: ScampError): void {
    // The board fault replaces an access error that it caused, such as a failed SlowUpdate.
    const isConnectionError = ({ kind }: ScampError): boolean => kind === 'link-lost' || kind === 'no-reply';
    if (!this.failure || flattenErrors(this.failure).some(isConnectionError)) this.currentFailure = fault;
    this.notifyProgress();
    void this.runExclusive(async () => (this.monitor?.fault === fault ? this.endRun() : undefined)).catch(() => {});
  }

  private async stopMonitor(): Promise<void> {
    await this.monitor?.stop();
    // A monitor with a fault is kept until the resulting reset.
    if (!this.monitor?.fault) this.monitor = undefined;
  }

  private requireRequest(): RunRequest {
    if (!this.acceptedRequest) throw new Error('A transition was applied before any request was accepted.');
    return this.acceptedRequest;
  }

  /** Enters the state reset, even on failure. */
  private async reset(): Promise<void> {
    this.currentState = 'reset';
    try {
      await this.triggers.stopTriggers();
    } catch (error) {
      const cause = this.failure?.message ?? asScampError(error).message;
      const warning = `Triggers may still be on: ${this.hardware.master.name} did not accept the write that stops them. Run Stop when it responds.`;
      this.triggers.markTriggersDisabled();
      this.didTriggerStopFail = true;
      throw (this.currentFailure = new ExpectationError(`${cause} ${warning}`));
    } finally {
      await this.handlers.releaseResources().finally(() => (this.monitor = undefined));
    }
  }

  private close(): Promise<void> {
    return this.runExclusive(() =>
      this.endRun().finally(async () => {
        this.absolute?.close();
        await this.hardware.waitForSimulator();
        await this.hardware.sources.close();
      }),
    );
  }
}
