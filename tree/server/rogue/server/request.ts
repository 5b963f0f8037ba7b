// The request and reply formats of Rogue's two request ports.
import { InputError } from '../../../base/errors.ts';
import { quoteString } from '../../../base/text.ts';
import { PyGlobal, PyObject, PyTuple, decodePickle, encodePickle } from '../../../protocol/pickle/index.ts';
import { formatPythonValue } from './python-values.ts';

const EXCEPTION = new PyGlobal('builtins', 'Exception');
/** These limits bound the time for which decoding one request blocks the server. */
const REQUEST_LIMITS = { maxKeyComparisons: 2 ** 20, maxItems: 2 ** 20, maxObjects: 4096 };
const MAX_CACHED_REQUEST_BYTES = 256;
const MAX_CACHED_REQUESTS = 4096;

export interface Request {
  readonly path: string;
  /** The name of a method or a property. It is empty in the request for the root. */
  readonly attr: string;
  readonly args: readonly unknown[];
  readonly kwargs: ReadonlyMap<unknown, unknown>;
}

export interface RequestFormat {
  /** Throws an InputError if `bytes` is not a request. */
  decodeRequest(bytes: Buffer): Request;
  encodeResult(result: unknown): Uint8Array;
  encodeError(message: string): Uint8Array;
}

function parseRequest(fields: unknown): Request {
  if (fields instanceof Map) {
    const path: unknown = fields.get('path');
    const attr: unknown = fields.get('attr') ?? '';
    const rawArgs: unknown = fields.get('args') ?? [];
    const args = rawArgs instanceof PyTuple ? rawArgs.items : rawArgs;
    const kwargs: unknown = fields.get('kwargs') ?? new Map();
    if (typeof path === 'string' && typeof attr === 'string' && Array.isArray(args) && kwargs instanceof Map)
      return { path, attr, args, kwargs };
  }
  throw new InputError(
    'A request must be a dict of the strings "path" and "attr", a tuple "args" and a dict "kwargs".',
  );
}

/** Decoded requests without positional arguments, by their bytes. Clients repeat the same reads. */
const requestCache = new Map<string, Request>();

export const PICKLE_FORMAT: RequestFormat = {
  decodeRequest(bytes) {
    if (bytes.length > MAX_CACHED_REQUEST_BYTES) return parseRequest(decodePickle(bytes, REQUEST_LIMITS));
    const key = bytes.toString('latin1');
    const cached = requestCache.get(key);
    if (cached) return cached;
    const request = parseRequest(decodePickle(bytes, REQUEST_LIMITS));
    if (requestCache.size === MAX_CACHED_REQUESTS) requestCache.clear();
    if (request.args.length === 0 && request.kwargs.size === 0) requestCache.set(key, request);
    return request;
  },
  encodeResult: (result) => encodePickle(result),
  encodeError: (message) => encodePickle(new PyObject(EXCEPTION, [message])),
};

/** Converts JSON to the values of the pickle codec. An integer is parsed from its source text, so that it is exact. */
function reviveJsonValue(_: string, value: unknown, { source = '' }: { source?: string } = {}): unknown {
  if (typeof value === 'number') return /^-?\d+$/.test(source) ? BigInt(source) : value;
  return typeof value === 'object' && value && !Array.isArray(value) ? new Map(Object.entries(value)) : value;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text, reviveJsonValue);
  } catch {
    throw new InputError(`A request on this port must be JSON; received ${quoteString(text.slice(0, 40))}.`);
  }
}

export const TEXT_FORMAT: RequestFormat = {
  decodeRequest: (bytes) => parseRequest(parseJson(bytes.toString())),
  encodeResult: (result) => Buffer.from(formatPythonValue(result)),
  encodeError: (message) => Buffer.from(`EXCEPTION: ${message}`),
};

/**
 * Maps a request's arguments to the positional `names` and the keyword-only `keywordNames`, as a Python call does.
 * Throws an InputError for any other argument.
 */
export function bindArguments(
  { attr, args, kwargs }: Request,
  names: readonly string[],
  keywordNames: readonly string[] = [],
): Record<string, unknown> {
  const bound: Record<string, unknown> = {};
  if (args.length > names.length)
    throw new InputError(`${attr} takes at most ${names.length} positional arguments; received ${args.length}.`);
  args.forEach((value, index) => (bound[names[index]] = value));
  for (const [name, value] of kwargs) {
    if (typeof name !== 'string' || !(names.includes(name, args.length) || keywordNames.includes(name)))
      throw new InputError(
        `${attr} received the unknown or repeated argument ${quoteString(formatPythonValue(name))}.`,
      );
    bound[name] = value;
  }
  return bound;
}
