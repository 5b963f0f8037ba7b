// A quadrature encoder's per-run state: the homing state at BeginRun, and the faults that invalidate the homing afterward.
import { ExpectationError, RefusedError, asScampError } from '../../../tree/base/errors.ts';
import type { Node } from '../../../tree/model/index.ts';
import type { DetectorRun, DetectorRunContext } from '../../daq/detector.ts';
import type { ReceiverLayout } from '../../daq/layout.ts';
import { type Axis, type HomingStatus, getAxis } from '../../blocks/quadrature-counter/axis.ts';
import { type Calibration, MAX_HEAD_COUNTS_PER_SECOND } from '../../blocks/quadrature-counter/calibration.ts';
import { type HomingLoss, LOSSES } from '../../blocks/quadrature-counter/losses.ts';
import { measurePhaseOffset } from '../../blocks/quadrature-counter/phase-offset.ts';
import { DEFAULT_TOLERANCE_MICRORADIANS, checkHomingAgainstAbsoluteEncoder } from './absolute-check.ts';
import { type EncoderFault, EncoderFaultMonitor } from './fault-monitor.ts';
import type { HomingSummary } from '../../blocks/quadrature-counter/homing-summary.ts';
import { ResetCheck } from './reset-check.ts';

const LOSS_BY_FAULT: Partial<Record<EncoderFault, HomingLoss>> = {
  alarm: LOSSES.alarm,
  errors: LOSSES.quadratureError,
  jump: { cause: 'the position jumped during a run' },
};

const UNCHECKED_REASONS = {
  'no packet': 'it sent no valid packet',
  'too fast': 'the axis exceeded the maximum count rate',
};

const PHASE_LOSS_MESSAGE =
  'Since the previous step began, the count has lost its relation to the decoder phase: another program may have reset it. ' +
  'The events are marked damaged from this step on.';

const getTolerance = (layout: ReceiverLayout): number => layout.absoluteTolerance ?? DEFAULT_TOLERANCE_MICRORADIANS;

/** Throws a RefusedError if the axis requires homing before a run. */
export async function checkAxis(counter: Node): Promise<HomingStatus & { calibration: Calibration }> {
  const status = await getAxis(counter).readStatus();
  const { calibration, cause, isHomingRequired } = status;
  if (calibration && !isHomingRequired) return { ...status, calibration };
  if (await counter.node('Elatch').get()) {
    const remedy = `Find the cause, run ${counter.path}.LatchClear, and home the axis again.`;
    throw new RefusedError(`The read head has raised its alarm (Elatch), so the position is invalid. ${remedy}`);
  }
  const reason = calibration
    ? `The axis has not been homed since ${cause}`
    : `${cause}, so an alarm cannot be ruled out`;
  throw new RefusedError(`${reason}. Run \`scamp run home\`.`);
}

/** Returns the state in which the run begins. A count that disagrees with the absolute encoder invalidates the homing. */
async function verifyHoming(axis: Axis, layout: ReceiverLayout, context: DetectorRunContext): Promise<HomingSummary> {
  const { counter } = axis;
  const { absoluteSampler: sampler, signal, warn } = context;
  const { state, cause, home, calibration } = await checkAxis(counter);
  const unchecked = { ...calibration, checkedAgainstAbsolute: false };
  if (!home) return { state, cause, ...unchecked };
  const homed = { state, method: home.method, uncertaintyCounts: home.uncertaintyCounts, ...unchecked };
  if (!sampler) return homed;
  const toleranceMicroradians = getTolerance(layout);
  const result = await checkHomingAgainstAbsoluteEncoder({
    counter,
    sampler,
    home,
    calibration,
    toleranceMicroradians,
    signal,
  });
  switch (result.outcome) {
    case 'agrees':
      return { ...homed, checkedAgainstAbsolute: true };
    case 'first reading':
      await axis.recordAbsoluteAtZero(home, result.absoluteAtZero);
      return homed;
    case 'differs': {
      const loss = {
        cause: `the count differed from the absolute encoder by ${result.differenceMicroradians.toFixed(3)} urad`,
      };
      await axis.recordLoss(loss);
      warn(`The axis is no longer homed: ${loss.cause}. Check AngleSign and CountsPerMicroradian, and home it again.`);
      return { state: 'not homed', ...loss, ...unchecked };
    }
    default:
      warn(`The homing was not checked against the absolute encoder: ${UNCHECKED_REASONS[result.outcome]}.`);
      return homed;
  }
}

export async function beginEncoderRun(
  counter: Node,
  layout: ReceiverLayout,
  context: DetectorRunContext,
): Promise<DetectorRun & { readonly homing: HomingSummary }> {
  const { request, warn, abort } = context;
  const axis = getAxis(counter);
  let homing = await verifyHoming(axis, layout, context);
  // Reset the counters after the absolute-encoder check, whose triggers can increment the missed-trigger count.
  await counter.node('CntRst').exec();
  if (homing.state === 'homed') {
    const { state, cause, calibration } = await checkAxis(counter);
    if (state !== 'homed') homing = { state, cause, ...calibration, checkedAgainstAbsolute: false };
  }
  const recordLoss = await axis.createLossRecorder();
  const { countsPerMicroradian, sign, offsetMicroradians } = homing;
  const rigCountsPerSecond = layout.maxSpeed === undefined ? undefined : layout.maxSpeed * countsPerMicroradian;
  const faultMonitor = new EncoderFaultMonitor(rigCountsPerSecond ?? MAX_HEAD_COUNTS_PER_SECOND, (fault, message) => {
    warn(message);
    const loss = LOSS_BY_FAULT[fault];
    if (!loss) return;
    const calibration = { countsPerMicroradian, sign, offsetMicroradians };
    homing = { state: 'not homed', cause: loss.cause, ...calibration, checkedAgainstAbsolute: false };
    recordLoss(loss).catch((error) => warn(`Other processes may still report "homed": ${asScampError(error).message}`));
    if (loss.isAlarm && request.onAlarm === 'stop') abort(new ExpectationError(message, { path: layout.name }));
  });
  let firstPhaseOffset: number | undefined;
  const checkBeforeEnable = async (): Promise<void> => {
    const phaseOffset = await measurePhaseOffset(counter, firstPhaseOffset);
    firstPhaseOffset ??= phaseOffset;
    if (phaseOffset !== undefined && phaseOffset !== firstPhaseOffset) faultMonitor.markReset(PHASE_LOSS_MESSAGE);
  };
  return {
    checkBeforeEnable,
    crossCheck:
      context.absoluteSampler &&
      new ResetCheck(countsPerMicroradian, getTolerance(layout), (message) => faultMonitor.markReset(message)),
    markDamage: (batch) => faultMonitor.markDamage(batch),
    microradiansPerCount: sign / countsPerMicroradian,
    get homing() {
      return homing;
    },
  };
}
