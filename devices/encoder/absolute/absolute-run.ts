import type { AbsoluteRun, AbsoluteRunContext } from '../../daq/absolute-detector.ts';
import type { DetectorRun } from '../../daq/detector.ts';
import type { Consumer } from '../../daq/readout/events.ts';
import type { StepWindow } from '../../daq/readout/step-window.ts';
import type { DeadTimeMeter } from '../../daq/run-control/dead-time.ts';
import type { Hardware } from '../../daq/run-control/transitions.ts';
import { AbsoluteStream, type AbsoluteStreamOptions } from './absolute-stream.ts';
import { type PacketReceiver, convertToMicroradians } from './packet-receiver.ts';
import { TriggerMargins } from './trigger-margins.ts';

interface AbsoluteRunOptions extends Pick<AbsoluteStreamOptions, 'clock' | 'fit' | 'group' | 'cycleNs' | 'abort'> {
  readonly receiver: PacketReceiver;
}

/** Connects an AbsoluteStream to the pipelines of one run. */
export class AbsoluteEncoderRun implements AbsoluteRun {
  readonly stream: AbsoluteStream;
  readonly comparison: AbsoluteRun['comparison'];
  private readonly detectors: readonly DetectorRun[];

  constructor({ receiver, ...options }: AbsoluteRunOptions, context: AbsoluteRunContext) {
    const { plan, carrierSource, detectors, warnings } = context;
    this.detectors = detectors;
    const encoderSource = detectors.findIndex(({ microradiansPerCount }) => microradiansPerCount !== undefined);
    const { microradiansPerCount, crossCheck } = detectors[encoderSource] ?? {};
    const getAbsoluteScale = (): number =>
      receiver.latest ? convertToMicroradians({ ...receiver.latest, value: 1 }) : NaN;
    if (microradiansPerCount !== undefined) {
      this.comparison = {
        sources: [carrierSource, encoderSource],
        getScales: () => [getAbsoluteScale(), microradiansPerCount],
      };
    }
    const streamOptions: AbsoluteStreamOptions = {
      ...options,
      queue: receiver.queue,
      rate: plan.groups.find(({ group }) => group === options.group)!.rate,
      receiverGroup: plan.receivers[carrierSource].group,
      crossCheck,
      warn: (message) => void warnings.push(`AbsoluteEncoder: ${message}`),
    };
    this.stream = new AbsoluteStream(streamOptions, context.output);
  }

  get interpolator(): Required<Consumer> {
    return this.stream.interpolator;
  }

  createObserver(next: Required<Consumer>): Required<Consumer> {
    return this.stream.createObserver(next);
  }

  createCrossChecker(source: number, next: Required<Consumer>): Required<Consumer> {
    const { crossCheck } = this.detectors[source];
    return crossCheck ? this.stream.createCrossChecker(crossCheck, next) : next;
  }

  createMargins(window: StepWindow, hardware: Hardware, meter: DeadTimeMeter): TriggerMargins {
    return new TriggerMargins(this.stream, window, hardware, meter);
  }

  release(): void {
    this.stream.release();
  }
}
