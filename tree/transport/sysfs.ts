import { opendirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

// Devices can be removed during enumeration, and most attributes are optional, so a failed read returns undefined.
function tryReadSysfs<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function readAttribute(directory: string, name: string): string | undefined {
  return tryReadSysfs(() => readFileSync(join(directory, name), 'utf8').trim());
}

/** Uses opendirSync, because umockdev in the USB tests cannot redirect the scandir call of readdirSync. */
function readEntryNames(directory: string): string[] {
  const handle = opendirSync(directory);
  const names: string[] = [];
  for (let entry; (entry = handle.readSync());) names.push(entry.name);
  handle.closeSync();
  return names;
}

/** Orders by length, then alphabetically, so that ttyUSB2 precedes ttyUSB10. */
export const compareDeviceNames = (a: string, b: string): number => a.length - b.length || (a < b ? -1 : 1);

export function listDirectory(directory: string): string[] {
  return (tryReadSysfs(() => readEntryNames(directory)) ?? []).sort(compareDeviceNames);
}

export function resolveRealPath(path: string): string | undefined {
  return tryReadSysfs(() => realpathSync.native(path));
}
