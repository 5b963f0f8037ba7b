/** A command of surf's UartAxiLiteMaster: one word per ASCII line, with an echo and no checksum. Text is latin1. */

export interface UartCommand {
  readonly address: number;
  /** Data word to write, or undefined for a read. */
  readonly word?: number;
  /** An extra field that the firmware echoes and ignores. It distinguishes this command's reply from a late one. */
  readonly tag: string;
}

export interface UartReply {
  /** The AXI response: 0, SLVERR or DECERR. */
  readonly code: number;
  /** Data word that was read, or 0 for a write. */
  readonly word: number;
}

/**
 * Probe character. The firmware discards it when idle, and echoes it within a partial command. No reply contains it.
 */
export const PROBE = 'z';

/** Characters allowed in a tag. Hex digits, opcodes and PROBE are excluded. */
const TAG_ALPHABET = 'ghijklmnopqstuvx';

export function getTag(sequence: number): string {
  return TAG_ALPHABET[(sequence >> 8) & 15] + TAG_ALPHABET[(sequence >> 4) & 15] + TAG_ALPHABET[sequence & 15];
}

/** Returns the command without its terminator. Leading zeros are omitted, because the baud rate limits throughput. */
export function formatCommand({ address, word, tag }: UartCommand): string {
  const fields = word === undefined ? `r ${address.toString(16)}` : `w ${address.toString(16)} ${word.toString(16)}`;
  return `${fields} ${tag}`;
}

/** Returns `line` from its first opcode or probe character. Preceding characters are noise. */
function findEcho(line: string): string {
  const start = line.search(/[rRwWz]/);
  return start < 0 ? '' : line.slice(start);
}

/**
 * Parses `line` (without its CR) if it is exactly the reply to `sent`. An echo preceded by an opcode is
 * rejected: the firmware then parsed `sent` as the remainder of another command.
 */
export function parseReply(sent: string, line: string): UartReply | undefined {
  const echo = findEcho(line);
  if (!echo.startsWith(sent)) return undefined;
  const match = (sent[0] === 'r' ? /^ +([\dA-F]{8}) +([0-3])$/ : /^ +()([0-3])$/).exec(echo.slice(sent.length));
  return match ? { code: Number(match[2]), word: Number.parseInt(match[1] || '0', 16) } : undefined;
}

/** The commands that the firmware may have partially received: none, only reads, one write, or unknown. */
export type PendingCommands = 'none' | 'reads' | UartCommand | 'unknown';

/**
 * Suffix that redirects a read with an incomplete address to an unmapped address. A field keeps only its last 8 digits.
 */
const UNMAPPED_READ_SUFFIX = 'fffffffc\n';

/**
 * Returns text that terminates the firmware's partial command so that it writes nothing or exactly the requested word.
 * Undefined if no text guarantees that: the protocol cannot cancel a write once its address is complete.
 */
export function getSafeTerminator(pendingCommands: PendingCommands, received: string): string | undefined {
  const echo = findEcho(received).replace(/z+$/, '');
  if (pendingCommands === 'unknown') return undefined;
  if (pendingCommands === 'reads') return /w/i.test(echo) ? undefined : UNMAPPED_READ_SUFFIX;
  if (pendingCommands === 'none') {
    if (/^r/i.test(echo)) return UNMAPPED_READ_SUFFIX;
    return /^w ?[^ ]*$/i.test(echo) ? '\n' : undefined;
  }
  // In the address field this text aborts the write; in the data field it replaces the digits; after that it is
  // ignored.
  return formatCommand(pendingCommands).startsWith(echo)
    ? `${pendingCommands.word!.toString(16).padStart(8, '0')}\n`
    : undefined;
}
