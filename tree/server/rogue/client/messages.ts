// The pickled requests and replies of Rogue's ZeroMQ server.
import { BusError, asScampError } from '../../../base/errors.ts';
import { escapeControlCharacters } from '../../../base/text.ts';
import { PyObject, PyTuple, decodePickle, encodePickle } from '../../../protocol/pickle/index.ts';

const MAX_ERROR_LENGTH = 1000;

/** A request to read `attribute` of the node at `path`, and to call it if it is a method. */
export interface RogueRequest {
  readonly path: string;
  readonly attribute: string;
  readonly args?: readonly unknown[];
  readonly kwargs?: Readonly<Record<string, unknown>>;
}

/** A Python dict with string keys. */
export type Fields = ReadonlyMap<unknown, unknown>;

export function encodeRequest({ path, attribute, args = [], kwargs = {} }: RogueRequest): Uint8Array {
  const request = { path, attr: attribute, args: new PyTuple([...args]), kwargs: new Map(Object.entries(kwargs)) };
  return encodePickle(new Map(Object.entries(request)));
}

/** Returns the result of a request. Throws a BusError if the reply is an exception or is invalid. */
export function decodeReply(payload: Uint8Array): unknown {
  if (payload.length === 0) throw new BusError('Rogue failed to process the request, and returned no error message.');
  let reply: unknown;
  try {
    reply = decodePickle(payload);
  } catch (error) {
    throw new BusError(`Rogue's reply is invalid: ${asScampError(error).reason}`);
  }
  if (!(reply instanceof PyObject && /(Error|Exception)$/.test(reply.callable.name))) return reply;
  const text = reply.args.filter((argument) => typeof argument === 'string').join(' ') || reply.callable.name;
  throw new BusError(`Rogue reported: ${escapeControlCharacters(text.trim().slice(0, MAX_ERROR_LENGTH))}`);
}

/** Returns the fields of a VariableValue or a node record, or undefined if `reply` is neither. */
export function getObjectFields(reply: unknown): Fields | undefined {
  const fields = reply instanceof PyObject ? (reply.state ?? reply.args[0]) : undefined;
  return fields instanceof Map ? fields : undefined;
}

/**
 * Returns the VariableValue fields of a publication, by path without the root's name. The result is empty for an
 * invalid payload.
 */
export function decodePublication(payload: Uint8Array): Map<string, Fields> {
  const updates = new Map<string, Fields>();
  try {
    const publication = decodePickle(payload);
    for (const [path, value] of publication instanceof Map ? publication : []) {
      const fields = getObjectFields(value);
      if (fields && typeof path === 'string') updates.set(path.slice(path.indexOf('.') + 1), fields);
    }
  } catch (error) {
    // Rogue's first publication is `null`, which is not a pickle.
    asScampError(error);
  }
  return updates;
}
