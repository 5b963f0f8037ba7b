// The firmware cannot home itself: it ignores AutoPosRst, and Z is not latched. The methods here reset the count from software.
import { pollUntil } from '../../../tree/base/deadline.ts';
import { ExpectationError, InputError, RefusedError } from '../../../tree/base/errors.ts';
import type { Context, Node } from '../../../tree/model/index.ts';
import type { Daq } from '../../daq/daq.ts';
import { createRequest } from '../../daq/request.ts';
import type { AbsoluteSampler } from '../../daq/detector.ts';
import type { RunControl } from '../../daq/run-control/run-control.ts';
import type { HomingMethod } from '../../blocks/quadrature-counter/axis-state.ts';
import { type HomingResult, getAxis } from '../../blocks/quadrature-counter/axis.ts';

/** Upper bound of the travel between a reset and the next read, in counts. */
const MAX_COUNTS_AFTER_RESET = 1000;

export class Homing {
  private readonly control: RunControl;
  private readonly sampler: AbsoluteSampler | undefined;
  private readonly counter: Node;

  constructor({ control }: Daq, boardPath: string) {
    this.control = control;
    this.sampler = control.absolute?.createSampler(control.hardware);
    this.counter = control.root.node(boardPath).node('App.Fmc');
  }

  async home(context: Context, requestedMethod: HomingMethod | 'auto'): Promise<string> {
    const { control, counter, sampler } = this;
    const reference = await context.get<string>('Reference');
    const defaultMethod = reference ? 'reference' : sampler ? 'absolute' : 'now';
    const method = requestedMethod === 'auto' ? defaultMethod : requestedMethod;
    if (method === 'reference' && !reference)
      throw new InputError('Set Homing.Reference to the path of the node to poll.');
    if (method === 'absolute' && !sampler) throw new InputError('The rig has no absolute encoder.');
    const referenceNode = method === 'reference' ? control.root.node(reference) : undefined;
    const requiresPackets = method === 'absolute' || referenceNode?.parent?.info.role === 'absolute-encoder';
    const runMethod = async (): Promise<HomingResult> =>
      sampler && method === 'absolute'
        ? this.resetBetweenReadings(context, sampler)
        : { method, uncertaintyCounts: await this.resetAtTarget(context, method, reference) };
    this.assertNoActiveRun();
    const axis = getAxis(counter);
    const { calibration: previousCalibration } = await axis.readStatus();
    const { uncertaintyCounts } = await control.runExclusive(async () => {
      this.assertNoActiveRun();
      await control.ownership.acquire();
      await this.assertNoLatchedAlarm();
      if (!sampler || !requiresPackets) return axis.runHoming(runMethod, context.signal);
      await control.acceptRequest(await createRequest(control.root, control.layout));
      await control.transitionTo('configured', context);
      const runWithPackets = async (): Promise<HomingResult> => {
        await this.readAbsolutePosition(context, sampler);
        return runMethod();
      };
      return axis.runHoming(() => sampler.runWithTriggers(runWithPackets), context.signal);
    });
    const { offsetMicroradians } = await axis.readCalibration();
    const isOffsetNew = method === 'absolute' || offsetMicroradians !== (previousCalibration?.offsetMicroradians ?? 0);
    return [
      `Homed (${method}), to within ${uncertaintyCounts} counts.`,
      isOffsetNew && `AngleOffset is ${offsetMicroradians.toFixed(3)} urad.`,
      !previousCalibration &&
        'The stored state was unreadable, so CountsPerMicroradian and AngleSign have their defaults.',
    ]
      .filter(Boolean)
      .join(' ');
  }

  private assertNoActiveRun(): void {
    if (this.control.isRunActive)
      throw new RefusedError('Cannot home the axis while a run is active. Stop the run first.');
  }

  private async assertNoLatchedAlarm(): Promise<void> {
    const { counter } = this;
    if (!(await counter.node('Elatch').get())) return;
    throw new RefusedError(
      `Not homed: the read head's alarm is latched. Find the cause, and run ${counter.path}.LatchClear.`,
    );
  }

  private readPosition(): Promise<number> {
    return this.counter.node<number>('Position').get();
  }

  /** Resets the count. Returns an upper bound of the travel during the reset, in counts. */
  private async resetCount(): Promise<number> {
    const before = await this.readPosition();
    await this.counter.node('PositionReset').exec();
    const after = Math.abs(await this.readPosition());
    if (after > MAX_COUNTS_AFTER_RESET && after > Math.abs(before) / 2) {
      throw new ExpectationError(`Not homed: after PositionReset the position is still ${after} counts from 0.`);
    }
    return after;
  }

  private async resetAtTarget(context: Context, method: HomingMethod, reference: string): Promise<number> {
    if (method === 'now') return this.resetCount();
    const { clock, signal, get } = context;
    const [target, timeoutMs, periodMs] = await Promise.all(
      ['Place', 'TimeoutMs', 'PollMs'].map((name) => get<number>(name)),
    );
    const node = method === 'index' ? this.counter.node('Z') : this.control.root.node(reference);
    let initialSign: number | undefined;
    // The last position at which the mark or the reference was known not to have been reached.
    let before = await this.readPosition();
    let lastValue = NaN;
    const uncertaintyCounts = await pollUntil(clock, { timeoutMs, periodMs, signal }, async () => {
      const position = await this.readPosition();
      const value = Number(await node.get());
      initialSign ??= Math.sign(value - target);
      if (method === 'index' ? value === 1 : Math.sign(value - target) !== initialSign || initialSign === 0) {
        return Math.abs(((await this.readPosition()) - before) | 0) + (await this.resetCount());
      }
      // A reference that updates slowly bounds the position only when its value changes.
      if (method === 'index' || value !== lastValue) before = position;
      lastValue = value;
      return undefined;
    });
    if (uncertaintyCounts !== undefined) return uncertaintyCounts;
    const reason =
      method === 'index'
        ? 'Z was not detected. Polling misses a mark that passes quickly: move more slowly.'
        : `${node.path} did not reach ${target}. The last value was ${lastValue}.`;
    throw new ExpectationError(`Not homed in ${timeoutMs} ms: ${reason}`);
  }

  /** Resets the count between two readings of the absolute encoder. */
  private async resetBetweenReadings(context: Context, sampler: AbsoluteSampler): Promise<HomingResult> {
    const before = await this.readAbsolutePosition(context, sampler);
    const resetCounts = await this.resetCount();
    const after = await this.readAbsolutePosition(context, sampler);
    const countsPerMicroradian = await this.counter.node<number>('CountsPerMicroradian').get();
    const uncertaintyCounts = resetCounts + Math.ceil((Math.abs(after - before) / 2) * countsPerMicroradian);
    return { method: 'absolute', uncertaintyCounts, absoluteAtZero: (before + after) / 2 };
  }

  private async readAbsolutePosition({ signal, get }: Context, sampler: AbsoluteSampler): Promise<number> {
    const timeoutMs = await get<number>('TimeoutMs');
    const position = await sampler.readNextPosition(timeoutMs, signal);
    if (position !== undefined) return position;
    throw new ExpectationError(
      `Not homed: the absolute encoder sent no valid packet in ${timeoutMs} ms. Check its PLC.`,
    );
  }
}
