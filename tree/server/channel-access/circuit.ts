import type { Socket } from 'node:net';
import type { Cancel } from '../../base/clock.ts';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import {
  CLASS_NAME,
  type Sample,
  VALUE_TYPE_COUNT,
  decodeDbr,
  encodeDbr,
  getDbrSize,
  isReadableType,
} from '../../protocol/channel-access/dbr.ts';
import * as ca from '../../protocol/channel-access/messages.ts';
import { SearchFlag, encodeSearchReply } from '../../protocol/channel-access/search.ts';
import type { FindVariable, ProcessVariable } from './process-variable.ts';

const { Op, Status, Mask } = ca;
const MAX_CHANNELS = 200_000;
const MAX_SUBSCRIPTIONS = 200_000;

interface Channel {
  readonly cid: number;
  readonly pv: ProcessVariable;
  readonly subscriptions: Map<number, Cancel>;
}

/** The server's side of one client's connection. */
export class Circuit {
  private readonly socket: Socket;
  private readonly findVariable: FindVariable;
  private readonly channels = new Map<number, Channel>();
  /** The latest update of each subscription, while the client has a backlog or has disabled events. */
  private readonly pendingUpdates = new Map<number, () => void>();
  private readonly clientIdentity = { user: '', host: '' };
  private areEventsEnabled = true;
  private subscriptionCount = 0;
  private lastSid = 0;

  constructor(socket: Socket, findVariable: FindVariable) {
    this.socket = socket.setNoDelay().setKeepAlive(true, 30_000);
    this.findVariable = findVariable;
    socket
      .on('drain', () => this.flushUpdates())
      .on('close', () => this.channels.forEach((_, sid) => this.clearChannel(sid)));
    this.sendMessage({ op: Op.version, count: ca.MINOR_VERSION });
    this.serveRequests().catch(() => socket.destroy());
  }

  /** Requests are handled in order, so that a read returns the result of a preceding write. */
  private async serveRequests(): Promise<void> {
    const { socket } = this;
    const reader = new ca.MessageReader();
    for await (const chunk of socket) {
      const messages = reader.read(chunk);
      if (!messages) return;
      for (const message of messages) {
        await this.handleRequest(message);
        if (socket.writableNeedDrain) await new Promise((resolve) => socket.once('drain', resolve));
      }
    }
  }

  private sendMessage(message: Parameters<typeof ca.encodeMessage>[0]): void {
    if (this.socket.writable) this.socket.write(ca.encodeMessage(message));
  }

  private sendError(request: ca.Message, status: number, reason: string): void {
    const header = ca.encodeMessage({ ...request, count: Math.min(request.count, 0xfffe), payload: undefined });
    const p1 = this.channels.get(request.p1)?.cid ?? 0xffff_ffff;
    this.sendMessage({ op: Op.error, p1, p2: status, payload: Buffer.concat([header, ca.encodeText(reason)]) });
  }

  private handleRequest(message: ca.Message): MaybePromise<void> {
    const { op, p1, payload } = message;
    if (op === Op.echo) return this.sendMessage({ op });
    if (op === Op.search) return this.handleSearch(message);
    if (op === Op.createChannel) return this.createChannel(p1, ca.decodeText(payload));
    if (op === Op.clientName || op === Op.hostName)
      return void (this.clientIdentity[op === Op.hostName ? 'host' : 'user'] = ca.decodeText(payload).slice(0, 64));
    if (op === Op.eventsOff || op === Op.eventsOn) {
      this.areEventsEnabled = op === Op.eventsOn;
      return this.flushUpdates();
    }
    const handlers: Record<number, (channel: Channel) => MaybePromise<void>> = {
      [Op.readNotify]: async ({ pv }) =>
        void (this.validateRead(message, pv) && this.sendSample(message, pv, await pv.read())),
      [Op.eventAdd]: (channel) => void (this.validateRead(message, channel.pv) && this.subscribe(message, channel)),
      [Op.eventCancel]: (channel) => {
        this.unsubscribe(channel, message.p2);
        this.sendMessage({ ...message, op: Op.eventAdd, payload: undefined });
      },
      [Op.clearChannel]: () => {
        this.clearChannel(p1);
        this.sendMessage(message);
      },
      [Op.write]: ({ pv }) => this.handleWrite(message, pv),
      [Op.writeNotify]: ({ pv }) => this.handleWrite(message, pv),
    };
    const channel = this.channels.get(p1);
    return !handlers[op]
      ? undefined
      : channel
        ? handlers[op](channel)
        : this.sendError(message, Status.badChannel, `No channel has server id ${p1}.`);
  }

  /** Clients with this server in EPICS_CA_NAME_SERVERS search over TCP. */
  private handleSearch(request: ca.Message): void {
    const { socket } = this;
    if (!socket.writable) return;
    if (this.findVariable(ca.decodeText(request.payload)))
      socket.write(encodeSearchReply(request, socket.localPort ?? 0, 'tcp'));
    else if (request.type === SearchFlag.reply) this.sendMessage({ ...request, op: Op.notFound, payload: undefined });
  }

