import { lstatSync, realpathSync } from 'node:fs';
import { InputError, UnavailableError } from '../../base/errors.ts';
import { escapeControlCharacters } from '../../base/text.ts';
import { parseLinkUrl } from '../link-url.ts';
import type { LinkOpener } from '../link.ts';
import { openUartLink } from '../uart/uart-link.ts';
import { UART_OPTIONS, parseUartSettings } from '../uart/uart-options.ts';
import { isPseudoTerminal, openSerialChannel } from './serial-channel.ts';
import { getStableName } from './serial-ports.ts';

/** Opens a serial link, such as `serial:/dev/ttyUSB0?baud=115200`. */
export const openSerialLink: LinkOpener = async (text, options) => {
  const url = parseLinkUrl(text, UART_OPTIONS);
  if (!url.target) throw new InputError('A serial link requires a device path, as in serial:/dev/ttyUSB0?baud=115200.');
  const settings = parseUartSettings(url);
  // After a reconnection, ttyUSB0 may be a different adapter.
  const path = getStableName(url.target) ?? url.target;
  let lastLinkTimeMs: number | undefined;
  return openUartLink(
    async (events) => {
      const linkTimeMs = getPseudoTerminalLinkTime(path);
      if (linkTimeMs !== undefined && linkTimeMs === lastLinkTimeMs) {
        throw new UnavailableError(
          `The process that served the pseudo-terminal ${escapeControlCharacters(path)} has exited.`,
        );
      }
      const channel = await openSerialChannel(path, settings, events);
      lastLinkTimeMs = linkTimeMs;
      return channel;
    },
    { ...options, ...settings },
  );
};

/**
 * The kernel reuses the numbers of closed pseudo-terminals, so one is reopened only through a recreated symbolic link.
 * Returns the symbolic link's ctime, 0 for a direct pseudo-terminal path, and undefined for any other path.
 */
function getPseudoTerminalLinkTime(path: string): number | undefined {
  try {
    if (!isPseudoTerminal(realpathSync(path))) return undefined;
    const stats = lstatSync(path);
    return stats.isSymbolicLink() ? stats.ctimeMs : 0;
  } catch {
    return undefined;
  }
}
