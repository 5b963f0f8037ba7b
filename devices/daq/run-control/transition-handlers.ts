import type { ScampError } from '../../../tree/base/errors.ts';
import type { Context } from '../../../tree/model/index.ts';
import type { ExecOptions } from '../../../tree/model/node.ts';
import type { AbsoluteDetector } from '../absolute-detector.ts';
import type { Layout } from '../layout.ts';
import type { Ownership } from '../ownership/ownership.ts';
import type { TransitionEvent } from '../readout/events.ts';
import { ReadoutCounts } from '../readout/frame-decoder.ts';
import type { RunRequest } from '../request.ts';
import type { Subscriptions } from '../subscriptions.ts';
import { createRun } from './new-run.ts';
import { createPlan } from './plan.ts';
import type { Run } from './run.ts';
import type { Step } from './states.ts';
import type { Hardware } from './transitions.ts';
import type { TriggerMaster } from './trigger-master.ts';
import type { StepParameters, Triggers } from './triggers.ts';

/** A component with callbacks in each run, such as the recorder. */
export interface Participant {
  /** Throws if `request` is unsupported. Must have no side effects. */
  checkRequest?(request: RunRequest): Promise<void>;
  /** Called before the first write of BeginRun. May throw to reject the run. */
  prepareRun?(request: RunRequest): Promise<void>;
  /** Called just before BeginRun is sent. */
  beginRun?(run: Run): Promise<void>;
  /** Called after every `prepareRun`, even if the run was rejected or aborted, and at a reset. */
  endRun?(): Promise<void>;
}

export interface TransitionOptions extends ExecOptions {
  /** The parameters of BeginStep. */
  readonly step?: StepParameters;
}

export interface RunControlParts {
  readonly context: Context;
  readonly layout: Layout;
  readonly master: TriggerMaster;
  readonly subscriptions: Subscriptions;
  readonly absolute: AbsoluteDetector | undefined;
  readonly ownership: Ownership;
  readonly participants: readonly Participant[];
}

/** The operations of the state machine that the handlers call. */
interface HandlerHost {
  getRequest(): RunRequest;
  throwIfFailed(): void;
  abort(error: unknown): void;
  notifyProgress(): void;
  stopMonitor(): Promise<void>;
  reset(): Promise<void>;
}

/** Performs each transition on the hardware, the readout and the participants. RunControl determines their order. */
export class TransitionHandlers {
  /** The Configure that each source received. */
  readonly configures: TransitionEvent[] = [];
  /** The current or most recent run. */
  run: Run | undefined;
  stepCount = 0;
  private readonly parts: RunControlParts;
  private readonly hardware: Hardware;
  private readonly triggers: Triggers;
  private readonly host: HandlerHost;
  private currentStep: StepParameters = {};

  constructor(parts: RunControlParts, hardware: Hardware, triggers: Triggers, host: HandlerHost) {
    this.parts = parts;
    this.hardware = hardware;
    this.triggers = triggers;
    this.host = host;
  }

  readonly byStep: Record<Step, (options: TransitionOptions) => Promise<void>> = {
    rollcall: () => this.hardware.runRollcall(createPlan(this.host.getRequest(), this.parts.layout)),
    alloc: async () => {
      await this.parts.absolute?.open();
      await this.hardware.allocateGroups({
        onTransition: (transition, source) => this.annotateTransition(transition, source),
        onEvents: () => this.triggers.isStepComplete && this.host.notifyProgress(),
        onFailure: (error) => this.host.abort(error),
      });
    },
    connect: () => this.hardware.connect(),
    configure: (options) => this.configure(options),
    beginrun: (options) => this.beginRun(options),
    beginstep: async ({ signal, step = {} }) => {
      this.currentStep = step;
      this.triggers.beginStep(step);
      await this.hardware.sendTransition('BeginStep', signal);
      this.stepCount++;
    },
    enable: async ({ signal }) => {
      this.host.throwIfFailed();
      await this.hardware.waitForConsumers(signal);
      for (const detector of this.run?.detectors ?? []) await detector.checkBeforeEnable?.();
      this.run?.deadTimeMeter.resume();
      await this.triggers.enable(this.host.getRequest().slowUpdateHz, (error) => this.host.abort(error), signal);
    },
    disable: async ({ signal }) => {
      await this.triggers.disable(signal);
      await this.run?.deadTimeMeter.pause();
    },
    endstep: async ({ signal }) => {
      await this.hardware.sendTransition('EndStep', signal);
      this.triggers.endStep();
    },
    endrun: async ({ signal }) => {
      await this.hardware.sendTransition('EndRun', signal);
      await this.closeParticipants();
    },
    unconfigure: ({ signal }) => this.hardware.sendTransition('Unconfigure', signal),
    disconnect: () => this.hardware.disconnect(),
    dealloc: async () => {
      await this.hardware.deallocateGroups();
      this.parts.absolute?.close();
    },
    reset: () => this.host.reset(),
  };

