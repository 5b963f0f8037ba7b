import { type Socket, connect } from 'node:net';
import { hostname } from 'node:os';
import {
  MINOR_VERSION,
  type Message,
  MessageReader,
  Op,
  encodeMessage,
  encodeText,
} from '../../protocol/channel-access/messages.ts';
import type { Address } from '../../transport/socket/reconnecting-connection.ts';

const ECHO_PERIOD_MS = 5000;
const MAX_UNANSWERED_ECHOES = 2;

interface CircuitListeners {
  onMessage(circuit: ClientCircuit, message: Message): void;
  onClose(circuit: ClientCircuit): void;
}

/** A client's TCP connection to one server. The connection closes when the server stops responding. */
export class ClientCircuit {
  /** The server's minor protocol version, or 0 until it is received. */
  serverVersion = 0;
  private readonly socket: Socket;

  constructor({ host, port }: Address, listeners: CircuitListeners) {
    const reader = new MessageReader();
    let unansweredEchoes = 0;
    const echoTimer = setInterval(() => {
      if (++unansweredEchoes > MAX_UNANSWERED_ECHOES) this.close();
      else this.send(encodeMessage({ op: Op.echo }));
    }, ECHO_PERIOD_MS);
    this.socket = connect({ host, port, noDelay: true })
      .on('error', () => {})
      .on('data', (chunk: Buffer) => {
        unansweredEchoes = 0;
        const messages = reader.read(chunk);
        if (!messages) this.close();
        for (const message of messages ?? []) {
          if (message.op === Op.version) this.serverVersion = message.count;
          listeners.onMessage(this, message);
        }
      })
      .on('close', () => {
        clearInterval(echoTimer);
        listeners.onClose(this);
      });
    this.send(encodeMessage({ op: Op.version, count: MINOR_VERSION }));
    this.send(encodeMessage({ op: Op.clientName, payload: encodeText(process.env.USER ?? 'scamp') }));
    this.send(encodeMessage({ op: Op.hostName, payload: encodeText(hostname()) }));
  }

  send(bytes: Buffer): void {
    this.socket.write(bytes);
  }

  close(): void {
    this.socket.destroy();
  }
}