  private createChannel(cid: number, name: string): void {
    const pv = this.channels.size < MAX_CHANNELS ? this.findVariable(name) : undefined;
    if (!pv) return this.sendMessage({ op: Op.createFailed, p1: cid });
    this.channels.set(++this.lastSid, { cid, pv, subscriptions: new Map() });
    this.sendMessage({ op: Op.accessRights, p1: cid, p2: pv.write ? 3 : 1 });
    return this.sendMessage({
      op: Op.createChannel,
      type: pv.metadata.base,
      count: pv.metadata.count,
      p1: cid,
      p2: this.lastSid,
    });
  }

  private validateRead(request: ca.Message, { metadata }: ProcessVariable): boolean {
    const { type, count } = request;
    if (!isReadableType(type)) this.sendError(request, Status.badType, `DBR type ${type} cannot be read.`);
    else if (count > metadata.count)
      this.sendError(request, Status.badCount, `The count must be at most ${metadata.count}; received ${count}.`);
    else return true;
    return false;
  }

  private sendSample(
    { op, type, count: requestedCount, p2 }: ca.Message,
    { metadata }: ProcessVariable,
    sample: Sample,
  ): void {
    const count = requestedCount || (type === CLASS_NAME ? 1 : sample.values.length);
    const payload = encodeDbr(type, count, sample, metadata);
    this.sendMessage({
      op,
      type,
      count,
      p1: payload ? Status.normal : Status.getFailed,
      p2,
      payload: payload ?? Buffer.alloc(getDbrSize(type, count || 1)),
    });
  }

  private subscribe(request: ca.Message, channel: Channel): void {
    const { p2: id, payload } = request;
    const mask = payload.length >= 14 ? payload.readUInt16BE(12) : Mask.value | Mask.alarm;
    let previousSample: Sample | undefined;
    const onSample = (sample: Sample): void => {
      const alarmChanged = sample.alarm !== previousSample?.alarm || sample.severity !== previousSample.severity;
      if (previousSample && !(mask & (Mask.value | Mask.archive)) && !(alarmChanged && mask & Mask.alarm)) return;
      previousSample = sample;
      this.pendingUpdates.set(id, () => this.sendSample(request, channel.pv, sample));
      this.flushUpdates();
    };
    this.unsubscribe(channel, id);
    if (this.subscriptionCount >= MAX_SUBSCRIPTIONS)
      return this.sendError(request, Status.tooLarge, `A client can have at most ${MAX_SUBSCRIPTIONS} monitors.`);
    this.subscriptionCount++;
    return void channel.subscriptions.set(id, channel.pv.subscribe(onSample));
  }

  private flushUpdates(): void {
    for (const [id, sendUpdate] of this.pendingUpdates) {
      if (!this.areEventsEnabled || this.socket.writableNeedDrain) return;
      // The updates of one pulse are sent in one packet.
      if (!this.socket.writableCorked) {
        this.socket.cork();
        process.nextTick(() => this.socket.uncork());
      }
      this.pendingUpdates.delete(id);
      sendUpdate();
    }
  }

  private unsubscribe({ subscriptions }: Channel, id: number): void {
    subscriptions.get(id)?.();
    if (subscriptions.delete(id)) this.subscriptionCount--;
    this.pendingUpdates.delete(id);
  }

  private clearChannel(sid: number): void {
    const channel = this.channels.get(sid)!;
    for (const id of channel.subscriptions.keys()) this.unsubscribe(channel, id);
    this.channels.delete(sid);
  }

  private async handleWrite(request: ca.Message, pv: ProcessVariable): Promise<void> {
    const { op, type, count, p2 } = request;
    const failure = await this.applyWrite(request, pv);
    if (op === Op.writeNotify) this.sendMessage({ op, type, count, p1: failure?.status ?? Status.normal, p2 });
    else if (failure) this.sendError(request, failure.status, failure.reason);
  }

  private async applyWrite(
    { type, count, payload }: ca.Message,
    { metadata, write }: ProcessVariable,
  ): Promise<{ status: number; reason: string } | undefined> {
    if (!write) return { status: Status.noWriteAccess, reason: 'The PV is read-only.' };
    if (type >= VALUE_TYPE_COUNT) return { status: Status.badType, reason: `DBR type ${type} cannot be written.` };
    // An IOC discards the excess elements of a put. This server rejects the put.
    if (count === 0 || count > metadata.count)
      return { status: Status.badCount, reason: `The count must be from 1 to ${metadata.count}; received ${count}.` };
    const sample = decodeDbr(type, count, payload);
    if (!sample)
      return {
        status: Status.badCount,
        reason: `A payload of ${payload.length} bytes is too short for count ${count}.`,
      };
    try {
      await write(
        sample.values,
        `${this.clientIdentity.user}@${this.clientIdentity.host} (EPICS, ${this.socket.remoteAddress})`,
      );
      return undefined;
    } catch (error) {
      return { status: Status.putFailed, reason: (error as Error).message };
    }
  }
}
