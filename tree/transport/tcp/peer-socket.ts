// Looks up the peer socket of a local TCP connection in the kernel's socket tables.
import { readFile } from 'node:fs/promises';
import { type Socket, SocketAddress } from 'node:net';
import { endianness } from 'node:os';
import { Lock } from '../../base/lock.ts';

/** Maximum number of table reads. A read is not atomic, and can skip a row while other sockets close. */
const MAX_ATTEMPTS = 3;

export interface PeerSocket {
  /** The uid of the user who created the socket. */
  readonly uid: number;
  readonly inode: string;
}

export type Endpoints = Pick<Socket, 'localAddress' | 'localPort' | 'remoteAddress' | 'remotePort'>;

const unmapAddress = (address = ''): string => address.replace(/^::ffff:(?=\d+\.)/, '');
const formatPort = (port = 0): string => `:${port.toString(16).toUpperCase().padStart(4, '0')}`;

export const isLoopbackAddress = (address: string): boolean => /^(127(\.\d+){3}|::1)$/.test(unmapAddress(address));

/** `column` is ADDRESS:PORT, where ADDRESS is 32-bit words in host byte order. */
function parseAddress(column: string): string {
  const bytes = Buffer.from(column.split(':')[0], 'hex');
  if (endianness() === 'LE') bytes.swap32();
  if (bytes.length === 4) return bytes.join('.');
  const address = bytes.toString('hex').replace(/(.{4})(?!$)/g, '$1:');
  return unmapAddress(new SocketAddress({ address, family: 'ipv6' }).address);
}

/** `table` is the text of /proc/net/tcp or tcp6. */
export function findPeerRow(table: string, endpoints: Endpoints): PeerSocket | undefined {
  const peerPort = formatPort(endpoints.remotePort);
  for (const row of table.split('\n')) {
    if (!row.includes(peerPort)) continue;
    const [, source, destination, , , , , uid, , inode] = row.trim().split(/\s+/);
    const isMatch =
      source.endsWith(peerPort) &&
      destination.endsWith(formatPort(endpoints.localPort)) &&
      parseAddress(source) === unmapAddress(endpoints.remoteAddress) &&
      parseAddress(destination) === unmapAddress(endpoints.localAddress);
    // A closed socket has inode 0, and can have uid 0 regardless of its creator.
    if (isMatch && inode !== '0') return { uid: Number(uid), inode };
  }
  return undefined;
}

/** Callers share a read that starts after their call, so a burst of connections costs at most two reads. */
function createTableReader(path: string): () => Promise<string> {
  const readLock = new Lock();
  let queuedRead: Promise<string> | undefined;
  const startRead = (): Promise<string> => {
    queuedRead = undefined;
    // Only Linux has the tables, and tcp6 only with IPv6.
    return readFile(path, 'latin1').catch(() => '');
  };
  return () => (queuedRead ??= readLock.enqueue(startRead));
}

const TABLE_READERS = ['/proc/net/tcp', '/proc/net/tcp6'].map(createTableReader);

/** Returns the peer's socket entry, or undefined if the peer is on another host or no process holds its socket open. */
export async function findPeerSocket(socket: Endpoints): Promise<PeerSocket | undefined> {
  const { localAddress, localPort, remoteAddress, remotePort } = socket;
  for (let attempt = 0; attempt < MAX_ATTEMPTS && remoteAddress !== undefined; attempt++) {
    for (const readTable of TABLE_READERS) {
      const peer = findPeerRow(await readTable(), { localAddress, localPort, remoteAddress, remotePort });
      if (peer) return peer;
    }
  }
  return undefined;
}
