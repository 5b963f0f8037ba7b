// The messages between `scamp serve` and its clients: JSON, one message in each ZeroMQ frame.
import * as errors from '../../base/errors.ts';
import type { ConfirmationRequest } from '../../model/confirmation.ts';
import type { NodeInfo } from '../../model/info.ts';
import type { Node } from '../../model/node.ts';
import type { Value } from '../../model/value.ts';
import { importNativePackage } from '../../transport/native.ts';
import type { Address } from '../../transport/socket/reconnecting-connection.ts';

export const PROTOCOL = 1;
export const DEFAULT_SERVER = 'tcp://127.0.0.1:9099';
export const MAX_REQUEST_BYTES = 32 << 20;

export const loadZeromq = (): Promise<typeof import('zeromq')> => importNativePackage('zeromq', () => import('zeromq'));

/** `host:port` is equivalent to `tcp://host:port`. */
export function parseEndpoint(url: string): { endpoint: string; host: string; address: Address } {
  const [, host, port] = /^(?:tcp:\/\/)?([\w.*-]+|\[[\da-f:]+\]):(\d{1,5})\/?$/i.exec(url) ?? [];
  if (!host || Number(port) > 0xffff)
    throw new errors.InputError(`A server URL must be tcp://HOST:PORT; received ${JSON.stringify(url)}.`);
  const resolvedHost = host === 'localhost' ? '127.0.0.1' : host;
  const address = { host: resolvedHost.replace(/^\[|\]$/g, ''), port: Number(port) };
  return { endpoint: `tcp://${resolvedHost}:${address.port || '*'}`, host, address };
}

/** Values that JSON cannot represent are encoded as {"$": "12n"} or {"$": "NaN"}. */
export function packValue(value: unknown): unknown {
  if (typeof value === 'bigint') return { $: `${value}n` };
  if (typeof value === 'number') return Number.isFinite(value) ? value : { $: String(value) };
  return Array.isArray(value) || ArrayBuffer.isView(value) ? Array.from(value as unknown[], packValue) : value;
}

export function unpackValue(value: unknown): Value {
  if (Array.isArray(value)) return value.map(unpackValue) as Value;
  const text = (value as { $?: unknown } | null)?.$;
  if (typeof text !== 'string') return value as Value;
  return /^-?\d{1,20000}n$/.test(text) ? BigInt(text.slice(0, -1)) : Number(text);
}

export interface WireError extends errors.ErrorDetails {
  readonly kind: errors.ErrorKind;
  readonly reason: string;
  readonly errors?: readonly WireError[];
  readonly outcome?: string;
}

export function packError(error: errors.ScampError): WireError {
  const { kind, reason } = error;
  if (error instanceof errors.SeveralErrors)
    return { kind, reason: '', errors: error.errors.map(packError), outcome: error.outcome };
  return { kind, reason, ...error.details };
}

export function unpackError(wire: WireError): errors.ScampError {
  return wire.errors
    ? new errors.SeveralErrors(wire.errors.map(unpackError), wire.outcome)
    : new errors.ERROR_CLASSES_BY_KIND[wire.kind as 'bus'](wire.reason, wire);
}

/** The value or null, the read time on the server's clock, and the error if the value is stale. */
export type WireReading = [value: unknown, timeMs: number | null, error?: WireError];

/** Serialized node. Most nodes differ only in name and address, so their shared properties are sent once. */
export type WireNode = [name: string, info: number, address: number | null, children?: WireNode[]];

export interface Description {
  readonly infos: readonly NodeInfo[];
  readonly root: WireNode;
  /** True if timestamps use an HDL simulator's clock, which the operation `time` reads. */
  readonly simulated?: boolean;
}

export function describeTree(root: Node): Description {
  const indexes = new Map<string, number>();
  const describeNode = ({ name, info: { address: nodeAddress, ...info }, children }: Node): WireNode => {
    const address = nodeAddress ?? null;
    const text = JSON.stringify({ ...info, reset: packValue(info.reset) });
    const index = indexes.getOrInsert(text, indexes.size);
    return children.length > 0 ? [name, index, address, children.map(describeNode)] : [name, index, address];
  };
  return {
    root: describeNode(root),
    infos: Array.from(indexes.keys(), (text) => JSON.parse(text)),
    simulated: root.tree.clock.isSimulated,
  };
}

export interface Request {
  readonly id: number;
  readonly op:
    | 'describe'
    | 'ping'
    | 'time'
    | 'read'
    | 'write'
    | 'exec'
    | 'watch'
    | 'next'
    | 'cancel'
    | 'answer'
    | 'health'
    | 'boards'
    | 'words'
    | 'peek'
    | 'poke';
  readonly protocol?: number;
  /** Token that identifies the client's key to a server that uses keys. */
  readonly token?: string;
  /** Client process id, used only for logging. Unlike the user name, it is not verified. */
  readonly pid?: number;
  readonly paths?: readonly string[];
  readonly values?: readonly unknown[];
  /** For `peek` and `poke`: the byte address. The words of a `poke` are in `values`. */
  readonly address?: number;
  readonly count?: number;
  /** For `peek`: false if the request is forwarded for a client without write access. */
  readonly allowsSideEffects?: boolean;
  readonly dryRun?: boolean;
  readonly periodMs?: number;
  /** For `write`, `exec` and `poke`: send a `question` before using a node with `confirm`, and wait for its `answer`. */
  readonly canConfirm?: boolean;
  readonly isAccepted?: boolean;
}

/** `report`, `question` and `readings` can be sent repeatedly for one request. */
export interface Reply {
  readonly id: number;
  readonly result?: unknown;
  readonly error?: WireError;
  readonly report?: string;
  readonly reportKind?: 'progress';
  readonly question?: ConfirmationRequest;
  readonly readings?: readonly (readonly [index: number, reading: WireReading])[];
}
