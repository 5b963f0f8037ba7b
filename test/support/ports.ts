import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

async function isFree(port) {
  const server = createServer();
  const isListening = await once(server.listen(port, '127.0.0.1'), 'listening').then(
    () => true,
    () => false,
  );
  if (isListening) await once(server.close(), 'close');
  return isListening;
}

/** Returns the first of `count` consecutive free ports below the kernel's ephemeral range. */
export async function findFreePort(count = 1) {
  const first = randomInt(10_000, 20_000);
  const free = await Promise.all(Array.from({ length: count }, (_, index) => isFree(first + index)));
  return free.every(Boolean) ? first : findFreePort(count);
}
