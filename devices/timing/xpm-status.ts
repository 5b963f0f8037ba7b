// Codec for the XPM's status stream: periodic monitor packets, and a notification when a step reaches its event count.
import { ExpectationError } from '../../tree/base/errors.ts';
import { GROUP_COUNT } from './partition-word.ts';

/** Virtual channel of the status stream, on lane 0 of a PCIe XPM. */
export const XPM_STATUS_CHANNEL = 1;
export const XPM_LINK_COUNT = 14;

/** The number of inhibit sources of a group. Sources 0 to 13 are the links. */
export const INHIBIT_SOURCES = 32;
export const MESSAGE_SOURCE = 27;
export const FIRST_PROGRAMMABLE_SOURCE = 28;

export interface LinkStatistics {
  readonly txResetDone: boolean;
  readonly txReady: boolean;
  readonly rxResetDone: boolean;
  readonly rxReady: boolean;
  readonly rxError: boolean;
  readonly errors: number;
  readonly wordsReceived: number;
  readonly isXpm: boolean;
  readonly remoteId: number;
}

/** Counters since the group's last reset. The five totals wrap at 2^40, and the per-source counters at 2^32. */
export interface GroupStatistics {
  readonly enabledBuckets: number;
  readonly inhibitedBuckets: number;
  readonly inputs: number;
  readonly inhibitedInputs: number;
  readonly accepts: number;
  readonly inhibitedInputsBySource: Uint32Array;
  /** Number of inhibited buckets per source, counted even while the group is disabled. */
  readonly inhibitedBucketsBySource: Uint32Array;
  readonly delayOverflows: number;
}

/** Decoded monitor packet, excluding the pattern statistics, PLL status and sequencer status. */
export interface MonitorPacket {
  readonly kind: 'monitor';
  /** Packet sequence number, which wraps at 2^16. */
  readonly number: number;
  readonly links: readonly LinkStatistics[];
  readonly groups: readonly GroupStatistics[];
  /** Frequencies in Hz of the backplane, feedback, recovered and PHY clocks, in that order. */
  readonly clocksHz: readonly number[];
  readonly address: number;
  readonly seconds: number;
  readonly nanoseconds: number;
}

export interface StepNotice {
  readonly kind: 'step';
  readonly group: number;
  readonly stepEnd: number;
}

export type XpmStatus = MonitorPacket | StepNotice;

const STEP_TYPE = 1;
const MONITOR_TYPE = 2;
const STEP_BYTES = 8;
const MONITOR_BYTES = 2784;
const LINKS_OFFSET = 4;
const LINK_BYTES = 12;
const GROUPS_OFFSET = 172;
const GROUP_BYTES = 282;
const TOTALS_OFFSET = 256;
const CLOCKS_OFFSET = 2620;
const ADDRESS_OFFSET = 2764;
const TIMESTAMP_OFFSET = 2769;
const LINK_FLAGS = ['txResetDone', 'txReady', 'rxResetDone', 'rxReady', 'rxError'] as const;
const TOTALS = ['enabledBuckets', 'inhibitedBuckets', 'inputs', 'inhibitedInputs', 'accepts'] as const;

const createArray = <T>(length: number, createElement: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => createElement(index));

/** Decodes a monitor or step packet. Returns undefined for other packet types, such as sequencer notifications. */
export function decodeXpmStatus(frame: Uint8Array): XpmStatus | undefined {
  const bytes = Buffer.from(frame.buffer, frame.byteOffset, frame.length);
  const type = bytes.length < 2 ? undefined : bytes.readUInt16LE(0);
  if (type === STEP_TYPE && bytes.length >= STEP_BYTES) {
    return { kind: 'step', group: bytes[2], stepEnd: bytes.readUIntLE(3, 5) };
  }
  if (type !== MONITOR_TYPE) return undefined;
  if (bytes.length !== MONITOR_BYTES) {
    throw new ExpectationError(
      `The XPM's monitor packet has ${bytes.length} bytes; expected ${MONITOR_BYTES}. The firmware's packet layout is unsupported.`,
    );
  }
  return {
    kind: 'monitor',
    number: bytes.readUInt16LE(2),
    links: createArray(XPM_LINK_COUNT, (link) => decodeLink(bytes.subarray(LINKS_OFFSET + link * LINK_BYTES))),
    groups: createArray(GROUP_COUNT, (group) => decodeGroup(bytes.subarray(GROUPS_OFFSET + group * GROUP_BYTES))),
    clocksHz: createArray(4, (clock) => bytes.readUInt32LE(CLOCKS_OFFSET + 4 * clock) & 0xfff_ffff),
    address: bytes.readUInt32LE(ADDRESS_OFFSET),
    nanoseconds: bytes.readUInt32LE(TIMESTAMP_OFFSET),
    seconds: bytes.readUInt32LE(TIMESTAMP_OFFSET + 4),
  };
}

