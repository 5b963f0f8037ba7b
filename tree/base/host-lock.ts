// Locks shared by all processes of a host, across users. Each is an abstract Unix socket, which has no file, and
// which the kernel frees when the holding process exits or is killed.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { basename } from 'node:path';
import { type Cancel, wallClock } from './clock.ts';
import { pollUntil } from './deadline.ts';
import { UnavailableError } from './errors.ts';
import { type MaybePromise, andThen } from './maybe-promise.ts';
import { escapeControlCharacters } from './text.ts';

const HOLDER_REPLY_TIMEOUT_MS = 1000;
const MAX_HOLDER_LENGTH = 500;
const MAX_COMMAND_LENGTH = 160;
const RETRY_PERIOD_MS = 1;
/** After this delay, a waiter connects to the holder, which then pauses for `HANDOVER_MS` before it locks again. */
const HANDOVER_REQUEST_MS = 5;
const HANDOVER_MS = 3 * RETRY_PERIOD_MS;
/** Number of acquisitions before a synchronous loop yields to the event loop, which frees the closed sockets. */
const MAX_ACQUISITIONS_PER_TICK = 256;
const SOCKET_TABLE = '/proc/net/unix';
/** A row of the table for a listening socket (flags 00010000) that is a shared lock. */
const SHARED_LOCK_ROW = / 00010000 .* @scamp-([\da-f]{32})-(\d+-[\da-f]+)$/gm;

/** The holders of the shared locks of the host at one instant. */
export interface SharedLocks {
  readonly isEmpty: boolean;
  getHolderIds(key: string): readonly string[];
}

// Loaded on first use, since most commands take no lock.
const loadCrypto = (): typeof import('node:crypto') => process.getBuiltinModule('node:crypto');
const loadNet = (): typeof import('node:net') => process.getBuiltinModule('node:net');

const hashKey = (key: string): string => loadCrypto().hash('sha256', key).slice(0, 32);
const getSocketPath = (key: string, holderId?: string): string =>
  `\0scamp-${hashKey(key)}${holderId ? `-${holderId}` : ''}`;

/** Returns the user name, or the uid if the user has no passwd entry, as in a container. */
function getUserName(): string {
  try {
    return process.getBuiltinModule('node:os').userInfo().username;
  } catch {
    return String(process.getuid?.());
  }
}

/** Returns text such as `pid 4321 of user daq (scamp record --rig rig.yml)`. */
export function describeProcess(): string {
  const [runtime, program = runtime, ...args] = process.argv;
  const command = [basename(program).replace(/^(scamp|devGui)\.js$/, '$1'), ...args].join(' ');
  const shortened = command.length > MAX_COMMAND_LENGTH ? `${command.slice(0, MAX_COMMAND_LENGTH)}...` : command;
  return `pid ${process.pid} of user ${getUserName()} (${escapeControlCharacters(shortened)})`;
}

/** Returns a unique ID for a holder of shared locks. The ID starts with the pid. */
export function createHolderId(): string {
  return `${process.pid}-${loadCrypto().randomBytes(6).toString('hex')}`;
}

function createLockServer(describe: () => string): Server {
  return loadNet()
    .createServer((socket) =>
      socket
        .unref()
        .on('error', () => {})
        .end(describe(), () => socket.destroy()),
    )
    .unref();
}

/** Binds the lock socket, synchronously on success. Without `exclusive`, cluster workers would share the socket. */
function tryBindLockSocket(server: Server, path: string): MaybePromise<boolean> {
  if (server.listen({ path, exclusive: true }).listening) return true;
  return once(server, 'error').then(([error]) => (error.code === 'EADDRINUSE' ? false : Promise.reject(error)));
}

/** Returns the function that releases the lock, or undefined if `key` is held. `describe` supplies the text for `describeHolder`. */
export async function tryHostLock(key: string, describe = describeProcess): Promise<Cancel | undefined> {
  const server = createLockServer(describe);
  return (await tryBindLockSocket(server, getSocketPath(key))) ? () => void server.close() : undefined;
}

