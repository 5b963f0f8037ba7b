import { suppressWarnings } from '../../tree/base/warnings.ts';

const SIGHUP = 1;
/** `struct sigaction` of glibc and musl on x86-64. */
const SIGACTION = { bytes: 152, flagsOffset: 136 };
const SA_RESTORER = 0x0400_0000;

/**
 * Whether this process was started with SIGHUP ignored, as by `nohup`. Call it before any SIGHUP handler is installed.
 *
 * Node resets an ignored signal to its default action at start-up, and does not modify the other signals. On x86-64 the
 * C library adds SA_RESTORER to every action that it sets, and exec clears that flag, so the flag records the reset.
 * Other platforms use `$_`, which the shell sets to the program that it ran.
 */
export function wasHangupIgnored(): boolean {
  const flags = process.platform === 'linux' && process.arch === 'x64' ? suppressWarnings(readHangupFlags) : undefined;
  return flags === undefined ? /(^|\/)nohup$/.test(process.env['_'] ?? '') : (flags & SA_RESTORER) !== 0;
}

/** Returns SIGHUP's `sa_flags`, or undefined without `node:ffi`, which loads in 1 ms (koffi takes at least 15 ms). */
function readHangupFlags(): number | undefined {
  try {
    using libc = process
      .getBuiltinModule('node:ffi')
      .dlopen(null, { sigaction: { arguments: ['i32', 'pointer', 'pointer'], return: 'i32' } });
    const action = Buffer.alloc(SIGACTION.bytes);
    return libc.functions.sigaction(SIGHUP, 0n, action) === 0 ? action.readUInt32LE(SIGACTION.flagsOffset) : undefined;
  } catch {
    return undefined;
  }
}
