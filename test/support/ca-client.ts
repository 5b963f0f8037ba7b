import { on } from 'node:events';
import { connect } from 'node:net';
import { MessageReader, Op, encodeMessage } from '../../tree/protocol/channel-access/messages.ts';

/**
 * Connects to the server of `env` on loopback. The returned function sends requests and an echo, and resolves to the
 * replies that precede the echo, except the server's version.
 */
export function connectCircuit(t, env) {
  const socket = connect({ port: Number(env.EPICS_CA_SERVER_PORT), host: '127.0.0.1', noDelay: true });
  t.teardown(() => socket.destroy());
  const chunks = on(socket, 'data');
  const reader = new MessageReader();
  return async (...requests) => {
    socket.write(Buffer.concat([...requests, { op: Op.echo }].map(encodeMessage)));
    const replies = [];
    while (replies.at(-1)?.op !== Op.echo) replies.push(...reader.read((await chunks.next()).value[0]));
    return replies.slice(0, -1).filter(({ op }) => op !== Op.version);
  };
}
