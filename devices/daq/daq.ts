import type { Context } from '../../tree/model/index.ts';
import type { ExecOptions } from '../../tree/model/node.ts';
import { checkArgument } from '../../tree/model/uses.ts';
import type { AbsoluteDetector } from './absolute-detector.ts';
import type { Layout } from './layout.ts';
import { Ownership } from './ownership/ownership.ts';
import { ReadoutCounts } from './readout/frame-decoder.ts';
import { ShotCounter } from './readout/shot-counter.ts';
import { Recorder } from './recorder/recorder.ts';
import {
  bringUpRig,
  clearReadout,
  configureRig,
  goToState,
  runScan,
  runCountedStep,
  stopRun,
  stopForProcess,
  runTransition,
} from './run-control/commands.ts';
import { RunControl } from './run-control/run-control.ts';
import type { Participant } from './run-control/transition-handlers.ts';
import type { TriggerMasterClass } from './run-control/trigger-master.ts';
import { restoreDefaults } from './settings.ts';
import { parseSubmission } from './submission.ts';
import { Subscriptions } from './subscriptions.ts';

const READOUT_WARNINGS = {
  missing: 'frames never arrived',
  outOfOrder: 'frames were discarded because their pulse id or timestamp did not increase',
  wrongGroup: 'frames were discarded because their readout group bit was not set',
  badFrames: 'frames were damaged',
  errorFlags: 'headers had their error flag set',
} as const;

/** Implements the DAQ nodes that nodes/ declares. */
export class Daq {
  readonly commands = {
    bringUpRig,
    clearReadout,
    configureRig,
    goToState,
    restoreDefaults,
    runScan,
    runCountedStep,
    stopRun,
    runTransition,
  };
  readonly control: RunControl;
  readonly recorder: Recorder;
  readonly subscriptions: Subscriptions;

  /** `anyContext` may be the context of any DAQ device. */
  constructor(anyContext: Context, layout: Layout, Master: TriggerMasterClass, absolute: AbsoluteDetector | undefined) {
    let root = anyContext.device;
    while (root.parent) root = root.parent;
    const device = root.node('RunControl');
    const context: Context = { ...anyContext, device, get: (path) => device.node<never>(path).get() };
    const subscriptions = new Subscriptions(layout.receivers.length);
    const ownership = new Ownership({
      root,
      layout,
      getHardware: () => this.control.hardware,
      getRunNumber: () => (this.recorder.isOpen ? this.recorder.runNumber : undefined),
      stopRun: (requester) => stopForProcess(this.control, requester),
    });
    const participants: Participant[] = [ownership];
    this.subscriptions = subscriptions;
    const master = new Master(root.node(layout.xpm ?? layout.receivers[0].path));
    this.control = new RunControl({ context, layout, master, subscriptions, absolute, ownership, participants });
    this.recorder = new Recorder(this.control, subscriptions, () => this.listWarnings());
    participants.push(this.recorder);
  }

  /** Runs the command of a submission. For Record, returns the summary as JSON. */
  async runSubmission(text: string, { signal, report }: ExecOptions): Promise<string | void> {
    const { control } = this;
    const { command, settings, events, id } = parseSubmission(text);
    const options = { signal, report, settings };
    switch (command) {
      case 'Configure':
        return configureRig(control, options);
      case 'Start':
        return goToState(control, 'running', options);
      case 'Step':
        return runCountedStep(control, Number(checkArgument(control.context.device.node('Step'), events)), options);
      case 'RunScan':
        return runScan(control, options);
      case 'Record':
        return JSON.stringify(await this.recorder.recordRun(options, id));
    }
  }

  get mainShotCounter(): ShotCounter {
    return this.control.run?.shotCounters[0] ?? new ShotCounter(undefined);
  }

  getCounts(source: number): ReadoutCounts {
    return this.control.hardware.sources.readouts[source]?.decoder.counts ?? new ReadoutCounts();
  }

  listWarnings(): string[] {
    const { run, layout } = this.control;
    const readoutWarnings = layout.receivers.flatMap(({ name }, source) =>
      Object.entries(READOUT_WARNINGS).flatMap(([key, description]) => {
        const count = this.getCounts(source)[key as keyof typeof READOUT_WARNINGS];
        return count > 0 ? `${name}: ${count} ${description}.` : [];
      }),
    );
    const orderWarnings = layout.receivers.flatMap(({ name }, source) => {
      const { unexpectedTransitions, firstOrderFault } = this.getCounts(source);
      return firstOrderFault ? `${name}: Transitions out of order: ${unexpectedTransitions}. ${firstOrderFault}.` : [];
    });
    return [...(run?.warnings ?? []), ...readoutWarnings, ...orderWarnings];
  }
}
