import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { constants, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { projectDirectory } from '../paths.ts';
import { DriverState } from './driver-state.ts';

const OPEN = 0x10000;
const RELEASE = 0x10001;
const READ = 0x10002;
const WRITE = 0x10003;
const MAIN_THREAD_CALL = 0x10004;
const SLOW_CALL_NAMES = ['open', 'release', 'mmap', 'munmap', 'count'];
const REQUEST_BYTES = 16;

/** The module's parameters in psdaq's tdetsim.service and kcu.service. The first needs a raised vm.max_map_count. */
export const PSDAQ_SETTINGS = {
  tdet: { transmitCount: 4, receiveCount: 1_048_572, bufferBytes: 4096, maxMapCount: 2_000_000 },
  kcu: { transmitCount: 4, receiveCount: 8188, bufferBytes: 0x10_0000 },
};

/** The defaults of the module, of the card's BAR0 and of Linux. */
const DEFAULT_OPTIONS = {
  destinations: {},
  version: 6,
  receiveCount: 1024,
  transmitCount: 1024,
  bufferBytes: 0x2_0000,
  barBytes: 0x100_0000,
  maxMapCount: 65_530,
};

/** tap options for a test that uses the mock driver. */
export const needsMockDriver = {
  skip:
    (process.platform !== 'linux' || spawnSync('gcc', ['--version']).error) && 'the mock driver needs Linux and gcc',
};

function createLibraryDirectory() {
  const source = join(projectDirectory, 'test/support/datadev/mock-driver.c');
  const digest = createHash('sha1').update(fs.readFileSync(source)).digest('hex');
  // LD_PRELOAD cannot hold a space, which the project's own path may.
  const directory = fs.mkdtempSync(join(tmpdir(), 'datadev-'));
  const cached = join(projectDirectory, 'build', `mock-driver-${digest}.so`);
  if (!fs.existsSync(cached)) {
    fs.mkdirSync(dirname(cached), { recursive: true });
    const temporary = `${cached}.${process.pid}`;
    execFileSync('gcc', [
      '-shared',
      '-fPIC',
      '-Wall',
      '-U_FORTIFY_SOURCE',
      '-o',
      temporary,
      source,
      '-ldl',
      '-lpthread',
    ]);
    fs.renameSync(temporary, cached);
  }
  fs.copyFileSync(cached, join(directory, 'mock-driver.so'));
  return directory;
}

/**
 * A card behind the mock datadev driver. A child process started with its `env` finds it at
 * /dev/datadev_0. Never wait for that child synchronously: the card runs in this process.
 *
 * `card` is a Bus that responds synchronously. `destinations` maps 256 x lane + VC to `(frame, flags) => reply | undefined`.
 * `sibling` is another mock driver, whose host this card then shares under `name`.
 */
export async function startDatadev({ sibling, name = 'datadev_0', ...overrides }) {
  const options = { ...DEFAULT_OPTIONS, ...overrides };
  const directory = sibling?.env.DATADEV_MOCK_DIRECTORY ?? createLibraryDirectory();
  const driver = new MockDriver(options, join(directory, name));
  driver.env = { ...process.env, LD_PRELOAD: join(directory, 'mock-driver.so'), DATADEV_MOCK_DIRECTORY: directory };
  driver.ownDirectory = sibling ? undefined : directory;
  if (!sibling) fs.writeFileSync(join(directory, 'max_map_count'), `${options.maxMapCount}\n`);
  await once(driver.server.listen(`${driver.device}.sock`), 'listening');
  await once(driver.pollServer.listen(`${driver.device}.poll`), 'listening');
  return driver;
}

class MockDriver extends DriverState {
  /** While true, opening gives EACCES. File modes cannot show that to root. */
  denied = false;
  server = createServer((socket) => this.#serveSocket(socket));
  /** Its sockets are never read as streams: unread bytes keep POLLOUT clear at the program's end. */
  pollServer = createServer({ pauseOnConnect: true }, (socket) => this.#acceptPollSocket(socket));
  /** The calls on a program's main thread whose cost grows with the buffer count. */
  mainThreadCalls = new Set();
  #sockets = new Set();
  #pollSockets = [];
  #discardBuffer = Buffer.alloc(0x1_0000);

  constructor(options, device) {
    super(options, fs.openSync(`${device}.buffers`, 'w+'));
    fs.ftruncateSync(this.memory, (options.transmitCount + options.receiveCount) * options.bufferBytes);
    this.device = device;
    this.plugIn();
  }

  /** As when the card is removed from the PCIe bus: the device file and all claims go. */
  unplug() {
    // Renamed, so that the next device file cannot reuse its inode.
    fs.renameSync(this.device, `${this.device}.removed`);
    this.removeCard();
  }

  plugIn() {
    this.isRemoved = false;
    fs.writeFileSync(this.device, '');
  }

  async close() {
    for (const file of this.files) this.release(file);
    for (const socket of [...this.#sockets, ...this.#pollSockets]) socket.destroy();
    await Promise.all([this.server, this.pollServer].map((server) => once(server.close(), 'close')));
    fs.closeSync(this.memory);
    if (this.ownDirectory) fs.rmSync(this.ownDirectory, { recursive: true });
  }

  #acceptPollSocket(socket) {
    socket.on('error', () => {});
    socket.write(Buffer.from(Uint32Array.of(this.#pollSockets.push(socket) - 1).buffer));
  }

  #drainSocket(socket) {
    try {
      // oxlint-disable-next-line no-underscore-dangle -- Node has no public way to read a paused socket once.
      if (!socket.destroyed) fs.readSync(socket._handle.fd, this.#discardBuffer);
    } catch (error) {
      if (error.code !== 'EAGAIN' && error.code !== 'ECONNRESET') throw error;
    }
  }

  #serveSocket(socket) {
    const peer = { socket, file: undefined };
    let pending = Buffer.alloc(0);
    this.#sockets.add(socket);
    socket.on('error', () => {});
    socket.on('close', () => {
      this.#sockets.delete(socket);
      if (peer.file) this.release(peer.file);
    });
    socket.on('data', (bytes) => {
      pending = Buffer.concat([pending, bytes]);
      if (pending.length < REQUEST_BYTES || pending.length < REQUEST_BYTES + pending.readUInt32LE(12)) return;
      const [operation, a, b] = [0, 4, 8].map((offset) => pending.readUInt32LE(offset));
      const [result, out = Buffer.alloc(0)] = this.#handleRequest(
        peer,
        operation,
        a,
        b,
        pending.subarray(REQUEST_BYTES),
      );
      pending = Buffer.alloc(0);
      socket.write(Buffer.concat([Buffer.from(Int32Array.of(result, out.length).buffer), out]));
    });
  }

  #handleRequest(peer, operation, a, b, bytes) {
    if (operation === OPEN) {
      if (this.denied) return [-constants.errno.EACCES];
      const { bufferBytes, receiveCount, transmitCount, maxMapCount } = this.options;
      const socket = this.#pollSockets[a];
      peer.file = this.open({ setReadable: () => socket.write('!'), setWritable: () => this.#drainSocket(socket) });
      return [0, Buffer.from(Uint32Array.of(bufferBytes, receiveCount + transmitCount, maxMapCount).buffer)];
    }
    if (operation === READ) return this.read(peer.file, a);
    if (operation === WRITE) return this.write(peer.file, a, b, bytes);
    if (operation === MAIN_THREAD_CALL) this.mainThreadCalls.add(SLOW_CALL_NAMES[a]);
    else if (operation === RELEASE) this.release(peer.file);
    else return this.ioctl(peer.file, operation, a, b, bytes);
    return [0];
  }
}
