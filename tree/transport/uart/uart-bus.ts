import { InputError, NoReplyError } from '../../base/errors.ts';
import { Lock } from '../../base/lock.ts';
import { createAxiError } from '../axi-error.ts';
import type { Bus, LinkStatus, ReadLayout } from '../link.ts';
import { groupWords, readConfirmedSample } from './confirmed-read.ts';
import type { UartLine } from './uart-line.ts';

/**
 * Register access over a UART line. Words are transferred one at a time, because the firmware's FIFO drops replies when
 * it overflows.
 */
export class UartBus implements Bus {
  readonly maxWords = 1024;
  /** A timeout also rejects all queued calls, so that an unresponsive board delays them by only one timeout. */
  readonly depth = 16;
  private readonly line: UartLine;
  private readonly status: LinkStatus;
  private readonly lock = new Lock();
  /** Failure state shared by the queued calls. Setting `failure` rejects all of them. */
  private epoch: { failure?: Error } = {};

  constructor(line: UartLine, status: LinkStatus) {
    this.line = line;
    this.status = status;
    status.onChange((error) => {
      if (!error) return;
      this.rejectQueuedRequests(error);
      line.abortCommand(error);
    });
  }

  read(address: number, count: number, layout?: ReadLayout): Promise<Uint32Array> {
    return this.runExclusive(address, count, async () => {
      const words = new Uint32Array(count);
      for (const group of groupWords(count, layout?.listRanges(address, count) ?? [])) {
        const readSample = (): Promise<bigint> => this.readWords(address, group.index, group.count);
        const sample = await (layout ? readConfirmedSample(readSample, group.ranges) : readSample());
        for (let index = 0; index < group.count; index++) {
          words[group.index + index] = Number(BigInt.asUintN(32, sample >> BigInt(32 * index)));
        }
      }
      return words;
    });
  }

  /**
   * The protocol has no posted write. A posted write is sent normally, and a timeout after its last word is ignored.
   */
  write(address: number, words: Uint32Array, posted = false): Promise<void> {
    const copy = words.slice();
    return this.runExclusive(address, copy.length, async () => {
      for (const [index, word] of copy.entries()) {
        await this.transferWord(address, index, word, posted && index === copy.length - 1);
      }
    });
  }

  private runExclusive<T>(address: number, count: number, operation: () => Promise<T>): Promise<T> {
    if (address + 4 * count > 2 ** 32)
      return Promise.reject(
        new InputError(`A UART link has 32-bit addresses; received ${count} words at 0x${address.toString(16)}.`),
      );
    if (this.status.error) return Promise.reject(this.status.error);
    const epoch = this.epoch;
    return this.lock.enqueue(() => (epoch.failure ? Promise.reject(epoch.failure) : operation()));
  }

  /** Returns the words as one little-endian number. */
  private async readWords(startAddress: number, firstIndex: number, count: number): Promise<bigint> {
    let words = 0n;
    for (let index = 0; index < count; index++) {
      words |= BigInt(await this.transferWord(startAddress, firstIndex + index)) << BigInt(32 * index);
    }
    return words;
  }

  private async transferWord(startAddress: number, index: number, word?: number, posted = false): Promise<number> {
    const address = startAddress + 4 * index;
    const reply = await this.line.exchangeCommand(address, word);
    if (reply instanceof NoReplyError) {
      if (posted) return 0;
      this.rejectQueuedRequests(
        new NoReplyError('Not sent: a previous request timed out. Check the baud rate, the cable and the power.'),
      );
      throw reply;
    }
    if (reply.code === 0) return reply.word;
    throw createAxiError(reply.code, index > 0 ? address : undefined);
  }

  private rejectQueuedRequests(failure: Error): void {
    this.epoch.failure = failure;
    this.epoch = {};
  }
}
