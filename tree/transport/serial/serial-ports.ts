import { basename, join } from 'node:path';
import { readAttribute, listDirectory, resolveRealPath } from '../sysfs.ts';

const TTY_CLASS_DIRECTORY = '/sys/class/tty';
const BY_ID_DIRECTORY = '/dev/serial/by-id';

export interface SerialPortInfo {
  readonly path: string;
  /** The /dev/serial/by-id path, which is independent of the USB port. */
  readonly stablePath: string | undefined;
  readonly driver: string | undefined;
  /** The sysfs directory. For a USB adapter, it is below the directory of the USB interface. */
  readonly sysfsDirectory: string;
}

export function getStableName(path: string): string | undefined {
  const device = resolveRealPath(path);
  return listDirectory(BY_ID_DIRECTORY)
    .map((name) => join(BY_ID_DIRECTORY, name))
    .find((name) => device !== undefined && resolveRealPath(name) === device);
}

/**
 * Lists the serial ports from sysfs without opening them. serialport's `list` is not used, because it requires udevadm.
 */
export function listSerialPorts(): SerialPortInfo[] {
  return listDirectory(TTY_CLASS_DIRECTORY).flatMap((name) => {
    const sysfsDirectory = resolveRealPath(join(TTY_CLASS_DIRECTORY, name, 'device'));
    // Consoles have no device. Type 0 is a legacy port that the kernel reserves without a UART.
    if (!sysfsDirectory || readAttribute(join(TTY_CLASS_DIRECTORY, name), 'type') === '0') return [];
    const path = `/dev/${name}`;
    const driver = resolveRealPath(join(sysfsDirectory, 'driver'));
    return [{ path, stablePath: getStableName(path), driver: driver && basename(driver), sysfsDirectory }];
  });
}
