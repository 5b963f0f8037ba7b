import { InputError } from '../base/errors.ts';
import { quoteString, suggestName } from '../base/text.ts';

export interface LinkUrl {
  readonly scheme: string;
  /** The text between the scheme and the options: a device, a file or `HOST:PORT`. */
  readonly target: string;
  readonly options: ReadonlyMap<string, string>;
}

export function getScheme(url: string): string {
  return /^([a-z+]+):/i.exec(url)?.[1].toLowerCase() ?? '';
}

/**
 * Splits `scheme:target?key=value`. The `URL` class is not used, because it percent-encodes spaces and non-ASCII
 * characters in file names.
 */
export function splitLinkUrl(url: string): { target: string; query: URLSearchParams } {
  const [, target, query = ''] = /^(?:\/\/)?([^?]*)(?:\?(.*))?$/s.exec(url.slice(getScheme(url).length + 1))!;
  return { target, query: new URLSearchParams(query) };
}

/** Returns the value of the option `name`, which is case-insensitive, without validating `url`. */
export function findUrlOption(url: string, name: string): string | undefined {
  return [...splitLinkUrl(url).query].find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

/** Returns the register space of a map that declares no `reach`: SRPv3 if `url` names a lane, or else the card. */
export const getDefaultReach = (url: string): 'card' | 'srp' =>
  findUrlOption(url, 'lane') === undefined ? 'card' : 'srp';

/** Throws for an option that is not among `knownOptions`, or is repeated. */
export function parseLinkUrl(url: string, knownOptions: readonly string[]): LinkUrl {
  const scheme = getScheme(url);
  const { target, query } = splitLinkUrl(url);
  const options = new Map<string, string>();
  for (const [inputKey, value] of query) {
    const key = knownOptions.find((known) => known.toLowerCase() === inputKey.toLowerCase());
    if (!key)
      throw new InputError(
        `${quoteString(url)} has no option ${quoteString(inputKey)}. ${suggestName(inputKey, knownOptions)}`,
      );
    if (options.has(key)) throw new InputError(`${quoteString(url)} has the duplicate option ${key}.`);
    options.set(key, value);
  }
  return { scheme, target, options };
}

export function parseIntegerOption(url: LinkUrl, key: string, min: number, max: number): number | undefined {
  const text = url.options.get(key);
  if (text === undefined) return undefined;
  const value = /^(\d+|0x[\da-f]+)$/i.test(text) ? Number(text) : NaN;
  if (value >= min && value <= max) return value;
  throw new InputError(
    `A ${url.scheme} link's ${key} must be an integer from ${min} to ${max}; received ${quoteString(text)}.`,
  );
}

export function parseHostAndPort(url: LinkUrl): { host: string; port: number } {
  const [, name, ipv6, port] = /^(?:([\w.-]+)|\[([\da-f:.]+)\]):(\d+)\/?$/i.exec(url.target) ?? [];
  if (Number(port) >= 1 && Number(port) <= 0xffff) return { host: name ?? ipv6, port: Number(port) };
  throw new InputError(
    `A ${url.scheme} link must be ${url.scheme}://HOST:PORT with a port from 1 to 65535; received ${quoteString(url.target)}.`,
  );
}
