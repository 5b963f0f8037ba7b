// An in-process mock of the datadev driver's system calls.
import { Ioctl, RegisterStruct } from '../../../../tree/transport/pcie/datadev-abi.ts';
import { loadLibc } from '../../../../tree/transport/pcie/libc.ts';

export const LANE_0_STATUS = 0x80_0710;
export const BOTH_LINKS_READY = 0x18;
const BUILD_STAMP = 0x2_0800;

export function createMockLibc(imageName = 'Pgp4') {
  const registers = new Map([
    [LANE_0_STATUS, BOTH_LINKS_READY],
    [BUILD_STAMP, Buffer.from(imageName).readUInt32LE()],
  ]);
  const driver = {
    registers,
    openDescriptors: new Set<number>(),
    claimMasks: [] as Uint8Array[],
    sentFrameCount: 0,
    /** If set, the result of every ioctl with that number. */
    results: new Map<number, number>([
      [Ioctl.version, 6],
      [Ioctl.bufferSize, 4096],
      [Ioctl.transmitCount, 4],
      [Ioctl.receiveCount, 4],
    ]),
    openErrno: 0,
    isRemoved: false,
  };
  let lastFd = -1;
  const libc = {
    async openAsync() {
      if (driver.openErrno) return -driver.openErrno;
      driver.openDescriptors.add(++lastFd);
      return lastFd;
    },
    closeAsync: async (fd) => driver.openDescriptors.delete(fd),
    ioctl(_, request, argument) {
      if (driver.results.has(request)) return driver.results.get(request);
      const address = argument[RegisterStruct.address];
      if (request === Ioctl.claim) driver.claimMasks.push(argument);
      else if (request === Ioctl.writeRegister) registers.set(address, argument[RegisterStruct.value]);
      else argument[RegisterStruct.value] = driver.isRemoved ? 0xffff_ffff : (registers.get(address) ?? 0);
      return 0;
    },
    write: () => ++driver.sentFrameCount,
    getAddress: () => 0n,
    getErrnoName: () => 'EPERM',
  };
  return { driver, libc };
}

/** Replaces system calls in the result of `loadLibc` for the duration of the test. */
export async function replaceSystemCalls(t, calls: object) {
  const libc = await loadLibc();
  const originalCalls = { ...libc };
  Object.assign(libc, calls);
  t.after(() => Object.assign(libc, originalCalls));
}
