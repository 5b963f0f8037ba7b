// Detects the processes of this host that have a file open for writing, whichever program they run.
import { type Stats, closeSync, constants, openSync, readFileSync, readdirSync, statSync, statfsSync } from 'node:fs';
import { constants as osConstants } from 'node:os';
import { RefusedError } from '../../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { importNativePackage } from '../../../tree/transport/native.ts';

const F_SETLEASE = 1024;
const F_RDLCK = 0;
const NFS_SUPER_MAGIC = 0x6969;

const getFileId = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

/** Returns undefined if `read` fails: the process or descriptor is gone, or belongs to another user. */
function tryReadProc<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function isOpenForWriting(pid: string, descriptor: string): boolean {
  const info = tryReadProc(() => readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'latin1')) ?? '';
  const flags = parseInt(/^flags:\s*(\d+)/m.exec(info)?.[1] ?? '0', 8);
  return (flags & (constants.O_WRONLY | constants.O_RDWR)) !== 0;
}

/** Returns the pid of a writer of `path`, among the processes whose descriptors this user may list. */
function findVisibleWriter(path: string): string | undefined {
  const fileId = getFileId(statSync(path));
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    for (const descriptor of tryReadProc(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const openFileId = tryReadProc(() => getFileId(statSync(`/proc/${pid}/fd/${descriptor}`)));
      if (openFileId === fileId && isOpenForWriting(pid, descriptor)) return pid;
    }
  }
  return undefined;
}

/**
 * Returns the errno of a request for a read lease, or 0. The kernel denies the lease with EAGAIN while any process has
 * the file open for writing, including a process of another user or container.
 */
async function probeReadLease(path: string): Promise<number> {
  const { default: koffi } = await importNativePackage('koffi', () => import('koffi'));
  const fcntl = koffi.load(null).func('int fcntl(int, int, ...)');
  // If a process opens the file during the lease, the kernel sends SIGIO, whose default action is to terminate.
  const ignoreSignal = (): void => {};
  process.on('SIGIO', ignoreSignal);
  const descriptor = openSync(path, 'r');
  try {
    return fcntl(descriptor, F_SETLEASE, 'int', F_RDLCK) === 0 ? 0 : koffi.errno();
  } finally {
    closeSync(descriptor);
    process.off('SIGIO', ignoreSignal);
  }
}

/** Throws a RefusedError if a process is writing any of `paths`, or if that cannot be ruled out. */
export async function assertNoWriter(paths: readonly string[]): Promise<void> {
  const createWriterError = (path: string, writer: string): RefusedError =>
    new RefusedError(
      `${escapeControlCharacters(path)} is open for writing in ${writer}. Stop the recording before repairing it.`,
    );
  for (const path of paths) {
    const errno = await probeReadLease(path);
    if (errno === 0) continue;
    const pid = findVisibleWriter(path);
    if (pid) throw createWriterError(path, `pid ${pid}`);
    // NFS also reports EAGAIN when the server has not delegated the file, so there the result has no meaning.
    if (errno === osConstants.errno.EAGAIN && statfsSync(path).type !== NFS_SUPER_MAGIC)
      throw createWriterError(path, 'a process of another user or container');
    if (errno === osConstants.errno.EACCES) {
      throw new RefusedError(
        `Cannot check whether ${escapeControlCharacters(path)} is being written, since uid ${statSync(path).uid} owns it. Repair it as that user.`,
      );
    }
  }
}
