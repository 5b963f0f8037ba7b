import { InputError, LinkLostError } from '../../base/errors.ts';
import { DEFAULT_PCIE_DEVICE } from '../link-identity.ts';
import { parseIntegerOption, parseLinkUrl } from '../link-url.ts';
import { LINK_CLOSED, type LinkOpener, type Stream } from '../link.ts';
import { MAX_LANES } from './card-registers.ts';
import { Card } from './card.ts';
import { DmaStream, type ReaderStarter } from './dma-stream.ts';
import { LaneBus } from './lane-bus.ts';
import { loadLibc } from './libc.ts';
import { ReceivePool } from './receive-pool.ts';
import { startReplyReader } from './reply-reader.ts';

const DEFAULT_BACKLOG_MIB = 64;
const MAX_BACKLOG_MIB = 4096;
const MAX_CHANNELS = 256;

const isValidIndex = (value: number, end: number): boolean => Number.isInteger(value) && value >= 0 && value < end;

/** Opens `pcie:/dev/datadev_0?lane=0`: a link to a PCIe card, or to the board connected to one of its lanes. */
export const openPcieLink: LinkOpener = async (text, { clock, timeoutMs, reach }) => {
  const url = parseLinkUrl(text, ['lane', 'vc', 'buffer']);
  const linkLane = parseIntegerOption(url, 'lane', 0, MAX_LANES - 1) ?? 0;
  const srpChannel = parseIntegerOption(url, 'vc', 0, MAX_CHANNELS - 1) ?? 0;
  const backlogBytes = (parseIntegerOption(url, 'buffer', 1, MAX_BACKLOG_MIB) ?? DEFAULT_BACKLOG_MIB) * 2 ** 20;
  const card = await Card.open(await loadLibc(), url.target || DEFAULT_PCIE_DEVICE, clock);
  const pool = ReceivePool.getCardPool(card.path, clock);
  let streams: DmaStream[] = [];
  let closed = false;

  async function openDestination(channel: number, lane: number, startReader: ReaderStarter): Promise<DmaStream> {
    if (closed) throw new LinkLostError(LINK_CLOSED);
    const stream = new DmaStream(card, { lane, channel }, timeoutMs, startReader);
    streams = [...streams.filter((other) => !other.closed), stream];
    await stream.open();
    return stream;
  }

  async function openStream(channel: number, lane: number = linkLane): Promise<Stream> {
    if (!isValidIndex(lane, MAX_LANES) || !isValidIndex(channel, MAX_CHANNELS)) {
      throw new InputError(
        `A card has lanes 0 to ${MAX_LANES - 1} and VCs 0 to ${MAX_CHANNELS - 1}; received lane ${lane}, VC ${channel}.`,
      );
    }
    const { startBulkReader } = await import('./bulk-reader.ts');
    return openDestination(channel, lane, (descriptor, sink) => startBulkReader(descriptor, sink, pool, backlogBytes));
  }

  async function close(): Promise<void> {
    closed = true;
    await Promise.all([card.close(), ...streams.map((stream) => stream.close())]);
  }

  if (reach === 'card') return { bus: card, status: card.status, openStream, close };
  try {
    const stream = await openDestination(srpChannel, linkLane, startReplyReader);
    const bus = new LaneBus(card, stream, pool, timeoutMs);
    return {
      bus,
      status: stream.status,
      // The `lane` argument is ignored, since the board is connected to a single lane.
      openStream: (channel) => openStream(channel),
      close() {
        bus.close();
        return close();
      },
    };
  } catch (error) {
    await close();
    throw error;
  }
};
