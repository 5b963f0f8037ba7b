import { readSync, realpathSync, statSync, writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import type { LinuxPortBinding } from '@serialport/bindings-cpp';
import { UnavailableError } from '../../base/errors.ts';
import { escapeControlCharacters } from '../../base/text.ts';
import { importNativePackage } from '../native.ts';
import type { ByteChannel, ChannelEvents } from '../uart/uart-link.ts';
import type { UartSettings } from '../uart/uart-options.ts';
import { loadTerminalCalls } from './terminal-calls.ts';

export const isPseudoTerminal = (device: string): boolean => device.startsWith('/dev/pts/');

/**
 * serialport opens, locks, configures and polls the port. This module does the reads, because serialport's read loop
 * treats the empty read of a disconnected port as EAGAIN and busy-loops.
 */
export async function openSerialChannel(
  path: string,
  settings: UartSettings,
  events: ChannelEvents,
): Promise<ByteChannel> {
  const port = await openPort(path, settings);
  const descriptor = port.fd!;
  const buffer = Buffer.alloc(4096);
  const reportDisconnect = (): void =>
    events.onLost(`${escapeControlCharacters(path)} was disconnected. Check the cable and the board's power.`);

  // Node runs no promise reactions after serialport's callback, so the read is deferred with setImmediate.
  const pollForInput = (): void => void port.poller.once('readable', (error) => setImmediate(onReadable, error));
  const onReadable = (error: Error | null): void => {
    if (!port.isOpen) return;
    if (error) return reportDisconnect();
    let length = 0;
    try {
      length = readSync(descriptor, buffer);
      if (length === 0) return reportDisconnect();
    } catch (failure) {
      if ((failure as NodeJS.ErrnoException).code !== 'EAGAIN') return reportDisconnect();
    }
    pollForInput();
    events.onData(buffer.subarray(0, length));
  };
  pollForInput();

  return {
    send(bytes) {
      try {
        if (writeSync(descriptor, bytes) === bytes.length) return;
      } catch (failure) {
        if ((failure as NodeJS.ErrnoException).code !== 'EAGAIN') return reportDisconnect();
      }
      events.onLost(`${escapeControlCharacters(path)} has a full transmit buffer.`);
    },
    close() {
      port.poller.removeAllListeners();
      return port.close().catch(() => {});
    },
  };
}

async function openPort(path: string, { baud, parity, stopBits }: UartSettings): Promise<LinuxPortBinding> {
  const { SerialPort } = await importNativePackage('serialport', () => import('serialport'));
  let port: LinuxPortBinding | undefined;
  try {
    if (!statSync(path).isCharacterDevice()) throw new Error('not a terminal');
    port = (await SerialPort.binding.open({ path, baudRate: baud, parity, stopBits })) as LinuxPortBinding;
    if (!isatty(port.fd!)) throw new Error('not a terminal');
    // serialport's flock is advisory. TIOCEXCL is skipped on a pseudo-terminal, where it would persist after this
    // process exits.
    if (!isPseudoTerminal(realpathSync(path))) (await loadTerminalCalls()).setExclusive(port.fd!);
    return port;
  } catch (error) {
    await port?.close().catch(() => {});
    throw error instanceof UnavailableError
      ? error
      : new UnavailableError(formatOpenError(escapeControlCharacters(path), error as Error));
  }
}

/**
 * Formats an open error from its message text, because serialport reports the C library's message without an error
 * code.
 */
function formatOpenError(path: string, { message }: Error): string {
  if (/no such|not a directory/i.test(message)) {
    return `Serial port ${path} does not exist. Check the cable; scamp discover lists the ports.`;
  }
  if (/cannot lock|busy/i.test(message)) return `${path} is in use by another program. Find it with: fuser -v ${path}`;
  if (/permission denied/i.test(message)) return `No permission to open ${path}. Join its group, usually dialout.`;
  if (/not a terminal|inappropriate ioctl/i.test(message)) return `${path} is not a serial port.`;
  return `Cannot open ${path}: ${escapeControlCharacters(message)}`;
}
