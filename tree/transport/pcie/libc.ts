import { getSystemErrorName } from 'node:util';
import { UnavailableError } from '../../base/errors.ts';
import { importNativePackage } from '../native.ts';

type Pointer = ArrayBufferView | bigint | null;

/** A system call that runs on the thread pool. On failure it resolves to the negated errno. */
type AsyncCall<Args extends unknown[]> = (...args: Args) => Promise<number>;

export interface PollEvents {
  readonly readable: boolean;
  readonly writable: boolean;
}

export type PollListener = (status: number, events: PollEvents) => void;

export interface PollHandle {
  start(events: PollEvents, listener: PollListener): void;
  stop(): void;
  close(): void;
}

/** The system calls that access the driver. A synchronous call returns -1 on failure, and sets errno. */
export interface Libc {
  /**
   * Asynchronous, because the driver's open, close, `munmap` and some ioctls take time proportional to its buffer
   * count.
   */
  openAsync: AsyncCall<[path: string, flags: number]>;
  closeAsync: AsyncCall<[fd: number]>;
  ioctlAsync: AsyncCall<[fd: number, request: number, argument: null]>;
  munmapAsync: AsyncCall<[address: number, bytes: number]>;
  ioctl(fd: number, request: number, argument: Pointer): number;
  read(fd: number, structs: Pointer, bytes: number): number;
  write(fd: number, struct: Pointer, bytes: number): number;
  /** Returns the mapped address as a number, which represents every user-space address exactly. */
  mmap(address: number, bytes: number, protection: number, flags: number, fd: number, offset: number): number;
  getPageBytes(): number;
  /** Returns the errno name of this thread's last synchronous call, such as "EPERM". */
  getErrnoName(): string;
  /** Returns the address of `bytes`, for a pointer field. The caller must keep a reference to `bytes`. */
  getAddress(bytes: Uint8Array): bigint;
  /** Creates an ArrayBuffer over the memory at `address`. Accessing it after `munmap` crashes the process. */
  createView(address: number, bytes: number): ArrayBuffer;
  /** Polls `fd` for `events`. The process aborts if `fd` does not support polling. */
  poll(fd: number, events: PollEvents, listener: PollListener): PollHandle;
}

let loading: Promise<Libc> | undefined;

export function loadLibc(): Promise<Libc> {
  return (loading ??= bindLibc());
}

async function bindLibc(): Promise<Libc> {
  if (process.platform !== 'linux' || !process.arch.endsWith('64')) {
    throw new UnavailableError('A pcie link requires 64-bit Linux. Run scamp on the host that holds the card.');
  }
  const { default: koffi } = await importNativePackage('koffi', () => import('koffi'));
  // Resolves symbols in the process's global scope instead of libc.so, so that LD_PRELOAD overrides apply.
  const symbols = koffi.load(null);
  const ioctl = symbols.func('int ioctl(int, unsigned long, void *)');
  const bindAsyncCall =
    (call: typeof ioctl): AsyncCall<unknown[]> =>
    (...args) =>
      new Promise((resolve, reject) => {
        // koffi restores the call's errno for the duration of the callback only.
        call.async(...args, (error: unknown, result: number) =>
          error ? reject(error) : resolve(result < 0 ? -koffi.errno() : result),
        );
      });
  return {
    openAsync: bindAsyncCall(symbols.func('int open(const char *, int)')),
    closeAsync: bindAsyncCall(symbols.func('int close(int)')),
    ioctlAsync: bindAsyncCall(ioctl),
    munmapAsync: bindAsyncCall(symbols.func('int munmap(intptr_t, size_t)')),
    ioctl,
    read: symbols.func('long read(int, void *, size_t)'),
    write: symbols.func('long write(int, const void *, size_t)'),
    mmap: symbols.func('intptr_t mmap(intptr_t, size_t, int, int, int, long)'),
    getPageBytes: symbols.func('int getpagesize()'),
    getErrnoName: () => getSystemErrorName(-koffi.errno()),
    getAddress: (bytes) => koffi.address(bytes),
    createView: (address, bytes) => koffi.view(BigInt(address), bytes),
    // koffi's type declarations omit the callback's status parameter.
    poll: koffi.node.poll as unknown as Libc['poll'],
  };
}
