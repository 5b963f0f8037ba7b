import { InputError, UnavailableError } from '../../base/errors.ts';
import { formatList, quoteString } from '../../base/text.ts';
import { parseIntegerOption, parseLinkUrl } from '../link-url.ts';
import type { LinkOpener } from '../link.ts';
import { openUartLink } from '../uart/uart-link.ts';
import { UART_OPTIONS, parseBooleanOption, parseUartSettings } from '../uart/uart-options.ts';
import { BRIDGES } from './bridges.ts';
import { openUsbChannel } from './usb-channel.ts';
import { type UsbBridgeInfo, listUsbBridges, getUniqueSelector, formatUsbLinkUrl } from './usb-devices.ts';

interface Selector {
  readonly serial?: string;
  readonly port?: string;
}

/** Opens a USB link, such as `usb:10c4:ea70?serial=00A1B2C3&interface=1`. */
export const openUsbLink: LinkOpener = async (text, options) => {
  const url = parseLinkUrl(text, [...UART_OPTIONS, 'serial', 'port', 'interface', 'detach']);
  const id = parseBridgeId(url.target);
  const bridge = BRIDGES.get(id)!;
  const interfaceNumber = parseIntegerOption(url, 'interface', 0, bridge.rates.length - 1) ?? bridge.defaultInterface;
  if (interfaceNumber === undefined) {
    throw new InputError(`Specify which interface of the ${bridge.name} is the UART, as in usb:${id}?interface=1.`);
  }
  parseIntegerOption(url, 'baud', ...bridge.rates[interfaceNumber]);
  const settings = { ...parseUartSettings(url), interfaceNumber, detach: parseBooleanOption(url, 'detach') };
  let selector: Selector = { serial: url.options.get('serial'), port: url.options.get('port') };
  return openUartLink(
    async (events) => {
      const connectedBridges = listUsbBridges().filter((device) => device.id === id);
      const device = selectBridge(connectedBridges, id, selector, interfaceNumber);
      // Restricts reconnection to this bridge, so that another one is never selected.
      selector = { serial: device.serial, ...getUniqueSelector(device, connectedBridges) };
      return openUsbChannel(device, settings, events);
    },
    { ...options, ...settings },
  );
};

function parseBridgeId(target: string): string {
  const parts = /^(?:0x)?([\da-f]{1,4}):(?:0x)?([\da-f]{1,4})$/.exec(target.toLowerCase())?.slice(1);
  const id = parts?.map((part) => part.padStart(4, '0')).join(':');
  if (id && BRIDGES.has(id)) return id;
  const known = formatList([...BRIDGES].map(([knownId, { name }]) => `usb:${knownId} (${name})`));
  throw new InputError(
    `A usb link must be ${known}; received ${quoteString(target)}. Use a serial link for any other bridge.`,
  );
}

export function selectBridge(
  connectedBridges: UsbBridgeInfo[],
  id: string,
  { serial, port }: Selector,
  interfaceNumber: number,
): UsbBridgeInfo {
  const matches = connectedBridges.filter(
    (device) =>
      (serial === undefined || device.serial?.toLowerCase() === serial.toLowerCase()) &&
      (port === undefined || device.port === port),
  );
  if (matches.length === 1) return matches[0];
  const formatUrls = (devices: UsbBridgeInfo[]): string[] =>
    devices.map((device) => formatUsbLinkUrl(device, connectedBridges, interfaceNumber));
  if (matches.length > 1)
    throw new UnavailableError(`Several bridges match. Choose ${formatList(formatUrls(matches))}.`);
  const selectorText = `${serial === undefined ? '' : ` with serial number ${quoteString(serial)}`}${port === undefined ? '' : ` at port ${quoteString(port)}`}`;
  const hint =
    connectedBridges.length > 0 ? `Found ${formatList(formatUrls(connectedBridges), 'and')}.` : 'Check the cable.';
  throw new UnavailableError(`No ${BRIDGES.get(id)!.name}${selectorText} is connected. ${hint}`);
}
