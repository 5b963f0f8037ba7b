import { InputError } from '../../base/errors.ts';
import { STREAM_PORT_OFFSET, getChannelPort } from '../../protocol/tcp-bridge.ts';
import { parseHostAndPort, parseIntegerOption } from '../link-url.ts';
import type { Link, LinkOpener, LinkOptions, Stream } from '../link.ts';
import { OpenStreams } from '../socket/open-streams.ts';
import { type Address, formatAddress } from '../socket/reconnecting-connection.ts';
import { SrpBus } from '../srp/srp-bus.ts';
import { getMemoryBridgeHint, getStreamBridgeHints } from './bridge-hints.ts';
import { openBridgeStream } from './bridge-stream.ts';
import { MemoryBus } from './memory-bus.ts';
import { openSimulatorLink } from './simulator-link.ts';
import { parseBridgeUrl, parseSimulatorOptions } from './simulator-options.ts';

const isByte = (value: number): boolean => (value & 0xff) === value;

interface BridgeOptions extends LinkOptions {
  /** The port offset between consecutive lanes. Undefined selects upstream's 512. */
  readonly laneStride: number | undefined;
}

function createChannelOpener(
  streams: OpenStreams,
  baseAddress: Address,
  options: BridgeOptions,
): Required<Link>['openStream'] {
  return async (channel: number, lane = 0): Promise<Stream> => {
    const { laneStride } = options;
    if (!isByte(channel) || !isByte(lane) || 2 * channel >= (laneStride ?? Infinity))
      throw new InputError(
        `A bridge has lanes 0 to 255 and channels 0 to ${Math.ceil((laneStride ?? 512) / 2) - 1}; received lane ${lane}, channel ${channel}.`,
      );
    const address = { ...baseAddress, port: getChannelPort(baseAddress.port, channel, lane, laneStride) };
    return streams.open(`Lane ${lane}, channel ${channel}`, (onClose) => openBridgeStream(address, options, onClose));
  };
}

type Bridge = Required<Omit<Link, 'readOnly'>>;

async function openStreamBridge(address: Address, options: BridgeOptions, isSimulator: boolean): Promise<Bridge> {
  const streams = new OpenStreams();
  const openStream = createChannelOpener(streams, address, options);
  const registers = await openStream(0);
  const bus = new SrpBus(registers, { ...options, hints: getStreamBridgeHints(isSimulator) });
  const close = (): Promise<void> => {
    bus.close();
    return streams.close();
  };
  return { bus, status: registers.status, openStream, close };
}

async function openMemoryBridge(
  { host, port }: Address,
  options: BridgeOptions,
  isSimulator: boolean,
): Promise<Bridge> {
  const bus = new MemoryBus({ host, port }, options, getMemoryBridgeHint(isSimulator));
  await bus.connector.start();
  const streams = new OpenStreams();
  return {
    bus,
    status: bus.connector.status,
    openStream: createChannelOpener(streams, { host, port: port + STREAM_PORT_OFFSET }, options),
    async close() {
      await Promise.all([bus.connector.close(), streams.close()]);
    },
  };
}

function createOpener(openBridge: typeof openStreamBridge): LinkOpener {
  return async (url, linkOptions) => {
    const parsedUrl = parseBridgeUrl(url);
    const address = parseHostAndPort(parsedUrl);
    const options = { ...linkOptions, laneStride: parseIntegerOption(parsedUrl, 'laneStride', 2, 512) };
    const simulator = parseSimulatorOptions(url);
    if (!simulator) return openBridge(address, options, false);
    const channels = simulator.drainedChannels ?? options.eventChannels ?? [];
    return openSimulatorLink(formatAddress(address), channels, () => openBridge(address, options, true));
  };
}

/** `tcp://HOST:PORT`: SRPv3 on the stream bridge at PORT, which is channel 0. */
export const openTcpStreamLink = createOpener(openStreamBridge);

/** `tcp+mem://HOST:PORT`: the memory bridge at PORT, with a card's streams on the ports after it. */
export const openTcpMemoryLink = createOpener(openMemoryBridge);
