// A Channel Access client that supports only monitors.
import { createSocket } from 'node:dgram';
import { type Sample, TIME_DOUBLE, decodeDbr } from '../../protocol/channel-access/dbr.ts';
import * as ca from '../../protocol/channel-access/messages.ts';
import {
  MIN_TCP_SEARCH_VERSION,
  decodeSearchReply,
  encodeSearchRequest,
} from '../../protocol/channel-access/search.ts';
import { type Address, formatAddress } from '../../transport/socket/reconnecting-connection.ts';
import { ClientCircuit } from './client-circuit.ts';
import { type ClientSettings, type Environment, parseClientSettings } from './environment.ts';

const { Op, encodeMessage } = ca;
const MIN_SEARCH_DELAY_MS = 30;
const MAX_SEARCH_DELAY_MS = 2000;
const SEARCHES_PER_DATAGRAM = 10;

interface Channel {
  readonly name: string;
  /** Sample callback. It receives undefined when the PV disconnects. */
  readonly listener: (sample: Sample | undefined) => void;
  circuit: ClientCircuit | undefined;
}

/** Monitors PVs as doubles with their timestamps, and reconnects after a server restarts. */
export class Monitors {
  /** Monitored channels, indexed by the id that is used in searches, requests and subscriptions. */
  private readonly channels: Channel[] = [];
  private readonly circuits = new Map<string, ClientCircuit>();
  private readonly nameServerCircuits = new WeakSet<ClientCircuit>();
  private readonly settings: ClientSettings;
  private readonly udp = createSocket('udp4');
  private searchTimer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(env: Environment = process.env) {
    this.settings = parseClientSettings(env);
    // An unreachable address results in a disconnected PV.
    this.udp.on('error', () => {}).on('listening', () => this.udp.setBroadcast(true));
    this.udp.on('message', (datagram, sender) => {
      for (const message of new ca.MessageReader().read(datagram) ?? []) {
        if (message.op !== Op.search) continue;
        const { id, host = sender.address, port } = decodeSearchReply(message);
        if (port > 0) this.createChannel(id, () => this.getCircuit({ host, port }));
      }
    });
  }

  subscribe(name: string, listener: Channel['listener']): void {
    this.channels.push({ name, listener, circuit: undefined });
    this.scheduleSearch(0);
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.searchTimer);
    this.udp.close();
    for (const circuit of this.circuits.values()) circuit.close();
  }

  private encodePendingSearches(): Buffer[] {
    return this.channels.flatMap(({ name, circuit }, id) => (circuit ? [] : encodeSearchRequest(name, id)));
  }

  private scheduleSearch(delayMs: number): void {
    clearTimeout(this.searchTimer);
    if (this.isClosed) return;
    this.searchTimer = setTimeout(() => {
      const searches = this.encodePendingSearches();
      if (searches.length === 0) return;
      this.scheduleSearch(Math.min(MAX_SEARCH_DELAY_MS, 2 * delayMs || MIN_SEARCH_DELAY_MS));
      for (const address of this.settings.nameServers) {
        const circuit = this.getCircuit(address);
        this.nameServerCircuits.add(circuit);
        this.sendSearchesOverTcp(circuit);
      }
      while (searches.length > 0) {
        const datagram = Buffer.concat([
          encodeMessage({ op: Op.version, count: ca.MINOR_VERSION }),
          ...searches.splice(-SEARCHES_PER_DATAGRAM),
        ]);
        for (const { host, port } of this.settings.searchAddresses) this.udp.send(datagram, port, host);
      }
    }, delayMs);
  }

  private sendSearchesOverTcp(circuit: ClientCircuit): void {
    if (this.nameServerCircuits.has(circuit) && circuit.serverVersion >= MIN_TCP_SEARCH_VERSION)
      circuit.send(Buffer.concat(this.encodePendingSearches()));
  }

  /** Connects to `address` unless a circuit to it exists. */
  private getCircuit(address: Address): ClientCircuit {
    return this.circuits.getOrInsertComputed(
      formatAddress(address),
      (key) =>
        new ClientCircuit(address, {
          onMessage: (circuit, message) => this.handleMessage(circuit, message),
          onClose: (circuit) => {
            this.circuits.delete(key);
            for (const channel of this.channels) this.disconnectChannel(channel, circuit);
          },
        }),
    );
  }

  /** Creates the channel on the first server that replies to its search. Later replies are ignored. */
  private createChannel(id: number, getCircuit: () => ClientCircuit): void {
    const channel = this.channels[id];
    if (!channel || channel.circuit || this.isClosed) return;
    channel.circuit = getCircuit();
    channel.circuit.send(
      encodeMessage({ op: Op.createChannel, p1: id, p2: ca.MINOR_VERSION, payload: ca.encodeText(channel.name) }),
    );
  }

  private handleMessage(circuit: ClientCircuit, message: ca.Message): void {
    const { op, type, count, p1, p2, payload } = message;
    if (op === Op.version) this.sendSearchesOverTcp(circuit);
    else if (op === Op.search) {
      // If the name server has the PV, the port in its reply is ignored: the connection may be tunneled.
      const { id, host, port } = decodeSearchReply(message);
      this.createChannel(id, () => (host === undefined ? circuit : this.getCircuit({ host, port })));
    } else if (op === Op.createChannel) {
      const mask = Buffer.alloc(16);
      mask.writeUInt16BE(ca.Mask.value | ca.Mask.alarm, 12);
      circuit.send(encodeMessage({ op: Op.eventAdd, type: TIME_DOUBLE, p1: p2, p2: p1, payload: mask }));
    } else if (op === Op.eventAdd && type === TIME_DOUBLE && this.channels[p2]?.circuit === circuit) {
      this.channels[p2].listener(p1 === ca.Status.normal ? decodeDbr(type, count, payload) : undefined);
    } else if ((op === Op.createFailed || op === Op.serverDisconnect) && this.channels[p1])
      this.disconnectChannel(this.channels[p1], circuit);
  }

  private disconnectChannel(channel: Channel, circuit: ClientCircuit): void {
    if (channel.circuit !== circuit || this.isClosed) return;
    channel.circuit = undefined;
    channel.listener(undefined);
    this.scheduleSearch(MIN_SEARCH_DELAY_MS);
  }
}
