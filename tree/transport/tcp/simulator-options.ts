import { InputError } from '../../base/errors.ts';
import { parseFrequency } from '../../base/quantity.ts';
import { quoteString } from '../../base/text.ts';
import type { TimeCounter } from '../link.ts';
import { type LinkUrl, parseLinkUrl, getScheme } from '../link-url.ts';

const SIMULATOR_KEYS = ['timeCounter', 'timeCounterHz', 'drain'];
const MAX_CHANNEL = 255;

export interface SimulatorOptions {
  /** Replaces the board definition's time counter. */
  readonly timeCounter?: TimeCounter;
  /** Replaces the board definition's event channels. */
  readonly drainedChannels?: readonly number[];
}

export function parseBridgeUrl(url: string): LinkUrl {
  return parseLinkUrl(url, ['laneStride', 'simulator', ...SIMULATOR_KEYS]);
}

/** Returns undefined unless `url` is a bridge with `simulator=true`. */
export function parseSimulatorOptions(url: string): SimulatorOptions | undefined {
  if (!['tcp', 'tcp+mem'].includes(getScheme(url))) return undefined;
  const { options } = parseBridgeUrl(url);
  const flag = options.get('simulator') ?? 'false';
  if (!/^(true|false)$/i.test(flag)) {
    throw new InputError(`The link option simulator must be true or false; received ${quoteString(flag)}.`);
  }
  if (flag.toLowerCase() === 'true') {
    return { timeCounter: parseTimeCounter(options), drainedChannels: parseChannels(options.get('drain')) };
  }
  const key = SIMULATOR_KEYS.find((name) => options.has(name));
  if (key) throw new InputError(`The link option ${key} requires simulator=true.`);
  return undefined;
}

function parseTimeCounter(options: LinkUrl['options']): TimeCounter | undefined {
  const path = options.get('timeCounter');
  const frequencyText = options.get('timeCounterHz');
  if (path === undefined && frequencyText === undefined) return undefined;
  if (!path || !frequencyText)
    throw new InputError('The link options timeCounter and timeCounterHz must be specified together.');
  const frequencyHz = parseFrequency(frequencyText, 'Hz');
  if (frequencyHz) return { path, frequencyHz };
  throw new InputError(
    `The link option timeCounterHz must be a positive number; received ${quoteString(frequencyText)}.`,
  );
}

function parseChannels(text: string | undefined): number[] | undefined {
  if (text === undefined) return undefined;
  const channels = text === '' ? [] : text.split(',').map((item) => (/^\d+$/.test(item) ? Number(item) : NaN));
  if (channels.every((channel) => channel <= MAX_CHANNEL)) return [...new Set(channels)];
  throw new InputError(
    `The link option drain must list channels from 0 to ${MAX_CHANNEL}, as in 1,2; received ${quoteString(text)}.`,
  );
}
