import { statSync } from 'node:fs';
import type { Cancel, Clock } from '../../base/clock.ts';
import { BusError, LinkLostError, asScampError } from '../../base/errors.ts';
import { formatHexWord } from '../../base/text.ts';
import { ConnectionLifecycle } from '../connection-lifecycle.ts';
import type { Bus, LinkStatus } from '../link.ts';
import { isRemovedFromBus, readImageName } from './card-registers.ts';
import { Descriptor } from './descriptor.ts';
import type { Libc } from './libc.ts';

/** The lowest accessible register address. The driver denies access to the DMA engine's registers below it. */
const FIRST_ADDRESS = 0x1_0000;
const END_ADDRESS = 0x100_0000;
const POLL_INTERVAL_MS = 100;

/**
 * Hint for a PCIe remove, which frees the driver's state even while descriptors are open. Closing one afterwards can
 * crash the kernel.
 */
const STOP_HINT = 'Stop scamp and every other program that uses the card before a PCIe remove or rescan.';
const REMOVED_MESSAGE = `The card was removed from the PCIe bus while it was open; check dmesg for a kernel fault. ${STOP_HINT}`;
const ALL_ONES_MESSAGE =
  'The card does not respond on PCIe: its registers read as all ones, as they do after its FPGA is reloaded. ' +
  `Remove it and rescan the PCIe bus, or reboot the host. ${STOP_HINT}`;

/**
 * Accesses a PCIe card's registers and monitors its presence. It claims no DMA destination, so it can be used while a
 * DAQ runs.
 */
export class Card implements Bus {
  readonly maxWords = 1024;
  readonly depth = 1;
  readonly status: LinkStatus;
  readonly path: string;
  readonly clock: Clock;
  imageName = '';
  private readonly libc: Libc;
  private readonly pollListeners = new Set<() => void>();
  /**
   * Manages the descriptor. It is closed while the card is disconnected, because an open descriptor prevents reloading
   * the kernel module.
   */
  private readonly lifecycle: ConnectionLifecycle<Descriptor>;
  private inode: number | undefined;
  private cancelPoll: Cancel | undefined;

  /** Opens the card. If it is present but unresponsive, its link status is down. */
  static async open(libc: Libc, path: string, clock: Clock): Promise<Card> {
    const card = new Card(libc, path, clock);
    try {
      await card.lifecycle.connect();
    } catch (error) {
      if (!(error instanceof LinkLostError)) throw error;
      card.handleLinkLoss(error);
    }
    return card;
  }

  private constructor(libc: Libc, path: string, clock: Clock) {
    this.libc = libc;
    this.path = path;
    this.clock = clock;
    this.lifecycle = new ConnectionLifecycle(clock, {
      open: (accept) => this.openAndIdentifyCard().then(accept),
      release: (descriptor) => {
        this.cancelPoll?.();
        return descriptor.close();
      },
      onConnected: () => {
        this.schedulePoll();
        this.status.regain();
      },
    });
    this.status = this.lifecycle.status;
  }

  read(address: number, count: number): Uint32Array {
    const descriptor = this.getDescriptorForRange(address, count);
    const words = new Uint32Array(count);
    try {
      for (let index = 0; index < count; index++) words[index] = descriptor.readRegister(address + 4 * index);
      // If the card is removed during the read, every later word is all ones.
      if (words[count - 1] === 0xffff_ffff) this.assertCardPresent(descriptor);
    } catch (error) {
      throw this.diagnoseFailure(error, descriptor);
    }
    return words;
  }

  write(address: number, words: Uint32Array): void {
    const descriptor = this.getDescriptorForRange(address, words.length);
    try {
      for (let index = 0; index < words.length; index++) descriptor.writeRegister(address + 4 * index, words[index]);
    } catch (error) {
      throw this.diagnoseFailure(error, descriptor);
    }
  }

  /** Opens an additional descriptor, for a destination. */
  openDescriptor(): Promise<Descriptor> {
    return Descriptor.open(this.libc, this.path);
  }

  async isOutOfReceiveBuffers(): Promise<boolean> {
    return (await this.lifecycle.current?.countFreeReceiveBuffers()) === 0;
  }

  /** Registers `listener`, which is called after each successful presence check and may read registers. */
  addPollListener(listener: () => void): Cancel {
    this.pollListeners.add(listener);
    return () => this.pollListeners.delete(listener);
  }

  /**
   * Checks that the card is present. Runs every POLL_INTERVAL_MS, because the driver does not report the loss of a card
   * or a lane.
   */
  checkPresence(): void {
    const descriptor = this.lifecycle.current;
    if (!descriptor) return;
    try {
      this.assertCardPresent(descriptor);
      for (const listener of this.pollListeners) listener();
    } catch (error) {
      this.handleLinkLoss(error);
    }
  }

  close(): Promise<void> {
    return this.lifecycle.close();
  }

  private assertCardPresent(descriptor: Descriptor): void {
    // A rescan creates a new device file. The old descriptors may then work again, but without their claims.
    if (this.readInode() !== this.inode) throw new LinkLostError(REMOVED_MESSAGE);
    if (isRemovedFromBus(descriptor)) throw new LinkLostError(ALL_ONES_MESSAGE);
  }

  /**
   * Determines the cause of a failed access. The driver returns EPERM both for a removed card and for an address beyond
   * a BAR of under 16 MiB.
   */
  private diagnoseFailure(error: unknown, descriptor: Descriptor): unknown {
    try {
      this.assertCardPresent(descriptor);
    } catch (cause) {
      return this.handleLinkLoss(cause);
    }
    return new BusError(
      `${asScampError(error).reason} The card is present, so the address is probably beyond its BAR0.`,
    );
  }

  private readInode(): number | undefined {
    return statSync(this.path, { throwIfNoEntry: false })?.ino;
  }

  private async openAndIdentifyCard(): Promise<Descriptor> {
    const descriptor = await this.openDescriptor();
    try {
      if (isRemovedFromBus(descriptor)) throw new LinkLostError(ALL_ONES_MESSAGE);
      this.imageName = readImageName(descriptor);
      this.inode = this.readInode();
    } catch (error) {
      await descriptor.close();
      throw error;
    }
    return descriptor;
  }

  private schedulePoll(): void {
    const pollCard = (): void => {
      this.schedulePoll();
      this.checkPresence();
    };
    this.cancelPoll = this.clock.after(POLL_INTERVAL_MS, pollCard, { background: true });
  }

  private handleLinkLoss(error: unknown): unknown {
    this.lifecycle.reconnect(asScampError(error).reason);
    return error;
  }

  private getDescriptorForRange(address: number, count: number): Descriptor {
    if (address % 4 !== 0 || address < FIRST_ADDRESS || address + 4 * count > END_ADDRESS) {
      throw new BusError(
        `A card's register addresses are multiples of 4 from ${formatHexWord(FIRST_ADDRESS)} to ${formatHexWord(END_ADDRESS - 4)}; ` +
          `received ${count} words at ${formatHexWord(address)}. ` +
          'Check that the map is that of the card, and not of a board on one of its lanes.',
      );
    }
    return this.lifecycle.requireConnection();
  }
}
