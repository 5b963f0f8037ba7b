import { NoReplyError } from '../../base/errors.ts';
import { HEADER_BYTES } from '../../protocol/srp.ts';
import type { Bus } from '../link.ts';
import { RELOAD_FPGA, type SrpHints } from '../srp/srp-hints.ts';
import { SrpBus } from '../srp/srp-bus.ts';
import type { Card } from './card.ts';
import type { DmaStream } from './dma-stream.ts';
import type { ReceivePool } from './receive-pool.ts';

/** Minimum DMA buffer size. The buffer size is always a multiple of the page size. */
const MIN_BUFFER_BYTES = 4096;
const FOOTER_BYTES = 4;

const OUT_OF_BUFFERS_MESSAGE =
  "No reply could arrive: all of the card's receive buffers hold unread data. A write may still have " +
  'completed. Wait until the program that reads this card drains its backlog, or stop it.';

const LANE_HINTS: SrpHints = {
  noReply: 'Check that the board is powered and programmed, and that its fiber is on this lane.',
  corruptReply: "Check the fiber, the transceivers and the lane's PGP error counters.",
  firmwareReset: RELOAD_FPGA,
};

/** The register bus of a board that is connected to one of a card's lanes. */
export class LaneBus implements Bus {
  readonly maxWords: number;
  readonly depth: number;
  private readonly srp: SrpBus;
  private readonly card: Card;
  private readonly pool: ReceivePool;

  constructor(card: Card, stream: DmaStream, pool: ReceivePool, timeoutMs: number) {
    this.card = card;
    this.pool = pool;
    this.srp = new SrpBus(stream, {
      clock: card.clock,
      timeoutMs,
      hints: LANE_HINTS,
      onUnresponsive: () => card.checkPresence(),
    });
    const bufferWords = ((stream.bufferBytes ?? MIN_BUFFER_BYTES) - HEADER_BYTES - FOOTER_BYTES) >>> 2;
    this.maxWords = Math.min(this.srp.maxWords, bufferWords);
    this.depth = this.srp.depth;
  }

  read(address: number, count: number): Promise<Uint32Array> {
    return this.awaitReply(this.srp.read(address, count));
  }

  write(address: number, words: Uint32Array, posted?: boolean): Promise<void> {
    return this.awaitReply(this.srp.write(address, words, posted));
  }

  close(): void {
    this.srp.close();
  }

  private async awaitReply<T>(reply: Promise<T>): Promise<T> {
    this.pool.beginReplyWait();
    try {
      return await reply;
    } catch (error) {
      const isOutOfBuffers = error instanceof NoReplyError && (await this.card.isOutOfReceiveBuffers());
      throw isOutOfBuffers ? new NoReplyError(OUT_OF_BUFFERS_MESSAGE) : error;
    } finally {
      this.pool.endReplyWait();
    }
  }
}
