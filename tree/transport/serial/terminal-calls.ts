import { importNativePackage } from '../native.ts';

const TIOCEXCL = 0x540c;
const TCSANOW = 0;
/** An upper bound on the size of `struct termios`. */
const TERMIOS_BYTES = 256;

/** Terminal functions of the C library that Node does not expose. */
export interface TerminalCalls {
  /** Sets exclusive mode (TIOCEXCL): until the port is closed, only root can open it again. */
  setExclusive(descriptor: number): void;
  /** Unlocks the slave of the open /dev/ptmx descriptor `master`, and returns the slave's path. */
  unlockSlave(master: number): string;
  /** Disables echo and newline translation. */
  setRawMode(descriptor: number): void;
}

export async function loadTerminalCalls(): Promise<TerminalCalls> {
  const { default: koffi } = await importNativePackage('koffi', () => import('koffi'));
  const libc = koffi.load(null);
  const callLibc = (prototype: string, ...values: unknown[]): void => {
    if (libc.func(prototype)(...values) < 0) throw new Error(`${prototype} failed with errno ${koffi.errno()}`);
  };
  return {
    setExclusive: (descriptor) => callLibc('int ioctl(int, unsigned long)', descriptor, TIOCEXCL),
    unlockSlave(master) {
      callLibc('int unlockpt(int)', master);
      return libc.func('const char *ptsname(int)')(master) as string;
    },
    setRawMode(descriptor) {
      const termios = Buffer.alloc(TERMIOS_BYTES);
      callLibc('int tcgetattr(int, void *)', descriptor, termios);
      callLibc('void cfmakeraw(void *)', termios);
      callLibc('int tcsetattr(int, int, void *)', descriptor, TCSANOW, termios);
    },
  };
}
