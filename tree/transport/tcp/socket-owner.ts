import { readdir, readlink } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { findPeerSocket, isLoopbackAddress } from './peer-socket.ts';

/**
 * Fallback for a /proc read, which fails if the process has exited or belongs to another user, or the host is not
 * Linux.
 */
const getEmptyString = (): string => '';

/** Returns the peer's process id, if the peer is on this host and its /proc entry is readable. */
export async function findSocketOwner(socket: Socket): Promise<number | undefined> {
  const { remoteAddress = '', localAddress } = socket;
  if (remoteAddress !== localAddress && !isLoopbackAddress(remoteAddress)) return undefined;
  const inode = (await findPeerSocket(socket))?.inode;
  if (!inode) return undefined;
  const newestFirst = (await readdir('/proc'))
    .map(Number)
    .filter(Boolean)
    .sort((a, b) => b - a);
  for (const pid of newestFirst) {
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
    const targets = await Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(getEmptyString)));
    if (targets.includes(`socket:[${inode}]`)) return pid;
  }
  return undefined;
}