  private annotateTransition(transition: TransitionEvent, source: number): void {
    if (transition.name === 'Configure') this.configures[source] = transition;
    if (transition.name === 'BeginStep') Object.assign(transition, this.currentStep);
    if (transition.name === 'SlowUpdate') transition.values = this.triggers.slowUpdates.values;
  }

  private async configure({ signal, report }: ExecOptions): Promise<void> {
    const { hardware } = this;
    const request = this.host.getRequest();
    await hardware.configure(createPlan(request, this.parts.layout));
    if (hardware.policyNote && request.slowUpdateHz > 0) report?.(hardware.policyNote);
    await hardware.clearReadout(signal);
    await hardware.sendTransition('Configure', signal);
  }

  private async beginRun({ signal }: ExecOptions): Promise<void> {
    const { hardware } = this;
    const { layout, participants, subscriptions, absolute } = this.parts;
    const request = this.host.getRequest();
    try {
      for (const participant of participants) await participant.prepareRun?.(request);
      for (const detector of hardware.receivers) await detector.checkBeforeRun?.();
      const slowNodes = hardware.root.select(request.slowValues);
      this.triggers.slowUpdates.nodes = slowNodes.filter(({ info }) => info.length === undefined);
      await hardware.clearReadout(signal);
      const abort = (error: ScampError): void => this.host.abort(error);
      const { clock } = this.parts.context;
      const onStepComplete = (): void => this.host.notifyProgress();
      const run = await createRun(request, {
        clock,
        layout,
        hardware,
        subscriptions,
        absolute,
        abort,
        signal,
        onStepComplete,
      });
      hardware.sources.readouts.forEach((readout, source) => {
        readout.consumer = run.inputs[source];
        readout.decoder.counts = new ReadoutCounts();
      });
      this.run = run;
      this.triggers.beginRun(run);
      this.stepCount = 0;
      // Waiting for the counters to refresh would take a simulator hours.
      if (!clock.isSimulated)
        await run.deadTimeMeter.open(() => hardware.master.openCounters(this.parts.context, hardware.plan, run));
      for (const participant of participants) await participant.beginRun?.(run);
      await hardware.sendTransition('BeginRun', signal);
    } catch (error) {
      await this.closeParticipants().catch(() => {});
      throw error;
    }
  }

  /** Waits for the consumers, and calls `endRun` of the participants in reverse order. */
  private async closeParticipants(): Promise<void> {
    try {
      await this.host.stopMonitor();
      await this.hardware.waitForConsumers();
    } finally {
      this.parts.absolute?.endRun();
      this.run?.releaseStreams();
      for (const readout of this.hardware.sources.readouts) readout.consumer = undefined;
      await using endings = new AsyncDisposableStack();
      endings.defer(async () => this.run?.deadTimeMeter.close());
      for (const participant of this.parts.participants) endings.defer(async () => participant.endRun?.());
    }
  }

  async releaseResources(): Promise<void> {
    this.hardware.sources.setMode('discard');
    this.run?.releaseStreams();
    this.triggers.endStep();
    await this.closeParticipants().finally(() => this.hardware.sources.close());
  }
}
