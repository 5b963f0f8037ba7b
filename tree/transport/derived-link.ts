// Derives the link URL of a device that has a `link` key from the URL of its map.
import { UnavailableError } from '../base/errors.ts';
import { formatList } from '../base/text.ts';
import { STREAM_PORT_OFFSET, getChannelPort } from '../protocol/tcp-bridge.ts';
import { findUrlOption, getScheme, parseHostAndPort, splitLinkUrl } from './link-url.ts';
import type { DeviceLink, RelativeLink } from './link.ts';
import { parseSimulatorOptions } from './tcp/simulator-options.ts';

type UrlOptions = Readonly<Record<string, string | number | undefined>>;

/** The keys of a relative link that each scheme supports. */
const KEYS_BY_SCHEME: Readonly<Record<string, readonly string[]>> = {
  pcie: ['lane', 'vc'],
  udp: ['port', 'dest'],
  tcp: ['port'],
  'tcp+mem': ['port'],
};
/** Options of a simulator link that refer to the map's own address space. */
const SIMULATOR_OPTIONS_TO_REMOVE: UrlOptions = { timeCounter: undefined, timeCounterHz: undefined, drain: undefined };

/** Returns `url` with `options` set, or removed where undefined. Option names are case-insensitive. */
function replaceOptions(url: string, options: UrlOptions): string {
  const replacedKeys = Object.keys(options).map((key) => key.toLowerCase());
  const query = new URLSearchParams(
    [...splitLinkUrl(url).query].filter(([key]) => !replacedKeys.includes(key.toLowerCase())),
  );
  for (const [key, value] of Object.entries(options)) if (value !== undefined) query.set(key, String(value));
  return url.split('?')[0] + (query.size > 0 ? `?${query.toString()}` : '');
}

const replacePort = (url: string, port: number): string => url.replace(/:\d+\/?(?=\?|$)/, `:${port}`);

/** Returns `url` with the option `board`, which selects one address space of a snapshot or a trace. */
export const selectRecordedBoard = (url: string, board: string): string => replaceOptions(url, { board });

/** Returns the stream bridge of a simulated card's lane and virtual channel, at upstream's port. */
function deriveSimulatorLane(mapUrl: string, { lane = 0, vc = 0 }: RelativeLink): string {
  const { port } = parseHostAndPort({ scheme: 'tcp+mem', target: splitLinkUrl(mapUrl).target, options: new Map() });
  const laneStride = findUrlOption(mapUrl, 'laneStride');
  const channelPort = getChannelPort(port + STREAM_PORT_OFFSET, vc, lane, laneStride ? Number(laneStride) : undefined);
  return replaceOptions(replacePort(mapUrl, channelPort), SIMULATOR_OPTIONS_TO_REMOVE).replace(/^tcp\+mem/i, 'tcp');
}

function deriveRelativeUrl(mapUrl: string, link: RelativeLink): string {
  const scheme = getScheme(mapUrl);
  const keys = Object.keys(link);
  const supportsKeys = (name: string): boolean => keys.every((key) => KEYS_BY_SCHEME[name]?.includes(key));
  if (scheme === 'tcp+mem' && supportsKeys('pcie') && parseSimulatorOptions(mapUrl))
    return deriveSimulatorLane(mapUrl, link);
  if (!supportsKeys(scheme)) {
    const description = Object.entries(link).map((entry) => entry.join(' '));
    const schemes = formatList(Object.keys(KEYS_BY_SCHEME).filter(supportsKeys));
    throw new UnavailableError(
      `The device's link (${description.join(', ')}) requires the map to be on a ${schemes} link; it is on ${mapUrl}.`,
    );
  }
  const { port, ...options } = link;
  if (port === undefined) return replaceOptions(mapUrl, options);
  const removedOptions = { ...SIMULATOR_OPTIONS_TO_REMOVE, streamPort: undefined, dest: undefined };
  return replaceOptions(replacePort(mapUrl, port), { ...removedOptions, ...options });
}

/**
 * Returns the URL of the address space `name`, whose devices have `link`, in a map that is opened on `mapUrl`. An emulated
 * or recorded map never yields a hardware URL. Throws an UnavailableError if no URL can be derived.
 */
export function deriveLinkUrl(mapUrl: string, link: DeviceLink, name: string): string {
  const scheme = getScheme(mapUrl);
  if (scheme === 'sim') return 'sim:';
  if (scheme === 'image' || scheme === 'replay')
    return selectRecordedBoard(mapUrl, [findUrlOption(mapUrl, 'board'), name].filter(Boolean).join('.'));
  return typeof link === 'string' ? link : deriveRelativeUrl(mapUrl, link);
}
