import { constants } from 'node:fs';
import { getSystemErrorName } from 'node:util';
import { LinkLostError, UnavailableError } from '../../base/errors.ts';
import { escapeControlCharacters } from '../../base/text.ts';
import * as abi from './datadev-abi.ts';
import { DestinationHeldError } from './destination-held.ts';
import type { Libc } from './libc.ts';
import { Poller } from './poller.ts';

/** Close-on-exec flag. A child process that inherited the descriptor would retain its destination claims. */
const O_CLOEXEC = 0x8_0000;
/** O_NONBLOCK and O_NOCTTY apply only if the path is mistakenly a terminal. */
const OPEN_FLAGS = constants.O_RDWR | O_CLOEXEC | constants.O_NONBLOCK | constants.O_NOCTTY;

/**
 * Creates the error for a failed `action`. The driver returns EPERM for nearly every failure, and writes the reason to
 * the kernel log.
 */
export function createDriverError(libc: Libc, action: string): LinkLostError {
  return new LinkLostError(
    `The datadev driver failed to ${action} (${libc.getErrnoName()}). See dmesg for its reason.`,
  );
}

function createOpenError(device: string, code: string): UnavailableError {
  if (code === 'ENOENT' || code === 'ENXIO' || code === 'ENODEV') {
    return new UnavailableError(
      `There is no card at ${device}. "scamp discover" lists this host's cards. If there are none, check that ` +
        '"lspci -d 1a4a:2030" shows the card and that the datadev module is loaded ("lsmod | grep datadev").',
    );
  }
  if (code === 'EACCES' || code === 'EPERM') {
    return new UnavailableError(
      `You have no permission to open ${device}; even monitoring requires read and write access. Join the group that ` +
        `"ls -l ${device}" shows, or ask an administrator for "chmod 666 ${device}".`,
    );
  }
  if (code === 'ENOMEM') {
    return new UnavailableError(
      `Cannot open ${device} (ENOMEM): the driver could not allocate its tables, which require 60 bytes for each buffer ` +
        '(cfgRxCount of the datadev module). Free memory on the host, or close other programs that use the card.',
    );
  }
  return new UnavailableError(`Cannot open ${device} (${code}). A card's device path has the form /dev/datadev_0.`);
}

/**
 * An open file descriptor of the datadev driver. Opening it claims no destination and has no side effect on the card.
 */
export class Descriptor {
  readonly libc: Libc;
  readonly fd: number;
  readonly geometry: abi.Geometry;
  /** The descriptor's poller, which is valid only in the thread that opened the descriptor. */
  readonly poller: Poller;
  /** The escaped device path, for error messages. */
  private readonly device: string;
  private readonly registerStruct = new Uint32Array(abi.RegisterStruct.words);
  private readonly writeStruct = new Uint32Array(abi.WriteStruct.words);
  /** Staging buffer for the frame being sent. The write struct requires a stable address. */
  private stagingBuffer: Uint8Array | undefined;
  private pendingFreeCount: Promise<number> | undefined;

  static async open(libc: Libc, path: string): Promise<Descriptor> {
    const device = escapeControlCharacters(path);
    const fd = await libc.openAsync(path, OPEN_FLAGS);
    if (fd < 0) throw createOpenError(device, getSystemErrorName(fd));
    const version = libc.ioctl(fd, abi.Ioctl.version, null);
    if (version === abi.API_VERSION) return new Descriptor(libc, device, fd);
    await libc.closeAsync(fd);
    throw new UnavailableError(
      version <= 0
        ? `${device} is not a device of the datadev driver. "scamp discover" lists this host's cards.`
        : `The driver of ${device} has API version ${version}, and scamp requires version ${abi.API_VERSION}. ` +
            'Load a datadev module with that version, such as that of aes-stream-drivers 8.3.1.',
    );
  }

