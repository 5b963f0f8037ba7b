import { convertCallbackError } from '../base/callbacks.ts';
import { AxiResponse, BusError } from '../base/errors.ts';
import type { HealthCheck } from '../model/definition.ts';
import type { Finding } from '../model/info.ts';
import type { Node, NodeReading } from '../model/node.ts';
import { isExcludedFromBulk } from '../model/paths.ts';
import type { FaultMetadata } from '../model/roles.ts';
import type { Value } from '../model/value.ts';
import type { DeviceNode } from './device-node.ts';
import { FieldNode } from './field-node.ts';

interface BoundCheck {
  readonly device: DeviceNode;
  readonly check: HealthCheck;
  readonly inputs: readonly Node[];
}

/** Health checks must have no side effects, so a check is skipped unless this is true for each of its inputs. */
export function isCheckableInput(input: Node): boolean {
  const { unavailable, viaProxy, readChanges } = input.info;
  return !unavailable && !viaProxy && !readChanges && !isExcludedFromBulk(input);
}

/** The health checks of one device and its descendants, which share one bulk read. */
export class HealthPlan {
  private readonly root: DeviceNode;
  private readonly checks: BoundCheck[];
  private readonly inputs: readonly Node[];

  constructor(root: DeviceNode) {
    this.root = root;
    this.checks = root
      .listDevices()
      .flatMap((device) =>
        [
          ...(device.definition.health ?? []),
          ...(device.addedHealthChecks ?? []),
          ...device.children.flatMap(createAlarmChecks),
        ].map((check) => ({
          device,
          check,
          inputs: check.inputs.map((path) => device.node(path)),
        })),
      )
      .filter(({ inputs }) => inputs.every(isCheckableInput));
    this.inputs = this.checks.flatMap(({ inputs }) => inputs);
  }

  async runChecks(): Promise<Finding[]> {
    const readings = await this.root.tree.read(this.inputs);
    let nextIndex = 0;
    return this.checks.map((check) => ({
      ...evaluateCheck(check, readings.slice(nextIndex, (nextIndex += check.inputs.length))),
      ...getFaultMetadata(check),
    }));
  }
}

function getFaultMetadata({ device, check }: BoundCheck): FaultMetadata {
  const { stage = device.info.stage, category } = check;
  return { ...(stage && { stage }), ...(category && { category }) };
}

function evaluateCheck({ device: { path, board }, check }: BoundCheck, readings: readonly NodeReading[]): Finding {
  const { name } = check;
  const failure = readings.find(({ error }) => error)?.error;
  if (failure) {
    // A simulation returns SLVERR for each block that it omits.
    const isOmitted =
      board?.options.simulated && failure instanceof BusError && failure.axiResponse === AxiResponse.SLVERR;
    const severity = isOmitted ? 'warning' : 'error';
    return { path, name, severity, message: failure.message, failure: failure.details, unread: true };
  }
  const result = runCheck(check, readings);
  if (typeof result === 'object' && 'history' in result) return { path, name, severity: 'ok', message: '', ...result };
  if (typeof result === 'object') return { path, name, severity: 'warning', message: result.warning };
  return { path, name, severity: result ? 'error' : 'ok', message: result ?? '' };
}

/** An exception from `check` becomes that check's error message, so the other checks still run. */
function runCheck(check: HealthCheck, readings: readonly NodeReading[]): ReturnType<HealthCheck['judge']> {
  try {
    const result: unknown = check.judge(...(readings.map(({ value }) => value) as never[]));
    if (!(result instanceof Promise)) return (result ?? undefined) as ReturnType<HealthCheck['judge']>;
    result.catch(() => {});
    return 'The health check returned a promise; it must be synchronous.';
  } catch (error) {
    return convertCallbackError('The health check', error).message;
  }
}

function createAlarmChecks(node: Node): HealthCheck[] {
  if (!(node instanceof FieldNode) || !node.definition.alarm) return [];
  const { name } = node;
  const { alarm, clearedBy } = node.definition;
  const evaluateAlarm = (value: Value): ReturnType<HealthCheck['judge']> => {
    if (typeof value === 'object' ? !value.some(Boolean) : !value) return undefined;
    const remedy = clearedBy ? ` ${clearedBy} clears it.` : '';
    const message = `${alarm.message} (${name} is ${value === true ? 'set' : String(value)}).${remedy}`;
    return alarm.severity === 'warning' ? { warning: message } : message;
  };
  return [{ name, inputs: [name], judge: evaluateAlarm }];
}
