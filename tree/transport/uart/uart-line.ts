import type { Clock } from '../../base/clock.ts';
import { type LinkLostError, NoReplyError, RefusedError, asScampError } from '../../base/errors.ts';
import { quoteString } from '../../base/text.ts';
import * as uart from '../../protocol/uart.ts';

/** Timeout for an echo. It exceeds the 16 ms for which an FTDI bridge buffers received bytes. */
const ECHO_TIMEOUT_MS = 25;
const MAX_PROBES = 4;
const MAX_LINE_LENGTH = 256;
const MAX_EXCHANGE_BYTES = 32;
const BITS_PER_BYTE = 12;

export interface UartLineOptions {
  readonly clock: Clock;
  readonly timeoutMs: number;
  readonly baud: number;
  /** Permits executing a partial command that the firmware holds when the link opens. */
  readonly finish?: boolean;
}

interface LineListener {
  readonly onLine: (text: string) => void;
  readonly onError: (error: LinkLostError) => void;
}

/**
 * Sends one command at a time to surf's UART bridge, and only after verifying that the firmware has no partial command.
 */
export class UartLine {
  private readonly send: (text: string) => void;
  private readonly clock: Clock;
  private readonly timeoutMs: number;
  private readonly byteMs: number;
  private mayFinish: boolean;
  /**
   * The command sequence number. It starts at random, so that a late reply to a previous process matches no new
   * command.
   */
  private sequence = Math.floor(Math.random() * 4096);
  /** The text received since the last line terminator. */
  private partialLine = '';
  private receivedBytes = 0;
  private pendingCommands: uart.PendingCommands = 'unknown';
  private listener: LineListener | undefined;

  /** `send` throws a LinkLostError while the link is down. */
  constructor(send: (text: string) => void, options: UartLineOptions) {
    this.send = send;
    this.clock = options.clock;
    this.timeoutMs = options.timeoutMs;
    this.byteMs = (1000 * BITS_PER_BYTE) / options.baud;
    this.mayFinish = options.finish ?? false;
  }

  receiveText(text: string): void {
    this.receivedBytes += text.length;
    const lines = (this.partialLine + text).split(/[\r\n]/);
    this.partialLine = lines.pop()!.slice(0, MAX_LINE_LENGTH);
    for (const line of lines) this.listener?.onLine(line);
  }

  abortCommand(error: LinkLostError): void {
    this.listener?.onError(error);
  }

  /** Reads a word, or writes `word`. Returns a NoReplyError, instead of throwing it, if the command was sent. */
  async exchangeCommand(address: number, word?: number): Promise<uart.UartReply | NoReplyError> {
    if (this.pendingCommands !== 'none' || this.partialLine) await this.resynchronize();
    const command = { address, word, tag: uart.getTag(this.sequence++) };
    const sent = uart.formatCommand(command);
    const pendingCommand = word === undefined ? 'reads' : command;
    this.pendingCommands =
      this.pendingCommands === 'none' || this.pendingCommands === pendingCommand ? pendingCommand : 'unknown';
    const bytesBefore = this.receivedBytes;
    try {
      const line = await this.sendAndWaitForLine(`${sent}\n`, this.getReplyTimeoutMs(), (text) =>
        text.includes(command.tag),
      );
      const reply = line === undefined ? undefined : uart.parseReply(sent, line);
      if (reply) {
        this.pendingCommands = 'none';
        return reply;
      }
      const failure = this.createNoReplyError(command, line ?? this.partialLine, this.receivedBytes > bytesBefore);
      if (this.partialLine && sent.startsWith(this.partialLine.slice(0, sent.length)))
        this.pendingCommands = pendingCommand;
      // Resolves a partially received write now, so that it cannot execute after this call returns.
      if (this.pendingCommands === command) await this.resynchronize().catch(asScampError);
      return failure;
    } finally {
      if (this.pendingCommands === command) this.pendingCommands = 'unknown';
    }
  }

