import { join } from 'node:path';
import { readAttribute, listDirectory, resolveRealPath } from '../sysfs.ts';
import { BRIDGES, type Bridge } from './bridges.ts';

const USB_DEVICES_DIRECTORY = '/sys/bus/usb/devices';

export interface UsbBridgeInfo {
  /** The USB vendor and product ids, as `VID:PID`. */
  readonly id: string;
  readonly bridge: Bridge;
  readonly serial: string | undefined;
  /** The USB port path, such as `1-4.2`. */
  readonly port: string;
  readonly bus: number;
  readonly address: number;
  /** The device's directory in sysfs. */
  readonly sysfsDirectory: string;
}

/** Lists the connected, supported bridges from sysfs, which requires no permission and causes no USB traffic. */
export function listUsbBridges(): UsbBridgeInfo[] {
  return listDirectory(USB_DEVICES_DIRECTORY).flatMap((port) => {
    const sysfsDirectory = resolveRealPath(join(USB_DEVICES_DIRECTORY, port));
    if (!sysfsDirectory) return [];
    const id = `${readAttribute(sysfsDirectory, 'idVendor')}:${readAttribute(sysfsDirectory, 'idProduct')}`;
    const bridge = BRIDGES.get(id);
    if (!bridge) return [];
    const bus = Number(readAttribute(sysfsDirectory, 'busnum'));
    const address = Number(readAttribute(sysfsDirectory, 'devnum'));
    return [{ id, bridge, serial: readAttribute(sysfsDirectory, 'serial'), port, bus, address, sysfsDirectory }];
  });
}

/** Returns the link option that identifies `device`: its serial number if that is unique, otherwise its USB port. */
export function getUniqueSelector(
  device: UsbBridgeInfo,
  connectedBridges: readonly UsbBridgeInfo[],
): { serial: string } | { port: string } {
  const duplicates = connectedBridges.filter(({ id, serial }) => id === device.id && serial === device.serial);
  return device.serial && duplicates.length === 1 ? { serial: device.serial } : { port: device.port };
}

export function formatUsbLinkUrl(
  device: UsbBridgeInfo,
  connectedBridges: readonly UsbBridgeInfo[],
  interfaceNumber: number,
): string {
  const options = new URLSearchParams({
    ...getUniqueSelector(device, connectedBridges),
    interface: String(interfaceNumber),
  });
  return `usb:${device.id}?${options.toString()}`;
}
