// Name resolution, which uses the same messages over UDP and TCP.
import { MINOR_VERSION, type Message, Op, encodeMessage, encodeText } from './messages.ts';

/** Minimum minor protocol version for a search over TCP. Older servers disconnect the client. */
export const MIN_TCP_SEARCH_VERSION = 12;
/** The `type` of a request: whether the client expects NOT_FOUND for an unknown name. */
export const SearchFlag = { noReply: 5, reply: 10 } as const;
const SENDER_ADDRESS = 0xffff_ffff;

export const encodeSearchRequest = (name: string, id: number): Buffer =>
  encodeMessage({
    op: Op.search,
    type: SearchFlag.noReply,
    count: MINOR_VERSION,
    p1: id,
    p2: id,
    payload: encodeText(name),
  });

/** Encodes a search reply. Over TCP it has no payload, because the connection has already exchanged versions. */
export const encodeSearchReply = (request: Message, tcpPort: number, transport: 'udp' | 'tcp'): Buffer =>
  encodeMessage({
    op: Op.search,
    type: tcpPort,
    p1: SENDER_ADDRESS,
    p2: request.p2,
    payload: transport === 'udp' ? Buffer.from([0, MINOR_VERSION]) : undefined,
  });

/** Decodes a search reply. `host` is undefined if the sender of the reply serves the PV itself. */
export function decodeSearchReply({ type, p1, p2 }: Message): { id: number; host: string | undefined; port: number } {
  const host = p1 === SENDER_ADDRESS ? undefined : [24, 16, 8, 0].map((shift) => (p1 >>> shift) & 0xff).join('.');
  return { id: p2, host, port: type };
}