/** The lock of `tryHostLock`, for short and frequent use. Calls of `acquire` must not overlap. */
export class HostMutex {
  private readonly key: string;
  private readonly path: string;
  private readonly server: Server;
  private hasWaiter = false;
  private acquisitionCount = 0;

  constructor(key: string) {
    this.key = key;
    this.path = getSocketPath(key);
    this.server = createLockServer(() => {
      this.hasWaiter = true;
      return describeProcess();
    });
  }

  /** Acquires the mutex. Returns false if it is still held after `timeoutMs` of wall-clock time. */
  acquire(timeoutMs: number): MaybePromise<boolean> {
    if (this.hasWaiter || ++this.acquisitionCount % MAX_ACQUISITIONS_PER_TICK === 0) {
      const pause = this.hasWaiter ? wallClock.sleep(HANDOVER_MS) : new Promise(setImmediate);
      this.hasWaiter = false;
      return pause.then(() => this.retryBindLockSocket(timeoutMs));
    }
    return andThen(
      tryBindLockSocket(this.server, this.path),
      (isListening) => isListening || this.retryBindLockSocket(timeoutMs),
    );
  }

  release(): void {
    this.server.close();
  }

  describeHolder(): Promise<string> {
    return describeHolder(this.key);
  }

  private async retryBindLockSocket(timeoutMs: number): Promise<boolean> {
    let handoverRequestMs = wallClock.nowMs() + HANDOVER_REQUEST_MS;
    const isAcquired = await pollUntil(wallClock, { timeoutMs, periodMs: RETRY_PERIOD_MS }, async () => {
      if (await tryBindLockSocket(this.server, this.path)) return true;
      if (wallClock.nowMs() >= handoverRequestMs) {
        handoverRequestMs = Infinity;
        void this.describeHolder().then(() => (handoverRequestMs = wallClock.nowMs() + HANDOVER_REQUEST_MS));
      }
      return false;
    });
    return isAcquired === true;
  }
}

/** Acquires a shared lock on `key`, which may have any number of holders. Returns the function that releases it. */
export async function acquireSharedLock(key: string, holderId: string, describe: () => string): Promise<Cancel> {
  const server = createLockServer(describe);
  await once(server.listen({ path: getSocketPath(key, holderId), exclusive: true }), 'listening');
  return () => void server.close();
}

/** Lists the shared locks from the kernel's Unix socket table, which includes those of suspended processes. */
export function listSharedLocks(): SharedLocks {
  let table: string;
  try {
    table = readFileSync(SOCKET_TABLE, 'latin1');
  } catch (error) {
    throw new UnavailableError(`Cannot check whether another process owns a run: ${(error as Error).message}.`);
  }
  const rowsByHash = Map.groupBy(table.matchAll(SHARED_LOCK_ROW), (row) => row[1]);
  return {
    isEmpty: rowsByHash.size === 0,
    getHolderIds: (key) => rowsByHash.get(hashKey(key))?.map((row) => row[2]) ?? [],
  };
}

/** Describes the holder of `key`, for an error message. `holderId` selects one holder of a shared lock. */
export async function describeHolder(key: string, holderId?: string): Promise<string> {
  const signal = AbortSignal.timeout(HOLDER_REPLY_TIMEOUT_MS);
  const socket = loadNet().connect({ path: getSocketPath(key, holderId), signal });
  let reply = '';
  try {
    for await (const chunk of socket.setEncoding('utf8')) if ((reply += chunk).length > MAX_HOLDER_LENGTH) break;
  } catch {
    // The holder is suspended, or has just exited.
  }
  const fallback = holderId ? `pid ${parseInt(holderId)}, which does not respond` : 'a process that does not respond';
  return escapeControlCharacters(reply.slice(0, MAX_HOLDER_LENGTH)) || fallback;
}
