// ZMTP 3.1, ZeroMQ's framing on TCP, with the NULL mechanism. Rogue's bridges use it. libzmq is unsuitable: its
// PUSH socket distributes replies round-robin among clients, and its queues send stale requests after a reconnection.

export const MAX_MESSAGE_BYTES = 16 << 20;
const MAX_PARTS = 16;
const GREETING_BYTES = 64;
const MORE = 1;
const LONG = 2;
const COMMAND = 4;

export type Message = readonly Buffer[];

export interface Command {
  readonly name: string;
  readonly body: Buffer;
}

/** A framing error by the peer. The rest of the byte stream cannot be parsed. */
export class ZmtpViolation extends Error {}

export function encodeGreeting(): Buffer {
  const greeting = Buffer.alloc(GREETING_BYTES);
  greeting.write('\xff\0\0\0\0\0\0\0\x01\x7f\x03\x01NULL', 'latin1');
  return greeting;
}

export function encodeMessage(parts: readonly Uint8Array[], flags = 0): Buffer {
  let size = 0;
  for (const part of parts) size += part.length + (part.length > 0xff ? 9 : 2);
  const bytes = Buffer.allocUnsafe(size);
  let offset = 0;
  for (let index = 0; index < parts.length; index++) {
    const part = parts[index];
    const isLong = part.length > 0xff;
    bytes[offset++] = flags | (isLong ? LONG : 0) | (index < parts.length - 1 ? MORE : 0);
    if (isLong) offset = bytes.writeBigUInt64BE(BigInt(part.length), offset);
    else bytes[offset++] = part.length;
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

const encodeShortString = (name: string): Buffer => Buffer.from(String.fromCharCode(name.length) + name, 'latin1');

export function encodeCommand(name: string, body: Uint8Array): Buffer {
  return encodeMessage([Buffer.concat([encodeShortString(name), body])], COMMAND);
}

export function encodeProperties(properties: Readonly<Record<string, string>>): Buffer {
  return Buffer.concat(
    Object.entries(properties).flatMap(([name, value]) => {
      const length = Buffer.alloc(4);
      length.writeUInt32BE(value.length);
      return [encodeShortString(name), length, Buffer.from(value, 'latin1')];
    }),
  );
}

/** Decodes the body of a READY command. Property names are converted to lower case. */
export function decodeProperties(body: Buffer): Map<string, string> {
  const properties = new Map<string, string>();
  for (let offset = 0; offset < body.length;) {
    const nameEnd = offset + 1 + body[offset];
    const end = nameEnd + 4 > body.length ? Infinity : nameEnd + 4 + body.readUInt32BE(nameEnd);
    if (end > body.length) throw new ZmtpViolation("the peer's READY command is truncated");
    properties.set(
      body.toString('latin1', offset + 1, nameEnd).toLowerCase(),
      body.toString('latin1', nameEnd + 4, end),
    );
    offset = end;
  }
  return properties;
}

/** Incremental parser of one connection's bytes into messages and commands. Chunk boundaries are arbitrary. */
export class ZmtpReader {
  /** Whether the peer responds to PING, which requires version 3.1. */
  supportsPing = false;
  private hasGreeting = false;
  private bytes: Buffer = Buffer.alloc(0);
  private offset = 0;
  /** Chunks are concatenated only when a part is complete, so that a long part is copied once. */
  private chunks: Buffer[] = [];
  private chunkBytes = 0;
  private parts: Buffer[] = [];
  private partBytes = 0;
  private readonly maxMessageBytes: number;

  constructor(maxMessageBytes = MAX_MESSAGE_BYTES) {
    this.maxMessageBytes = maxMessageBytes;
  }

  push(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.chunkBytes += chunk.length;
  }

  /** Returns the next item, or undefined if it is incomplete. Throws ZmtpViolation. */
  next(): Message | Command | undefined {
    if (!this.hasGreeting && !this.readGreeting()) return undefined;
    while (this.ensureBufferedBytes(2)) {
      const flags = this.bytes[this.offset];
      if (flags > (LONG | COMMAND))
        throw new ZmtpViolation(`the peer sent a part with unknown flags 0x${flags.toString(16)}`);
      const headerBytes = flags & LONG ? 9 : 2;
      if (!this.ensureBufferedBytes(headerBytes)) break;
      const size = flags & LONG ? Number(this.bytes.readBigUInt64BE(this.offset + 1)) : this.bytes[this.offset + 1];
      if (this.partBytes + size > this.maxMessageBytes || this.parts.length === MAX_PARTS) {
        throw new ZmtpViolation(
          `the peer sent a message of over ${this.maxMessageBytes >> 20} MiB or ${MAX_PARTS} parts`,
        );
      }
      if (!this.ensureBufferedBytes(headerBytes + size)) break;
      const part = this.bytes.subarray(this.offset + headerBytes, (this.offset += headerBytes + size));
      if (flags & COMMAND) return { name: part.toString('latin1', 1, 1 + part[0]), body: part.subarray(1 + part[0]) };
      this.parts.push(part);
      this.partBytes += size;
      if (flags & MORE) continue;
      const message = this.parts;
      this.parts = [];
      this.partBytes = 0;
      return message;
    }
    return undefined;
  }

  private readGreeting(): boolean {
    if (this.ensureBufferedBytes(1) && this.bytes[0] !== 0xff)
      throw new ZmtpViolation("the peer's greeting has no ZeroMQ signature");
    if (!this.ensureBufferedBytes(GREETING_BYTES)) return false;
    const [signatureEnd, major, minor] = this.bytes.subarray(9);
    if (!(signatureEnd & 1) || major < 3) throw new ZmtpViolation("the peer's greeting is not that of ZMTP version 3");
    if (this.bytes.toString('latin1', 12, 17) !== 'NULL\0') throw new ZmtpViolation('the peer requires authentication');
    this.supportsPing = major > 3 || minor > 0;
    this.offset = GREETING_BYTES;
    return (this.hasGreeting = true);
  }

  private ensureBufferedBytes(count: number): boolean {
    const remainingBytes = this.bytes.length - this.offset;
    if (remainingBytes >= count) return true;
    if (remainingBytes + this.chunkBytes < count) return false;
    const isSingleChunk = remainingBytes === 0 && this.chunks.length === 1;
    this.bytes = isSingleChunk ? this.chunks[0] : Buffer.concat([this.bytes.subarray(this.offset), ...this.chunks]);
    this.offset = this.chunkBytes = 0;
    this.chunks = [];
    return true;
  }
}
