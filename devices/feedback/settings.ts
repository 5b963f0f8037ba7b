import { dirname, resolve } from 'node:path';
import { parseDuration } from '../../tree/base/quantity.ts';
import { InputError } from '../../tree/base/errors.ts';
import { formatHexWord, formatList } from '../../tree/base/text.ts';
import { CheckedFile } from '../../tree/config/checked-file.ts';
import { formatLocation } from '../../tree/config/yaml-file.ts';
import {
  type ElementType,
  MAX_DATAGRAM_BYTES,
  MESSAGE_HEADER_BYTES,
  getBlobSize,
  checkId,
} from '../../tree/protocol/fcom.ts';
import { parseFcomAddress } from './fcom-address.ts';
import { fcomIdOf } from './fcom-names.ts';
import type { FcomOptions } from './fcom-sender.ts';
import validate from './feedback.schema.yml';

const SOURCES = ['pv', 'path', 'encoder', 'script', 'emulate'] as const;
export const EMULATED_PULSES = 'emulator';

export interface DeviceSettings {
  readonly name: string;
  /** The file, line and column of the device's entry. */
  readonly location: string;
  readonly source: (typeof SOURCES)[number];
  /** The source's arguments: PV names, node paths, the encoder name or the script path. */
  readonly from: readonly string[];
  readonly elements: readonly string[];
  readonly type: ElementType;
  /** The FCOM id; undefined for a device that is not sent over FCOM. */
  readonly id: number | undefined;
  readonly toEpics: boolean;
  readonly units: string | undefined;
  readonly destinations: readonly number[] | undefined;
  readonly periodMs: number;
}

export interface Settings {
  readonly rig?: string;
  readonly pulses: string;
  readonly timeslots: readonly number[];
  readonly send: 'every' | 'beam';
  readonly timeoutMs: number;
  readonly deflected: 'lowered' | 'omit';
  readonly notRunning: 'lowered' | 'omit';
  readonly fcom?: FcomOptions;
  readonly epics?: { readonly prefix: string };
  readonly devices: readonly DeviceSettings[];
}

type DeviceSpec = Partial<DeviceSettings & Record<DeviceSettings['source'], string | string[]>> & {
  name: string;
  to?: string;
  period?: string;
};
type Spec = Partial<Omit<Settings, 'devices'>> & { timeout?: string; devices: DeviceSpec[] };

function parseDevice(spec: DeviceSpec, file: CheckedFile<Spec>): DeviceSettings {
  const { fcom, epics, pulses = EMULATED_PULSES } = file.data;
  const {
    name,
    type = 'float',
    to = fcom && epics ? 'both' : epics ? 'epics' : 'fcom',
    units,
    destinations,
    period = '100ms',
  } = spec;
  const [source, ...otherSources] = SOURCES.filter((key) => spec[key] !== undefined);
  if (!source || otherSources.length > 0)
    throw new InputError(`${name} must have exactly one of ${formatList(SOURCES)}.`);
  if (source === 'encoder' && pulses === EMULATED_PULSES)
    throw new InputError(`${name} reads an encoder's events, so "pulses" must name a receiver.`);
  if ((to !== 'epics' && !fcom) || (to !== 'fcom' && !epics))
    throw new InputError(`${name} has no destination: the file must set fcom.to or epics.prefix.`);
  const sourceNames = [spec[source]!].flat();
  const from = source === 'script' ? [resolve(dirname(file.path), sourceNames[0])] : sourceNames;
  const defaultElements =
    source === 'emulate'
      ? ['X', 'Y', 'TMIT']
      : from.length > 1
        ? from.map((sourceName) => sourceName.split(/[:.]/).at(-1)!)
        : ['VALUE'];
  const { elements = defaultElements } = spec;
  const allowsAnyCount = source === 'script' || (source === 'pv' && from.length === 1);
  if ((!allowsAnyCount && elements.length !== defaultElements.length) || new Set(elements).size < elements.length)
    throw new InputError(
      `${name} must have ${allowsAnyCount ? 'only' : defaultElements.length} distinct "elements"; received ${elements.join(', ')}.`,
    );
  const id = to === 'epics' ? undefined : (spec.id ?? fcomIdOf(name));
  if (to !== 'epics' && id === undefined)
    throw new InputError(`${name} is not a BPMS, BLEN or TCAV detector name, so "id" is required.`);
  if (id !== undefined) checkId(id);
  if (id && MESSAGE_HEADER_BYTES + getBlobSize(type, elements.length) > MAX_DATAGRAM_BYTES)
    throw new InputError(
      `${name} exceeds the datagram limit of ${MAX_DATAGRAM_BYTES} bytes, with ${elements.length} elements of type ${type}.`,
    );
  const location = formatLocation(file.getLocation(spec));
  return {
    name,
    location,
    source,
    from,
    elements,
    type,
    id,
    toEpics: to !== 'fcom',
    units,
    destinations,
    periodMs: parseDuration(period),
  };
}

export function loadSettings(path: string): Settings {
  const file = new CheckedFile<Spec>(path, validate);
  const { data, problems } = file;
  const namesByKey = new Map<string | number, string>();
  const devices = data.devices.flatMap((spec) => {
    const device = problems.captureProblem(file.getLocation(spec), () => parseDevice(spec, file));
    if (namesByKey.has(spec.name)) file.reportProblem(spec, 'name', `${spec.name} is listed twice.`);
    else if (device?.id && namesByKey.has(device.id))
      file.reportProblem(
        spec,
        'name',
        `${spec.name} and ${namesByKey.get(device.id)} both have the FCOM id ${formatHexWord(device.id)}.`,
      );
    namesByKey.set(spec.name, spec.name).set(device?.id ?? '', spec.name);
    return device ?? [];
  });
  const timeoutMs = problems.captureProblem(file.getLocation(data, 'timeout'), () =>
    parseDuration(data.timeout ?? '6ms'),
  )!;
  if (data.fcom) problems.captureProblem(file.getLocation(data.fcom, 'to'), () => parseFcomAddress(data.fcom!.to));
  problems.assertNoProblems();
  const defaults = {
    pulses: EMULATED_PULSES,
    timeslots: [1, 4],
    send: 'every',
    deflected: 'lowered',
    notRunning: 'lowered',
  } as const;
  return { ...defaults, ...data, rig: data.rig && resolve(dirname(path), data.rig), timeoutMs, devices };
}