function decodeLink(bytes: Buffer): LinkStatistics {
  const [low, middle, high] = createArray(3, (word) => bytes.readUInt32LE(4 * word));
  const [txResetDone, txReady, rxResetDone, rxReady, rxError] = LINK_FLAGS.map((_, bit) => Boolean((low >> bit) & 1));
  return {
    txResetDone,
    txReady,
    rxResetDone,
    rxReady,
    rxError,
    errors: (low >> 5) & 0xffff,
    wordsReceived: ((low >>> 21) | (middle << 11)) >>> 0,
    isXpm: Boolean((middle >> 21) & 1),
    remoteId: ((middle >>> 22) | (high << 10)) >>> 0,
  };
}

function decodeGroup(bytes: Buffer): GroupStatistics {
  const readPerSourceCounters = (offset: number): Uint32Array =>
    Uint32Array.from({ length: INHIBIT_SOURCES }, (_, source) => bytes.readUInt32LE(8 * source + offset));
  const [enabledBuckets, inhibitedBuckets, inputs, inhibitedInputs, accepts] = TOTALS.map((_, index) =>
    bytes.readUIntLE(TOTALS_OFFSET + 5 * index, 5),
  );
  return {
    enabledBuckets,
    inhibitedBuckets,
    inputs,
    inhibitedInputs,
    accepts,
    inhibitedInputsBySource: readPerSourceCounters(0),
    inhibitedBucketsBySource: readPerSourceCounters(4),
    delayOverflows: bytes[GROUP_BYTES - 1],
  };
}

export function encodeXpmStatus(status: XpmStatus): Uint8Array {
  if (status.kind === 'step') {
    const notice = Buffer.from([STEP_TYPE, 0, status.group, 0, 0, 0, 0, 0]);
    notice.writeUIntLE(status.stepEnd, 3, 5);
    return notice;
  }
  const bytes = Buffer.alloc(MONITOR_BYTES);
  bytes.writeUInt16LE(MONITOR_TYPE, 0);
  bytes.writeUInt16LE(status.number & 0xffff, 2);
  status.links.forEach((link, index) => encodeLink(link, bytes.subarray(LINKS_OFFSET + index * LINK_BYTES)));
  status.groups.forEach((group, index) => encodeGroup(group, bytes.subarray(GROUPS_OFFSET + index * GROUP_BYTES)));
  status.clocksHz.forEach((hz, index) => bytes.writeUInt32LE(hz, CLOCKS_OFFSET + 4 * index));
  bytes.writeUInt32LE(status.address, ADDRESS_OFFSET);
  bytes.writeUInt32LE(status.nanoseconds, TIMESTAMP_OFFSET);
  bytes.writeUInt32LE(status.seconds, TIMESTAMP_OFFSET + 4);
  return bytes;
}

function encodeLink(link: LinkStatistics, bytes: Buffer): void {
  const flags = LINK_FLAGS.reduce((word, flag, bit) => word | (Number(link[flag]) << bit), 0);
  bytes.writeInt32LE(flags | ((link.errors & 0xffff) << 5) | (link.wordsReceived << 21), 0);
  bytes.writeInt32LE((link.wordsReceived >>> 11) | (Number(link.isXpm) << 21) | (link.remoteId << 22), 4);
  bytes.writeInt32LE(link.remoteId >>> 10, 8);
}

function encodeGroup(group: GroupStatistics, bytes: Buffer): void {
  for (let source = 0; source < INHIBIT_SOURCES; source++) {
    bytes.writeUInt32LE(group.inhibitedInputsBySource[source], 8 * source);
    bytes.writeUInt32LE(group.inhibitedBucketsBySource[source], 8 * source + 4);
  }
  TOTALS.forEach((total, index) => bytes.writeUIntLE(group[total] % 2 ** 40, TOTALS_OFFSET + 5 * index, 5));
  bytes[GROUP_BYTES - 1] = group.delayOverflows;
}
