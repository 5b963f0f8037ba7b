// Creates the software state of a run at BeginRun.
import type { Clock } from '../../../tree/base/clock.ts';
import type { ScampError } from '../../../tree/base/errors.ts';
import type { AbsoluteDetector } from '../absolute-detector.ts';
import type { Layout } from '../layout.ts';
import type { RunRequest } from '../request.ts';
import type { Subscriptions } from '../subscriptions.ts';
import { Run } from './run.ts';
import type { Hardware } from './transitions.ts';

export interface RunParts {
  readonly clock: Clock;
  readonly layout: Layout;
  readonly hardware: Hardware;
  readonly subscriptions: Subscriptions;
  readonly absolute: AbsoluteDetector | undefined;
  readonly abort: (error: ScampError) => void;
  readonly signal: AbortSignal | undefined;
  readonly onStepComplete: () => void;
}

export async function createRun(request: RunRequest, parts: RunParts): Promise<Run> {
  const { clock, layout, hardware, subscriptions, abort, signal, onStepComplete } = parts;
  const sampler = parts.absolute?.createSampler(hardware);
  const axisDetector = hardware.receivers.find((detector) => detector.layout.definition.hasPosition);
  const warnings: string[] = [];
  const detectors = [];
  for (const detector of hardware.receivers) {
    const warn = (message: string): void => void warnings.push(`${detector.layout.name}: ${message}`);
    const absoluteSampler = detector === axisDetector ? sampler : undefined;
    detectors.push((await detector.beginRun?.({ request, warn, abort, signal, absoluteSampler })) ?? {});
  }
  const absolute = parts.absolute && {
    carrierSource: layout.absolute!.carrierSource,
    createRun: await parts.absolute.beginRun(request, abort),
    onStepComplete,
  };
  return new Run({ clock, request, plan: hardware.plan, subscriptions, detectors, warnings, absolute });
}
