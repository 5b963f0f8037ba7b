import { BusError, FirmwareTimeoutError, InputError, asScampError } from '../../base/errors.ts';
import type { MaybePromise } from '../../base/maybe-promise.ts';
import * as bridge from '../../protocol/tcp-bridge.ts';
import type { Message } from '../../protocol/zmtp.ts';
import { createAxiError } from '../axi-error.ts';
import { type Bus, FRAME_START, type Receiver, getFrame } from '../link.ts';
import * as served from '../socket/served-board.ts';
import { SharedStream } from '../socket/shared-stream.ts';
import { BridgeListener, type SessionStarter } from './bridge-listener.ts';

const MAX_REQUEST_BYTES = 4 << 20;
const NO_DATA = new Uint8Array(0);

function createBinder(portOffset: number, options: served.ServerOptions, startSession: SessionStarter): served.Binder {
  return ({ host, port }) => BridgeListener.bind({ host, port: port + portOffset }, options, startSession);
}

function createDataBinders(
  board: served.ServedBoard,
  firstPortOffset: number,
  options: served.ServerOptions,
): served.Binder[] {
  return (board.channels ?? []).map((channel) => async (baseAddress) => {
    const shared = new SharedStream(board, channel, options);
    const portOffset = bridge.getChannelPort(firstPortOffset, channel.channel, channel.lane ?? 0, options.laneStride);
    const listener = await createBinder(portOffset, options, (send) => createDataSession(shared, send))(baseAddress);
    return { close: () => listener.close().then(() => shared.idle) };
  });
}

function createDataSession(shared: SharedStream, send: Parameters<SessionStarter>[0]): ReturnType<SessionStarter> {
  const forwardBatch: Receiver = (batch) => {
    let backpressure: MaybePromise<void> = undefined;
    for (let index = 0; index < batch.count; index++) {
      if (batch.lengths[index] > 0) backpressure = send(bridge.encodeFrame(getFrame(batch, index), batch.flags[index]));
    }
    return backpressure;
  };
  shared.addReceiver(forwardBatch);
  return {
    onMessage(message) {
      const flags = bridge.decodeFrameFlags(message);
      return flags === undefined ? undefined : shared.send(message[3], flags | FRAME_START);
    },
    onEnd: () => shared.removeReceiver(forwardBatch),
  };
}

/** Serves `tcp://`: SRPv3 on a stream bridge, and each data channel on its own pair of ports. */
export async function serveTcpStream(
  board: served.ServedBoard,
  options: served.ServerOptions = {},
): Promise<served.BoardServer> {
  if (board.channels?.some(({ channel, lane }) => channel === 0 && !lane)) {
    throw new InputError('Channel 0 of a stream bridge carries the registers, and cannot carry data too.');
  }
  const handleSrpRequest = served.createSrpHandler(board);
  const registers = createBinder(0, options, (send) => ({
    onMessage(message) {
      const flags = bridge.decodeFrameFlags(message);
      // Rogue's SRP relies on the lower layer to set the start-of-frame flag, as surf's bridge does.
      const reply = flags === undefined ? undefined : handleSrpRequest(message[3], flags | FRAME_START);
      return reply && send(bridge.encodeFrame(reply, FRAME_START));
    },
  }));
  return served.bindAllPorts(
    [registers, ...createDataBinders(board, 0, options)],
    options,
    (address) => `tcp://${address}`,
  );
}

/** Serves `tcp+mem://`: a memory bridge, and each data channel on its own pair of ports. */
export function serveTcpMemory(
  board: served.ServedBoard,
  options: served.ServerOptions = {},
): Promise<served.BoardServer> {
  const registers = createBinder(0, options, (send) => ({
    onMessage(message) {
      const reply = handleMemoryRequest(board.bus, message);
      return reply && send(reply);
    },
  }));
  const binders = [registers, ...createDataBinders(board, bridge.STREAM_PORT_OFFSET, options)];
  const query =
    options.laneStride && board.channels?.some(({ lane }) => lane) ? `?laneStride=${options.laneStride}` : '';
  return served.bindAllPorts(binders, options, (address) => `tcp+mem://${address}${query}`);
}

function validateRequest({ address, sizeBytes, access }: bridge.MemoryRequest): string | undefined {
  if (access < bridge.Access.read || access > bridge.Access.verify)
    return `The access type must be 1 to 4; received ${access}.`;
  if (address % 4 !== 0 || sizeBytes % 4 !== 0)
    return `The address and size must be multiples of 4; received address ${address}, size ${sizeBytes}.`;
  return address + sizeBytes > 2 ** 32
    ? `The address range must be within 32 bits; received address ${address}, size ${sizeBytes}.`
    : undefined;
}

/** Returns the reply to one memory bridge request, or undefined for a malformed request. */
export function handleMemoryRequest(bus: Bus, message: Message): Uint8Array[] | undefined {
  const request = bridge.decodeMemoryRequest(message);
  if (!request) return undefined;
  if (request.access === bridge.Access.probe) return bridge.encodeMemoryReply(message, NO_DATA);
  if (request.sizeBytes > MAX_REQUEST_BYTES) {
    return bridge.encodeMemoryReply(
      message,
      NO_DATA,
      `Request size must be at most ${MAX_REQUEST_BYTES} bytes; received ${request.sizeBytes}.`,
    );
  }
  // Rogue reports the message of a failed read only if the data has the requested size.
  const data = bridge.isWrite(request.access) ? new Uint8Array(request.data!) : new Uint8Array(request.sizeBytes);
  return bridge.encodeMemoryReply(message, data, validateRequest(request) ?? transferWords(bus, request, data));
}

/** Returns the failure message, or undefined on success. */
function transferWords(bus: Bus, { address, access }: bridge.MemoryRequest, data: Uint8Array): string | undefined {
  const words = new Uint32Array(data.buffer);
  try {
    for (let index = 0; index < words.length; index += bus.maxWords) {
      const chunk = words.subarray(index, index + bus.maxWords);
      if (bridge.isWrite(access)) void bus.write(address + 4 * index, chunk);
      else chunk.set(bus.read(address + 4 * index, chunk.length) as Uint32Array);
    }
    return undefined;
  } catch (error) {
    // The client reads the AXI response from this text.
    if (error instanceof BusError && error.axiResponse) return createAxiError(error.axiResponse, undefined).reason;
    return `${error instanceof FirmwareTimeoutError ? 'Bus timeout. ' : ''}${asScampError(error).reason}`;
  }
}
