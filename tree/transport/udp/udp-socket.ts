import { type Socket, createSocket } from 'node:dgram';
import { once } from 'node:events';
import { isIP } from 'node:net';
import { lookup } from 'node:dns';

/**
 * Node resolves even a numeric address asynchronously for each datagram. This lookup is synchronous for numeric
 * addresses, so the datagram is sent immediately.
 */
export function createUdpSocket(host: string): Socket {
  return createSocket({
    type: host.includes(':') ? 'udp6' : 'udp4',
    lookup: (name, family, callback) =>
      isIP(name) ? callback(null, name, isIP(name)) : lookup(name, family, callback),
  });
}

/** Returns a listening socket. */
export async function bindUdpSocket(host: string, port: number): Promise<Socket> {
  // Validates the port, because a datagram socket would bind it modulo 65536.
  if (port > 0xffff) throw Object.assign(new RangeError(), { code: 'ERR_SOCKET_BAD_PORT' });
  const socket = createUdpSocket(host);
  // With a numeric address, the socket emits `listening` before `bind` returns.
  const listening = once(socket, 'listening');
  socket.bind(port, host);
  await listening.catch((error) => {
    socket.close();
    throw error;
  });
  return socket;
}
