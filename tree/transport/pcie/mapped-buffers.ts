// The driver maps one buffer per call, and the kernel never merges those mappings. They are placed contiguously in a
// reserved address range, so that one typed array views many.
import { readFile } from 'node:fs/promises';
import { UnavailableError } from '../../base/errors.ts';
import type { Geometry } from './datadev-abi.ts';
import type { Libc } from './libc.ts';

const PROT_NONE = 0;
const PROT_READ = 1;
const MAP_SHARED = 0x1;
const MAP_PRIVATE = 0x2;
const MAP_FIXED = 0x10;
const MAP_ANONYMOUS = 0x20;

/**
 * Number of mappings reserved for Node's heap, threads and libraries. V8 aborts the process if it cannot map memory.
 */
const RUNTIME_MAP_COUNT = 8192;
/**
 * Maximum number of buffers per munmap call, which holds the address-space lock and blocks every thread that allocates.
 */
const MAX_BUFFERS_PER_UNMAP = 1024;

/** The total mapping count of all streams of this process. */
let reservedMapCount = 0;

export interface AddressRange {
  /** The address of the first receive buffer. */
  readonly address: number;
  /** Unmaps the range on the thread pool. While a mapping exists, its descriptor stays open and retains its claim. */
  release(): Promise<void>;
}

/** Returns vm.max_map_count, or NaN if /proc is not mounted. */
async function readMaxMapCount(): Promise<number> {
  return Number(await readFile('/proc/sys/vm/max_map_count', 'latin1').catch(() => NaN));
}

/** Checks that the receive buffers can be mapped, and reserves their addresses. It takes constant time. */
export async function reserveAddressRange(libc: Libc, { bufferBytes, receiveCount }: Geometry): Promise<AddressRange> {
  const pageBytes = libc.getPageBytes();
  if (bufferBytes % pageBytes !== 0) {
    throw new UnavailableError(
      `The card's receive buffers cannot be mapped: cfgSize of the datadev module is ${bufferBytes}, which is not a ` +
        `multiple of the page size, ${pageBytes}.`,
    );
  }
  const maxMapCount = await readMaxMapCount();
  const requiredMapCount = reservedMapCount + receiveCount + RUNTIME_MAP_COUNT;
  if (requiredMapCount > maxMapCount) {
    throw new UnavailableError(
      `vm.max_map_count is ${maxMapCount}, and this process requires ${requiredMapCount}: each open stream maps all ` +
        `${receiveCount} receive buffers of the card. Run "sudo sysctl -w vm.max_map_count=${requiredMapCount}", ` +
        'or load the datadev module with a lower cfgRxCount.',
    );
  }
  const address = libc.mmap(0, receiveCount * bufferBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address === -1) {
    throw new UnavailableError(
      `No address space for the card's ${receiveCount} receive buffers of ${bufferBytes} bytes ` +
        `(${libc.getErrnoName()}). Check "ulimit -v".`,
    );
  }
  reservedMapCount += receiveCount;
  return {
    address,
    async release() {
      for (let firstIndex = 0; firstIndex < receiveCount; firstIndex += MAX_BUFFERS_PER_UNMAP) {
        const count = Math.min(MAX_BUFFERS_PER_UNMAP, receiveCount - firstIndex);
        await libc.munmapAsync(address + firstIndex * bufferBytes, count * bufferBytes);
      }
      reservedMapCount -= receiveCount;
    },
  };
}

/**
 * Maps the receive buffers at `address`, and returns the reason if that fails. Call it in a worker: mapping a million
 * buffers takes seconds.
 */
export function mapReceiveBuffers(libc: Libc, fd: number, geometry: Geometry, address: number): string | undefined {
  const { bufferBytes, receiveCount, transmitCount } = geometry;
  for (let index = 0; index < receiveCount; index++) {
    const offset = (transmitCount + index) * bufferBytes;
    if (libc.mmap(address + index * bufferBytes, bufferBytes, PROT_READ, MAP_SHARED | MAP_FIXED, fd, offset) === -1) {
      const code = libc.getErrnoName();
      const hint = code === 'ENOMEM' ? 'Check vm.max_map_count and free memory.' : "See dmesg for the driver's reason.";
      return `Only ${index} of the card's ${receiveCount} receive buffers could be mapped (${code}). ${hint}`;
    }
  }
  return undefined;
}
