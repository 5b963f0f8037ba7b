import { DatagramDecoder, xtc2Framing } from '../../../tree/protocol/xtc2/decode.ts';
import { DAMAGE } from '../../../tree/protocol/xtc2/format.ts';
import { TransitionChecker } from '../readout/transition-checker.ts';
import { readRecords } from './record-reader.ts';
import { MonotonicTimeCheck } from './run-order.ts';

/** Returns a decoder for `file`. Only chunk 0 has a Configure, so the Configure of a later chunk is read from chunk 0. */
export function createChunkDecoder(file: string): DatagramDecoder {
  const decoder = new DatagramDecoder();
  const firstChunk = file.replace(/-c(?!000)\d{3}\.xtc2(\.inprogress)?$/, '-c000.xtc2');
  if (firstChunk === file) return decoder;
  let hasConfigure = false;
  const decodeConfigure = (view: DataView, start: number, offset: number): void => {
    if (offset !== 0) return;
    decoder.decode(view, start);
    hasConfigure = true;
  };
  for (const _ of readRecords(firstChunk, xtc2Framing, decodeConfigure)) if (hasConfigure) break;
  return decoder;
}

/** Counts the datagrams of one XTC2 file, and checks their order, damage and completeness. */
export class Xtc2Checker {
  eventCount = 0;
  /** Number of datagrams with damage other than the marks of a repair. */
  damagedCount = 0;
  /** Number of events that a repair marked as unverified, with or without other damage. */
  unverifiedCount = 0;
  /** True if a repair appended the EndRun. */
  isRepaired = false;
  /** Datagram counts by transition name, excluding L1Accept. */
  readonly transitionCounts: Record<string, number> = {};
  private readonly decoder: DatagramDecoder;
  private readonly time = new MonotonicTimeCheck();
  private readonly transitions = new TransitionChecker();
  private firstDamagedOffset = 0;
  private firstOrderFault: string | undefined;

  constructor(decoder: DatagramDecoder) {
    this.decoder = decoder;
  }

  /** Counts the decoder's current datagram, which is at file offset `offset`. */
  countDatagram(offset: number): void {
    const { service, damage } = this.decoder;
    if (service === 'L1Accept') this.eventCount++;
    else this.transitionCounts[service] = (this.transitionCounts[service] ?? 0) + 1;
    if (damage === 0) return;
    const repairMark = damage & (service === 'L1Accept' ? DAMAGE.Unverified : DAMAGE.Repaired);
    if (repairMark === DAMAGE.Unverified) this.unverifiedCount++;
    if (repairMark && service === 'EndRun') this.isRepaired = true;
    if (damage !== repairMark && this.damagedCount++ === 0) this.firstDamagedOffset = offset;
  }

  /** Checks the timestamp and the transition order of the decoder's current datagram. */
  checkOrder(offset: number): void {
    const { service, seconds, nanoseconds } = this.decoder;
    const timeFault = service === 'Configure' ? undefined : this.time.acceptTimestamp(seconds, nanoseconds);
    // Another program's file may have a SlowUpdate while triggers are disabled.
    const fault = timeFault ?? (service === 'SlowUpdate' ? undefined : this.transitions.checkOrder(service));
    if (fault) this.firstOrderFault ??= `At offset ${offset}, ${fault}.`;
  }

  /** Returns the faults found in the file. Must be called after the last datagram. */
  listFaults(): string[] {
    const { service, blocks, blockCount } = this.decoder;
    const endsChunk =
      service === 'Enable' && blocks.slice(0, blockCount).some(({ names }) => names.detName === 'chunkinfo');
    const faults = this.firstOrderFault ? [this.firstOrderFault] : [];
    if (!this.transitionCounts.EndRun && !endsChunk)
      faults.push('The file is unfinished: the EndRun transition is missing.');
    if (this.unverifiedCount > 0 && !this.isRepaired)
      faults.push(`${this.unverifiedCount} events have the damage bit Unverified, but no repair finished the file.`);
    if (this.damagedCount > 0)
      faults.push(`Damaged datagrams: ${this.damagedCount}, the first at offset ${this.firstDamagedOffset}.`);
    return faults;
  }
}

export function checkXtc2File(file: string): { eventCount: number; faults: string[] } {
  const decoder = createChunkDecoder(file);
  const checker = new Xtc2Checker(decoder);
  Array.from(
    readRecords(file, xtc2Framing, (view, start, offset) => {
      decoder.decode(view, start);
      checker.countDatagram(offset);
      checker.checkOrder(offset);
    }),
  );
  return { eventCount: checker.eventCount, faults: checker.listFaults() };
}