  private constructor(libc: Libc, device: string, fd: number) {
    this.libc = libc;
    this.device = device;
    this.fd = fd;
    this.poller = new Poller(libc, fd);
    this.geometry = {
      bufferBytes: libc.ioctl(fd, abi.Ioctl.bufferSize, null),
      transmitCount: libc.ioctl(fd, abi.Ioctl.transmitCount, null),
      receiveCount: libc.ioctl(fd, abi.Ioctl.receiveCount, null),
    };
  }

  /**
   * Returns the number of free receive buffers; at 0, no destination can receive a frame. Concurrent callers share one
   * ioctl, because it is slow.
   */
  countFreeReceiveBuffers(): Promise<number> {
    return (this.pendingFreeCount ??= this.libc
      .ioctlAsync(this.fd, abi.Ioctl.receiveInHardware, null)
      .finally(() => (this.pendingFreeCount = undefined)));
  }

  /** Throws if the driver has no buffers for `direction`, which is a valid configuration for register-only use. */
  assertHasBuffers(direction: 'receive' | 'transmit'): void {
    if (this.geometry[`${direction}Count`] > 0) return;
    throw new UnavailableError(
      `${this.device} has no ${direction} buffers. Load the datadev module with ` +
        `${direction === 'receive' ? 'cfgRxCount' : 'cfgTxCount'} above 0.`,
    );
  }

  /** Claims `destination`. A descriptor can claim only once, and holds the claim until it is closed. */
  claim(destination: abi.Destination): void {
    const destinationId = abi.encodeDestination(destination);
    const mask = new Uint8Array(abi.CLAIM_MASK_BYTES);
    mask[destinationId >> 3] = 1 << (destinationId & 7);
    if (this.libc.ioctl(this.fd, abi.Ioctl.claim, mask) === 0) return;
    throw new DestinationHeldError(
      `Lane ${destination.lane}, VC ${destination.channel} of ${this.device} is held by another program, such as a ` +
        `running DAQ or devGui ("sudo fuser -v ${this.device}" lists them). Stop that program, or share its tree ` +
        'through "scamp serve". The registers of the card itself can still be read.',
    );
  }

  readRegister(address: number): number {
    this.registerStruct[abi.RegisterStruct.address] = address;
    if (this.libc.ioctl(this.fd, abi.Ioctl.readRegister, this.registerStruct) < 0) {
      throw createDriverError(this.libc, 'read a register');
    }
    return this.registerStruct[abi.RegisterStruct.value];
  }

  writeRegister(address: number, word: number): void {
    this.registerStruct[abi.RegisterStruct.address] = address;
    this.registerStruct[abi.RegisterStruct.value] = word;
    if (this.libc.ioctl(this.fd, abi.Ioctl.writeRegister, this.registerStruct) < 0) {
      throw createDriverError(this.libc, 'write a register');
    }
  }

  /**
   * Sends `frame`, which must not exceed the buffer size. Returns false without sending if no transmit buffer is free.
   */
  send(destination: abi.Destination, frame: Uint8Array, flags: number): boolean {
    const { libc, writeStruct } = this;
    if (!this.stagingBuffer) {
      this.assertHasBuffers('transmit');
      this.stagingBuffer = Buffer.allocUnsafeSlow(this.geometry.bufferBytes);
      new BigUint64Array(writeStruct.buffer)[abi.WriteStruct.data] = libc.getAddress(this.stagingBuffer);
    }
    this.stagingBuffer.set(frame);
    writeStruct[abi.WriteStruct.destination] = abi.encodeDestination(destination);
    writeStruct[abi.WriteStruct.flags] = flags & 0xffff;
    writeStruct[abi.WriteStruct.length] = frame.length;
    const sent = libc.write(this.fd, writeStruct, writeStruct.byteLength);
    if (sent < 0) throw createDriverError(libc, 'send a frame');
    return sent > 0;
  }

  async close(): Promise<void> {
    this.poller.close();
    await this.pendingFreeCount;
    await this.libc.closeAsync(this.fd);
  }
}
