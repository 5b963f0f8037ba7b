// Marks overlapping fields. Rogue checks for overlaps only within a device, whereas scamp checks the entire map.
import type { ReviewNote } from './convert-device.ts';
import type { BitRange, MapNode } from './map-node.ts';
import { joinPath } from './walk.ts';

/** The bits `start` to `end - 1` of an address space, which belong to `field`. */
interface Interval {
  readonly start: number;
  readonly end: number;
  readonly field: MapNode;
  readonly devicePath: string;
}

const getAccess = (field: MapNode): string => field.access ?? (field.kind ? 'wo' : 'rw');

export function listBitSpans(field: MapNode): { start: number; bits: number }[] {
  const ranges: Partial<BitRange>[] = field.ranges ?? (field.offset === undefined ? [] : [field]);
  return ranges.flatMap(({ offset, bit, bits = bit === undefined && !field.kind ? 32 : 1 }) => {
    const { length = 1, strideBits = bits } = field;
    const start = 8 * offset! + (bit ?? 0);
    if (strideBits === bits) return { start, bits: length * bits };
    return Array.from({ length }, (_, index) => ({ start: start + index * strideBits, bits }));
  });
}

function listIntervalsBySpace(map: MapNode): Interval[][] {
  const intervalsBySpace = new Map<string, Interval[]>();
  const visitDevice = (device: MapNode, devicePath: string, space: string, address: number): void => {
    const intervals = intervalsBySpace.getOrInsert(space, []);
    for (const [name, node] of Object.entries(device.nodes!)) {
      if (node.nodes) {
        const { link, proxy, offset = 0 } = node;
        const ownSpace = link ? JSON.stringify(link) : proxy && `${space}/${address + proxy.offset}`;
        visitDevice(node, joinPath(devicePath, name), ownSpace ?? space, ownSpace ? offset : address + offset);
        continue;
      }
      for (const { start, bits } of listBitSpans(node))
        intervals.push({ start: 8 * address + start, end: 8 * address + start + bits, field: node, devicePath });
    }
  };
  visitDevice(map, '', '', 0);
  return [...intervalsBySpace.values()];
}

function* findOverlappingPairs(intervals: readonly Interval[]): Generator<readonly [Interval, Interval]> {
  let active: Interval[] = [];
  for (const interval of intervals.toSorted((a, b) => a.start - b.start)) {
    active = active.filter(({ end }) => end > interval.start);
    for (const other of active) yield [other, interval];
    active.push(interval);
  }
}

/** Sets `overlap` on the fields of the unfolded `map` that share bits. Returns a note for each overlapping device. */
export function markOverlaps(map: MapNode): ReviewNote[] {
  const overlappingFields = new Set<MapNode>();
  const notes = new Map<string, ReviewNote>();
  for (const [first, second] of listIntervalsBySpace(map).flatMap((intervals) => [
    ...findOverlappingPairs(intervals),
  ])) {
    const fields = [first.field, second.field];
    const accesses = fields.map(getAccess).sort().join();
    if (accesses === 'ro,wo' || fields.some(({ overlap }) => overlap)) continue;
    for (const field of fields) overlappingFields.add(field);
    if (first.devicePath === second.devicePath) {
      // Rogue does not verify the bits that a read-write field shares with a read-only or write-only field.
      if (accesses === 'ro,rw' || accesses === 'rw,wo')
        fields.find((field) => getAccess(field) === 'rw')!.volatile = true;
    } else {
      const message = `Its registers overlap those of ${first.devicePath || 'the top device'}`;
      notes.getOrInsert(second.devicePath, { path: second.devicePath, message });
    }
  }
  for (const field of overlappingFields) field.overlap = true;
  return [...notes.values()];
}