  /** Resolves once the firmware is idle. Sends a terminator only if its effect is known. */
  private async resynchronize(): Promise<void> {
    for (let probeCount = 0; probeCount < MAX_PROBES; probeCount++) {
      const bytesBefore = this.receivedBytes;
      await this.sendAndWaitForLine(
        uart.PROBE,
        Math.min(ECHO_TIMEOUT_MS, this.timeoutMs) + 4 * this.byteMs,
        () => false,
      );
      if (this.receivedBytes === bytesBefore || !this.partialLine) {
        this.partialLine = '';
        this.mayFinish = false;
        return;
      }
      if (this.partialLine.endsWith(uart.PROBE)) await this.terminatePartialCommand();
    }
    throw new NoReplyError(
      `Not sent: the UART line does not become idle (${quoteString(this.partialLine)}). Check the baud rate, and that this port is not a console.`,
    );
  }

  private async terminatePartialCommand(): Promise<void> {
    const terminator = this.mayFinish ? '\n' : uart.getSafeTerminator(this.pendingCommands, this.partialLine);
    this.mayFinish = false;
    if (terminator === undefined) {
      throw new RefusedError(
        'Not sent: the firmware holds a partial command, and the next newline would execute it. It may be a write of any ' +
          'value to any address. Reset the firmware, or add finish=true to the link to let it execute. (A console or ' +
          'a loopback plug on this port has the same symptom.)',
      );
    }
    await this.sendAndWaitForLine(terminator, this.getReplyTimeoutMs(), () => true);
  }

  private getReplyTimeoutMs(): number {
    return this.timeoutMs + MAX_EXCHANGE_BYTES * this.byteMs;
  }

  /** Sends `text` in one write. Returns the first line that satisfies `isExpected`, or undefined after `timeoutMs`. */
  private sendAndWaitForLine(
    text: string,
    timeoutMs: number,
    isExpected: (line: string) => boolean,
  ): Promise<string | undefined> {
    return new Promise((resolve, reject) => {
      const finishWait = <T>(settle: (outcome: T) => void, outcome: T): void => {
        cancel();
        this.listener = undefined;
        settle(outcome);
      };
      // After an event-loop stall, Node runs timers before I/O. The second timer allows pending input to be read first.
      let cancel = this.clock.after(
        timeoutMs,
        () => (cancel = this.clock.after(1, () => finishWait(resolve, undefined))),
      );
      this.listener = {
        onLine: (line) => isExpected(line) && finishWait(resolve, line),
        onError: (error) => finishWait(reject, error),
      };
      try {
        this.send(text);
      } catch (error) {
        finishWait(reject, error);
      }
    });
  }

  private createNoReplyError(command: uart.UartCommand, partialLine: string, hasReceived: boolean): NoReplyError {
    const sent = uart.formatCommand(command);
    const writeWarning = command.word === undefined ? '' : ' The write may or may not have happened.';
    if (!hasReceived) {
      return new NoReplyError(
        `No reply in ${this.timeoutMs} ms.${writeWarning} Check the baud rate, that the board is powered, and that its ` +
          "firmware has surf's UART bridge. An unresponsive register also blocks the bridge until a reset.",
      );
    }
    if (partialLine.startsWith(`${sent} `) && partialLine.trimEnd() === sent) {
      return new NoReplyError(
        `The firmware echoed the command, but sent no reply in ${this.timeoutMs} ms.${writeWarning} If the register is ` +
          'unresponsive, the UART bridge stays blocked until the firmware is reset.',
      );
    }
    const addressWarning =
      writeWarning && !partialLine.startsWith(sent) ? ' A corrupted command may have written to another address.' : '';
    return new NoReplyError(
      `Incomplete reply: sent ${quoteString(sent)}, received ${partialLine ? quoteString(partialLine) : 'only other lines'}.${writeWarning}${addressWarning} ` +
        'Check the cable and the baud rate.',
    );
  }
}
