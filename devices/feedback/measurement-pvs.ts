import { toTimestamp } from '../../tree/base/pulse-time.ts';
import type { ProcessVariable } from '../../tree/server/channel-access/process-variable.ts';
import { Alarm, Base, type Sample, Severity } from '../../tree/protocol/channel-access/dbr.ts';
import { OMITTED } from './fcom-sender.ts';
import { Cell } from './network/data-area.ts';
import type { SentPulse } from './network/pulse-sender.ts';
import { QUALITIES } from './quality.ts';
import type { DeviceSettings } from './settings.ts';

const ALARMS = new Map<number, Pick<Sample, 'alarm' | 'severity'>>(
  Object.values(QUALITIES).map(({ status, alarm, severity }) => [status, { alarm, severity }]),
);

class MeasurementPv implements ProcessVariable {
  readonly metadata: ProcessVariable['metadata'];
  readonly index: number;
  readonly element: number;
  private sample: Sample = {
    ...toTimestamp(Date.now()),
    values: [NaN],
    alarm: Alarm.undefined,
    severity: Severity.invalid,
  };
  private readonly listeners = new Set<(sample: Sample) => void>();

  constructor(index: number, element: number, units: string | undefined) {
    this.metadata = { base: Base.double, count: 1, precision: 6, units };
    this.index = index;
    this.element = element;
  }

  read(): Sample {
    return this.sample;
  }

  subscribe(listener: (sample: Sample) => void): () => void {
    listener(this.sample);
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** If `sample` is undefined, the previous value and timestamp remain, with invalid severity. */
  setSample(sample: Sample | undefined): void {
    if (!sample && this.sample.alarm === Alarm.timeout) return;
    this.sample = sample ?? { ...this.sample, alarm: Alarm.timeout, severity: Severity.invalid };
    for (const listener of this.listeners) listener(this.sample);
  }
}

/** A PV for each element of each device: PREFIX:NAME:ELEMENT. */
export class MeasurementPvs {
  private readonly byName = new Map<string, MeasurementPv>();

  constructor(prefix: string, devices: readonly DeviceSettings[]) {
    devices.forEach(({ name, elements, units, toEpics }, index) => {
      for (const [elementIndex, element] of toEpics ? elements.entries() : []) {
        this.byName.set(
          `${prefix.replace(/:$/, '')}:${name}:${element}`,
          new MeasurementPv(index, elementIndex, units),
        );
      }
    });
  }

  readonly findPv = (name: string): ProcessVariable | undefined => this.byName.get(name);

  publishPulse(pulse: SentPulse): void {
    const { cells, values, elements } = pulse.area;
    for (const measurement of this.byName.values()) {
      const row = pulse.rowOf(measurement.index);
      const cell = row * Cell.words;
      if (row < 0 || cells[cell + Cell.quality] === OMITTED) measurement.setSample(undefined);
      else {
        const { alarm, severity } = ALARMS.get(cells[cell + Cell.quality])!;
        const seconds = cells[cell + Cell.seconds];
        const nanoseconds = cells[cell + Cell.nanoseconds];
        measurement.setSample({
          values: [values[row * elements + measurement.element]],
          alarm,
          severity,
          seconds,
          nanoseconds,
        });
      }
    }
  }

  /** Marks every PV invalid. Called when pulses stop. */
  invalidateAll(): void {
    for (const measurement of this.byName.values()) measurement.setSample(undefined);
  }
}
