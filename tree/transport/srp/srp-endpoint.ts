import { BusError, FirmwareTimeoutError } from '../../base/errors.ts';
import { Footer, HEADER_BYTES, MAX_WORDS, Opcode, SRP_VERSION, readWord } from '../../protocol/srp.ts';
import { getAxiResponse } from '../axi-error.ts';
import { type Bus, FRAME_BAD, FRAME_START } from '../link.ts';

const HEADER_WORDS = HEADER_BYTES / 4;
const IGNORE_BUS_ERRORS = 0x4000;
/** Mask of the header bits that a reply echoes: opcode, ignore bit, protection and timeout. */
const ECHOED_BITS = 0xffe0_4300;
/**
 * Maximum word count of a read, which bounds memory use; a larger read returns DECERR. The firmware has no such limit.
 */
const MAX_READ_WORDS = 1 << 20;

/**
 * Emulates surf's SrpV3AxiLite. `bus` must be synchronous. A BusError is reported as its `axiResponse` or DECERR, and a
 * FirmwareTimeoutError emulates an unresponsive register.
 */
export class SrpEndpoint {
  private readonly bus: Pick<Bus, 'read' | 'write'>;
  /**
   * The endpoint state: `locked` after a timeout; `hung` if the request disabled the timeout, so that the firmware
   * waits indefinitely.
   */
  private state: 'ready' | 'locked' | 'hung' = 'ready';

  constructor(bus: Pick<Bus, 'read' | 'write'>) {
    this.bus = bus;
  }

  /** Emulates a firmware reset, which is the only way to clear a latched timeout. */
  reset(): void {
    this.state = 'ready';
  }

  /** Returns the reply to one request frame, or undefined if the firmware sends none. */
  handleRequest(request: Uint8Array, flags: number = FRAME_START): Uint8Array | undefined {
    if (!(flags & FRAME_START) || flags & FRAME_BAD || request.length === 0 || this.state === 'hung') return undefined;
    // The firmware's frame limiter sets the error flag of a longer frame, and flagged frames are dropped.
    if (request.length > HEADER_BYTES + 4 * MAX_WORDS) return undefined;
    const controlWord = readWord(request, 0);
    const reply = [SRP_VERSION | (controlWord & ECHOED_BITS)];
    for (let offset = 4; offset < HEADER_BYTES; offset += 4) reply.push(readWord(request, offset));
    const opcode = (controlWord >>> 8) & 3;
    let footer = this.checkHeader(request, opcode);
    if (footer === 0 && opcode !== Opcode.null) {
      const outcome = this.transferWords(request, opcode, reply);
      if (outcome === undefined) return undefined;
      footer = outcome;
    }
    if (opcode === Opcode.postedWrite) return undefined;
    reply.push(footer);
    return new Uint8Array(new Uint32Array(reply).buffer);
  }

  private checkHeader(request: Uint8Array, opcode: number): number {
    const isWrite = opcode === Opcode.write || opcode === Opcode.postedWrite;
    const frameWords = Math.ceil(request.length / 4);
    const lastByte = readWord(request, 16);
    return (
      (this.state === 'locked' ? Footer.timeout | Footer.locked : 0) |
      ((isWrite ? frameWords <= HEADER_WORDS : frameWords !== HEADER_WORDS) ? Footer.framing : 0) |
      (request[0] === SRP_VERSION ? 0 : Footer.version) |
      (isWrite && lastByte >= 4 * MAX_WORDS ? Footer.tooLarge : 0) |
      (readWord(request, 12) === 0 ? 0 : Footer.wideAddress) |
      (readWord(request, 8) % 4 === 0 ? 0 : Footer.unalignedAddress) |
      (lastByte % 4 === 3 ? 0 : Footer.unalignedSize)
    );
  }

  /** Appends words to `reply` until the first failure. Returns the footer, or undefined if the firmware hangs. */
  private transferWords(request: Uint8Array, opcode: number, reply: number[]): number | undefined {
    const controlWord = readWord(request, 0);
    const startAddress = readWord(request, 8);
    const count = (readWord(request, 16) >>> 2) + 1;
    const wordsSent = Math.ceil(request.length / 4) - HEADER_WORDS;
    for (let index = 0; index < count; index++) {
      if (index === MAX_READ_WORDS) return Footer.decodeError;
      const address = (startAddress + 4 * index) >>> 0;
      try {
        if (opcode === Opcode.read) reply.push((this.bus.read(address, 1) as Uint32Array)[0]);
        else {
          if ((index === wordsSent - 1) !== (index === count - 1)) return Footer.framing;
          const word = readWord(request, HEADER_BYTES + 4 * index);
          reply.push(word);
          void this.bus.write(address, Uint32Array.of(word));
        }
      } catch (error) {
        if (error instanceof FirmwareTimeoutError) {
          this.state = controlWord >>> 24 === 0 ? 'hung' : 'locked';
          return this.state === 'hung' ? undefined : Footer.timeout | Footer.locked;
        }
        if (!(error instanceof BusError)) throw error;
        if (!(controlWord & IGNORE_BUS_ERRORS)) return getAxiResponse(error);
        if (opcode === Opcode.read) reply.push(0xffff_ffff);
      }
    }
    return 0;
  }
}
