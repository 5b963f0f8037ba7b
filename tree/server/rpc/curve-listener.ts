// The server's socket with CURVE keys.
import type { Reply as ZapSocket } from 'zeromq';
import { Lock } from '../../base/lock.ts';
import { escapeControlCharacters } from '../../base/text.ts';
import type { Client } from './access-policy.ts';
import { type PublicKey, type SecretKey, hashKey, formatKey } from './keys.ts';
import type { Listener, ListenerEvents } from './listener.ts';
import { MAX_REQUEST_BYTES, type Request, parseEndpoint, loadZeromq } from './messages.ts';

export interface CurveOptions {
  readonly url: string;
  readonly key: SecretKey;
  readonly readers: readonly PublicKey[];
  readonly writers: readonly PublicKey[];
  readonly readOnly?: boolean;
}

async function handleZapRequests(zap: ZapSocket, keys: readonly PublicKey[]): Promise<void> {
  for await (const [version, id, , , , , key] of zap) {
    const isListed = key?.length === 32 && keys.some(({ publicKey }) => publicKey === formatKey(key));
    await zap.send([version, id, isListed ? '200' : '400', '', '', '']);
  }
}

export async function startCurveListener(options: CurveOptions, events: ListenerEvents): Promise<Listener> {
  const { key, readers, writers, readOnly } = options;
  const keys = [...writers, ...readers];
  const { endpoint, host } = parseEndpoint(options.url);
  const zeromq = await loadZeromq();
  const socketOptions = { context: new zeromq.Context(), linger: 0 };
  // A socket's constructor deletes `context` from its argument. ZAP applies only to sockets of the same context.
  const zap = new zeromq.Reply({ ...socketOptions });
  await zap.bind('inproc://zeromq.zap.01');
  const curve = { curveServer: true, curveSecretKey: key.secretKey, zapDomain: 'scamp' };
  const limits = { maxMessageSize: MAX_REQUEST_BYTES, sendHighWaterMark: 8192, receiveHighWaterMark: 64 };
  const router = new zeromq.Router({ ...socketOptions, ...curve, ...limits, ipv6: host.startsWith('[') });
  const closeSockets = (): void => [router, zap].forEach((socket) => socket.close());
  try {
    await router.bind(endpoint);
  } catch (error) {
    closeSockets();
    throw error;
  }
  const getClient = ({ token }: Request): Client | undefined => {
    const hash = hashKey(typeof token === 'string' ? token : '');
    const listedKey = keys.find(({ tokenHash }) => tokenHash === hash);
    return (
      listedKey && { name: escapeControlCharacters(listedKey.name), mayWrite: writers.includes(listedKey) && !readOnly }
    );
  };
  const sendLock = new Lock();
  const receiveMessages = async (): Promise<void> => {
    for await (const [routingId, ...frames] of router) {
      // A ROUTER drops a message for a peer whose queue is full.
      const send = (text: string): void => {
        sendLock.enqueue(() => router.send([routingId, text])).catch(() => {});
      };
      events.receiveMessage({ id: routingId.toString('hex'), getClient, send }, frames);
    }
  };
  const loops = [receiveMessages(), handleZapRequests(zap, keys)];
  return {
    url: router.lastEndpoint!,
    async close() {
      closeSockets();
      await Promise.allSettled(loops);
    },
  };
}
