// The additional address spaces of a map: its devices that have a `link`.
import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import { getDefaultReach, getScheme } from '../transport/link-url.ts';
import type { DeviceLink } from '../transport/link.ts';
import { mapChildDevices } from './child-devices.ts';
import { type BoardDefinition, type DeviceDefinition, forEachMember } from './definition.ts';

/** The maximum value of each key of a relative link. */
const MAX_BY_KEY: Readonly<Record<string, number>> = { lane: 255, vc: 255, port: 0xffff, dest: 255 };
/** Schemes that a map cannot specify, since the device would return emulated or recorded values beside real hardware. */
const VIRTUAL_SCHEMES = ['sim', 'image', 'replay'];

/** The devices of a map that have the same `link`. */
export interface AddressSpace {
  /** The path of its first device, relative to the map's root. */
  readonly name: string;
  readonly link: DeviceLink;
  /** A board whose map contains only these devices. */
  readonly definition: BoardDefinition;
}

/** Returns a string that is equal for equal links, regardless of key order. */
export const getLinkKey = (link: DeviceLink): string => JSON.stringify(link, Object.keys(MAX_BY_KEY));

/** Throws an InputError if the `link` of the device `name` is invalid. */
export function checkDeviceLink(
  { link, via, bank }: { link?: DeviceLink; via?: unknown; bank?: unknown },
  name: string,
): void {
  if (link === undefined) return;
  if (via || bank) throw new InputError(`${name} has a "link", and so cannot be a bank or have a proxy.`);
  if (typeof link === 'string') {
    if (getScheme(link) && !VIRTUAL_SCHEMES.includes(getScheme(link))) return;
    throw new InputError(`The link of ${name} must be the URL of a hardware link; received ${quoteString(link)}.`);
  }
  const entries = Object.entries(link);
  const isInRange = entries.every(([key, value]) => Number.isInteger(value) && value >= 0 && value <= MAX_BY_KEY[key]);
  if (!isInRange || link.port === 0 || ('lane' in link || 'vc' in link) === ('port' in link || 'dest' in link)) {
    throw new InputError(
      `The link of ${name} must have lane and/or vc (0 to 255), or else port (1 to 65535) and/or dest (0 to 255); ` +
        `received ${JSON.stringify(link)}.`,
    );
  }
}

/** Lists the address spaces of `board` other than its root's, in tree order. */
export function listAddressSpaces(board: BoardDefinition): AddressSpace[] {
  const linkedDevices: { path: string; link: DeviceLink; device: DeviceDefinition }[] = [];
  const visitDevice = (parent: DeviceDefinition, prefix: string): void =>
    forEachMember(parent, (name, device) => {
      if (device.kind !== 'device') return;
      checkDeviceLink(device, prefix + name);
      if (device.link) linkedDevices.push({ path: prefix + name, link: device.link, device });
      visitDevice(device, `${prefix}${name}.`);
    });
  visitDevice(board.map, '');
  return Array.from(Map.groupBy(linkedDevices, ({ link }) => getLinkKey(link)).values(), (members) => {
    const [{ path: name, link }] = members;
    const nodes = Object.fromEntries(
      members.map(({ device }, index) => [`Device${index}`, { ...device, link: undefined }]),
    );
    const reach = typeof link === 'string' ? getDefaultReach(link) : 'srp';
    const map: DeviceDefinition = { kind: 'device', description: '', offset: 0, nodes };
    return { name, link, definition: { type: board.type, rootName: board.rootName, reach, map } };
  });
}

/** Returns the device `parent` after `replaceDevice` has replaced each descendant that has a `link`. */
export function replaceLinkedDevices<D extends DeviceDefinition>(
  parent: D,
  replaceDevice: (device: DeviceDefinition, link: DeviceLink) => DeviceDefinition,
): D {
  return mapChildDevices(parent, (child) => {
    const device = replaceLinkedDevices(child, replaceDevice);
    return device.link ? replaceDevice(device, device.link) : device;
  });
}
