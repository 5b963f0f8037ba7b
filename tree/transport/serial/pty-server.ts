import { once } from 'node:events';
import { closeSync, constants, lstatSync, openSync, rmSync, symlinkSync, writeSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import { UnavailableError } from '../../base/errors.ts';
import { escapeControlCharacters } from '../../base/text.ts';
import type { Bus } from '../link.ts';
import { UartEndpoint } from '../uart/uart-endpoint.ts';
import { loadTerminalCalls } from './terminal-calls.ts';

const OPEN_FLAGS = constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK;

export interface PseudoTerminal {
  /** The device path that a client opens. */
  readonly path: string;
  send(text: string): void;
  close(): Promise<void>;
}

/**
 * Opens the board's side of a pseudo-terminal. `alias` is the path of a symbolic link to create, which remains valid
 * across server restarts.
 */
export async function openPseudoTerminal(onData: (text: string) => void, alias?: string): Promise<PseudoTerminal> {
  const calls = await loadTerminalCalls();
  const master = openSync('/dev/ptmx', OPEN_FLAGS);
  const device = calls.unlockSlave(master);
  // The slave stays open, because the master receives a hangup whenever no process has the slave open.
  const slave = openSync(device, OPEN_FLAGS);
  calls.setRawMode(slave);
  const input = new ReadStream(master).setEncoding('latin1').on('data', onData);
  const closeDescriptors = async (): Promise<void> => {
    await once(input.destroy(), 'close');
    closeSync(slave);
  };
  try {
    if (alias && lstatSync(alias, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(alias);
    if (alias) symlinkSync(device, alias);
  } catch (error) {
    await closeDescriptors();
    throw new UnavailableError(
      `Cannot create the symbolic link to the pseudo-terminal: ${escapeControlCharacters((error as Error).message)}`,
    );
  }
  return {
    path: alias ?? device,
    send(text) {
      try {
        if (!input.destroyed) writeSync(master, text, null, 'latin1');
      } catch (error) {
        // As on a real UART, unread output is discarded.
        if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      }
    },
    async close() {
      if (input.destroyed) return;
      if (alias) rmSync(alias, { force: true });
      await closeDescriptors();
    },
  };
}

export interface UartServer {
  /** The link URL that a client passes to `--link`. */
  readonly url: string;
  /** Emulates a firmware reset. */
  reset(): void;
  close(): Promise<void>;
}

/** Serves the synchronous `bus` on a pseudo-terminal, through the model of surf's UART bridge. */
export async function serveUart(bus: Pick<Bus, 'read' | 'write'>, alias?: string): Promise<UartServer> {
  const endpoint = new UartEndpoint(bus);
  const terminal = await openPseudoTerminal((text) => terminal.send(endpoint.handleInput(text)), alias);
  return { url: `serial:${terminal.path}`, reset: () => endpoint.reset(), close: () => terminal.close() };
}
