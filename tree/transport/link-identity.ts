// Derives a canonical identity of a link's device, which is the same for all equivalent link URLs.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { findUrlOption, getScheme, splitLinkUrl } from './link-url.ts';

export const DEFAULT_PCIE_DEVICE = '/dev/datadev_0';

/** Link schemes whose boards no other process can write to. */
const PRIVATE_SCHEMES = new Set(['', 'sim', 'replay', 'image', 'custom']);

/** A lane of a PCIe card. `card` is the card's link identity. */
export interface CardLane {
  readonly card: string;
  readonly lane: number;
}

export const isSharedLink = (url: string): boolean => !PRIVATE_SCHEMES.has(getScheme(url));

const getOption = (url: string, name: string): string | undefined => findUrlOption(url, name)?.toLowerCase();

/** Identifies a device file by its device number, which all symbolic links and device files of one device share. */
function identifyDeviceFile(path: string): string {
  try {
    const { rdev, dev, ino } = statSync(path);
    return rdev ? `device ${rdev}` : `file ${dev}:${ino}`;
  } catch {
    return `path ${resolve(path)}`;
  }
}

/** Resolves `host` to an address. Returns `localhost` for every name and address of the local host. */
async function identifyHost(host: string): Promise<string> {
  const { lookup } = await import('node:dns/promises');
  const { networkInterfaces } = await import('node:os');
  const { address } = await lookup(host, { order: 'ipv4first' }).catch(() => ({ address: host.toLowerCase() }));
  const localAddresses = Object.values(networkInterfaces()).flatMap((entries = []) =>
    entries.map((entry) => entry.address),
  );
  return address.startsWith('127.') || localAddresses.includes(address) ? 'localhost' : address;
}

/** Returns the PCIe lane that carries the board, or undefined if `url` specifies none. */
export function getCardLane(url: string, reach: 'card' | 'srp'): CardLane | undefined {
  if (getScheme(url) !== 'pcie' || reach === 'card') return undefined;
  return { card: identifyCard(url), lane: Number(getOption(url, 'lane') ?? 0) };
}

const identifyCard = (url: string): string => identifyDeviceFile(splitLinkUrl(url).target || DEFAULT_PCIE_DEVICE);

/** Formats the option `name`, which selects an SRP endpoint on a shared connection. Empty for the default, 0. */
function formatChannel(url: string, name: 'vc' | 'dest'): string {
  const channel = Number(getOption(url, name));
  return channel ? ` ${name} ${channel}` : '';
}

export async function getLinkIdentity(url: string, reach: 'card' | 'srp'): Promise<string> {
  const scheme = getScheme(url);
  const { target } = splitLinkUrl(url);
  if (scheme === 'pcie') {
    const cardLane = getCardLane(url, reach);
    return cardLane ? `${cardLane.card} lane ${cardLane.lane}${formatChannel(url, 'vc')}` : identifyCard(url);
  }
  if (scheme === 'serial') return identifyDeviceFile(target);
  if (scheme === 'usb') {
    const ids = target.split(':').map((id) => parseInt(id, 16));
    return ['usb', ...ids, ...['serial', 'port', 'interface'].map((name) => getOption(url, name))].join(' ');
  }
  const [, host, port] = /^\[?(.+?)\]?:(\d+)\/?$/.exec(target) ?? [];
  return host ? `${scheme} ${await identifyHost(host)} ${Number(port)}${formatChannel(url, 'dest')}` : url;
}
