import { BusError, FirmwareTimeoutError } from '../../base/errors.ts';
import { getAxiResponse } from '../axi-error.ts';
import type { Bus } from '../link.ts';

/** Transmit capacity in bytes: the FIFO depth plus one byte in the shift register. */
const TRANSMIT_FIFO_BYTES = 33;

type State = 'idle' | 'opcode' | 'address' | 'data' | 'trailer' | 'hung';

/** Appends one digit to `field`. A letter is its base-36 value modulo 16, and any other non-digit is 0. */
const appendDigit = (field: number, character: string): number =>
  ((field << 4) | (Number.parseInt(character, 36) & 15)) >>> 0;

/**
 * Emulates surf's UartAxiLiteMaster. `bus` must be synchronous. A BusError is reported as its `axiResponse` or DECERR,
 * and a FirmwareTimeoutError blocks the port.
 */
export class UartEndpoint {
  private readonly bus: Pick<Bus, 'read' | 'write'>;
  private state: State = 'idle';
  private isWrite = false;
  private address = 0;
  private word = 0;

  constructor(bus: Pick<Bus, 'read' | 'write'>) {
    this.bus = bus;
  }

  /** Emulates a firmware reset, which is the only way to discard a partial write or to unblock the port. */
  reset(): void {
    this.state = 'idle';
  }

  /**
   * Returns the firmware's output for the contiguous characters of `burst`. Replies that overflow the FIFO are
   * truncated.
   */
  handleInput(burst: string): string {
    let transmitted = '';
    let fifoCount = 0;
    let heldCharacter = '';
    for (const character of burst) {
      fifoCount = Math.max(0, fifoCount - 1);
      const output = this.processCharacter(character) || heldCharacter;
      const accepted = output.slice(0, TRANSMIT_FIFO_BYTES - fifoCount);
      transmitted += accepted;
      fifoCount += accepted.length;
      // A one-character register precedes the FIFO, and each new character overwrites it.
      heldCharacter = accepted.length < output.length ? output.slice(-1) : '';
    }
    return transmitted + heldCharacter;
  }

  private processCharacter(character: string): string {
    const endsLine = character === '\r' || character === '\n';
    switch (this.state) {
      case 'hung':
        return '';
      case 'idle':
        if (!'rRwW'.includes(character)) return '';
        this.isWrite = 'wW'.includes(character);
        this.address = this.word = 0;
        this.state = 'opcode';
        break;
      case 'opcode':
        this.address = appendDigit(0, character);
        this.state = endsLine ? 'idle' : 'address';
        break;
      case 'address':
        if (endsLine && !this.isWrite) return this.executeCommand();
        if (endsLine) this.state = 'idle';
        else if (character === ' ') this.state = this.isWrite ? 'data' : 'trailer';
        else this.address = appendDigit(this.address, character);
        break;
      case 'data':
        if (endsLine) return this.executeCommand();
        if (character === ' ') this.state = 'trailer';
        else this.word = appendDigit(this.word, character);
        break;
      case 'trailer':
        if (endsLine) return this.executeCommand();
    }
    return character;
  }

  private executeCommand(): string {
    const echo = this.isWrite ? '  ' : ' ';
    let word = 0;
    let code = 0;
    this.state = 'idle';
    try {
      if (this.isWrite) void this.bus.write(this.address, Uint32Array.of(this.word));
      else word = (this.bus.read(this.address, 1) as Uint32Array)[0];
    } catch (error) {
      if (error instanceof FirmwareTimeoutError) {
        this.state = 'hung';
        return echo;
      }
      if (!(error instanceof BusError)) throw error;
      code = getAxiResponse(error);
    }
    return `${echo}${this.isWrite ? '' : `${word.toString(16).toUpperCase().padStart(8, '0')} `}${code}\r`;
  }
}
