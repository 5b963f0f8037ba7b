// Stop requests from other processes to the owner of a run. Host locks have no permissions, so a request is sent
// through a Unix socket file, whose mode admits only the owner's user, the owner's group and root.
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { type Socket, connect, createServer } from 'node:net';
import type { Cancel } from '../../../tree/base/clock.ts';
import { ExpectationError, NoReplyError, RefusedError, UnavailableError } from '../../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';

const SOCKET_MODE = 0o660;
const MAX_MESSAGE_LENGTH = 2000;
const REQUEST_TIMEOUT_MS = 5000;
/** Timeout of a stop request, which must cover three transitions and the sync of the output files. */
const STOP_TIMEOUT_MS = 60_000;
const STOPPED = 'stopped';

/** Returns the path of the stop socket. It is independent of $TMPDIR, which differs among users. */
export const getStopSocketPath = (claimId: string): string => `/tmp/scamp-run-${claimId}.sock`;

/** Reads one message, which ends when the peer closes its half of the connection. */
async function readMessage(socket: Socket): Promise<string> {
  let message = '';
  for await (const chunk of socket.setEncoding('utf8').iterator({ destroyOnReturn: false })) {
    if ((message += chunk).length > MAX_MESSAGE_LENGTH) break;
  }
  return escapeControlCharacters(message.slice(0, MAX_MESSAGE_LENGTH));
}

async function handleRequest(socket: Socket, stop: (requester: string) => Promise<void>): Promise<void> {
  socket.on('error', () => {}).setTimeout(REQUEST_TIMEOUT_MS, () => socket.destroy());
  const requester = await readMessage(socket).catch(() => '');
  if (!requester) return void socket.destroy();
  socket.setTimeout(0);
  const reply = await stop(requester).then(
    () => STOPPED,
    (error: Error) => error.message,
  );
  socket.end(reply, () => socket.destroy());
}

/** Calls `stop` for each request. Returns the function that closes the socket, and removes its file. */
export async function listenForStop(claimId: string, stop: (requester: string) => Promise<void>): Promise<Cancel> {
  const path = getStopSocketPath(claimId);
  const server = createServer({ allowHalfOpen: true }, (socket) => void handleRequest(socket, stop)).unref();
  try {
    await once(server.listen(path), 'listening');
    chmodSync(path, SOCKET_MODE);
  } catch (error) {
    server.close();
    throw new UnavailableError(`Cannot create the socket through which a run is stopped: ${(error as Error).message}.`);
  }
  return () => void server.close();
}

export interface StopRequest {
  readonly claimId: string;
  /** Descriptions of the owner process and the requesting process. */
  readonly owner: string;
  readonly requester: string;
  readonly signal?: AbortSignal;
}

/** Sends a stop request. Resolves when the owner has ended its run and finalized its output files. */
export async function requestStop({ claimId, owner, requester, signal }: StopRequest): Promise<void> {
  const timeout = AbortSignal.timeout(STOP_TIMEOUT_MS);
  const socket = connect({ path: getStopSocketPath(claimId), signal: AbortSignal.any([timeout, signal ?? timeout]) });
  let reply: string;
  try {
    reply = await readMessage(socket.end(requester));
  } catch (error) {
    signal?.throwIfAborted();
    if (timeout.aborted) throw new NoReplyError(`No reply to the stop request in ${STOP_TIMEOUT_MS} ms from ${owner}.`);
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EACCES') throw new RefusedError(`Refused: only its user, its group or root may stop ${owner}.`);
    throw new UnavailableError(`Cannot send the stop request to ${owner}: ${code}.`);
  } finally {
    socket.destroy();
  }
  if (reply !== STOPPED)
    throw new ExpectationError(`Stopping ${owner} failed: ${reply || 'the connection closed without a reply.'}`);
}
