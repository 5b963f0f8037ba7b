import type { Clock } from '../../../tree/base/clock.ts';
import { ExpectationError, type ScampError } from '../../../tree/base/errors.ts';
import type { RigAbsoluteEncoder } from '../../../tree/config/rig.ts';
import type { AbsoluteDetector, AbsoluteRunFactory } from '../../daq/absolute-detector.ts';
import type { StreamDescription } from '../../daq/detector.ts';
import type { RunRequest } from '../../daq/request.ts';
import type { ReceiverPlan } from '../../daq/run-control/plan.ts';
import type { Hardware } from '../../daq/run-control/transitions.ts';
import { AbsoluteEncoderRun } from './absolute-run.ts';
import { PacketSampler } from './absolute-sampler.ts';
import { type LocalPlc, PacketReceiver, convertToMicroradians } from './packet-receiver.ts';
import type { Packet } from './packet.ts';
import { createFit } from './polynomial-fit.ts';
import { createAbsolutePayload } from './xtc2-blocks.ts';

/** Returns a listener that aborts the run at a position outside `min` to `max`. */
function createLimitCheck(min: number, max: number, abort: (error: ScampError) => void): (packet: Packet) => void {
  return (packet) => {
    const position = convertToMicroradians(packet);
    if (position >= min && position <= max) return;
    const reason = `The position is ${position.toFixed(3)} urad, outside the configured limit of ${position < min ? min : max}.`;
    abort(new ExpectationError(reason, { path: 'AbsoluteEncoder' }));
  };
}

export class AbsoluteEncoder implements AbsoluteDetector {
  readonly receiver: PacketReceiver;
  /** The current or most recent run. */
  run: AbsoluteEncoderRun | undefined;
  private readonly group: number;
  private readonly clock: Clock;
  private readonly cycleNs: number;

  constructor(settings: RigAbsoluteEncoder, plc: LocalPlc | undefined, clock: Clock, cycleNs: number) {
    this.receiver = new PacketReceiver(settings, plc, clock);
    this.group = settings.group;
    this.clock = clock;
    this.cycleNs = cycleNs;
  }

  /** The latest position in urad; NaN before the first packet. */
  get position(): number {
    const { latest } = this.receiver;
    return latest ? convertToMicroradians(latest) : NaN;
  }

  open(): Promise<void> {
    return this.receiver.open();
  }

  close(): void {
    this.receiver.close();
  }

  createSampler(hardware: Hardware): PacketSampler {
    return new PacketSampler(this.clock, hardware, this.receiver, this.group);
  }

  async beginRun({ interpolation }: RunRequest, abort: (error: ScampError) => void): Promise<AbsoluteRunFactory> {
    const { clock, receiver, group, cycleNs } = this;
    const { min, max, order, points } = interpolation!;
    receiver.listeners.add(createLimitCheck(min, max, abort));
    const fit = await clock.hold(createFit(order, points));
    return (context) => (this.run = new AbsoluteEncoderRun({ clock, receiver, fit, group, cycleNs, abort }, context));
  }

  endRun(): void {
    this.receiver.listeners.clear();
  }

  describeStream({ id }: ReceiverPlan): StreamDescription {
    return { payload: createAbsolutePayload(id) };
  }
}
