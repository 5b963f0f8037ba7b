import { UnavailableError } from '../base/errors.ts';
import type { BoardDefinition } from '../model/definition.ts';
import { type Bus, type Link, LinkStatus } from '../transport/link.ts';
import type { Block } from './block.ts';
import type { DmaDestination } from './dma-destination.ts';
import { Registers } from './registers.ts';
import type { VirtualClock } from './virtual-clock.ts';

/** The registers of one board, and the state that its models share. */
export class EmulatedBoard {
  readonly definition: BoardDefinition;
  readonly registers: Registers;
  readonly clock: VirtualClock;
  readonly status = new LinkStatus();
  /** The DMA destinations to which the board's models send frames. */
  readonly destinations: { lane: number; channel: number; destination: DmaDestination }[] = [];
  /** Called when the link closes. Models cancel their timers here. */
  readonly closeCallbacks: (() => void)[] = [];
  /** The bus that a link uses: `registers`, unless a model adds a protocol layer. */
  bus: Bus;
  /**
   * Instance ID that makes the board's serial number unique among the host's emulators. Set before the model is
   * constructed.
   */
  instanceId = 0;

  /** @internal `hidesErrors` is true for a PCIe card, which returns no bus errors. */
  constructor(definition: BoardDefinition, clock: VirtualClock, hidesErrors = false) {
    this.definition = definition;
    this.clock = clock;
    this.bus = this.registers = new Registers(definition.map, { hidesErrors });
  }

  getBlock(path?: string): Block {
    return this.registers.getBlock(path);
  }

  restart(): void {
    this.registers.powerUp();
  }

  /** @internal */
  createLink(): Link {
    const { bus, status, destinations } = this;
    const openStream: Link['openStream'] = async (channel, lane = 0) => {
      const match = destinations.find((entry) => entry.lane === lane && entry.channel === channel);
      if (match) return match.destination.open(status);
      throw new UnavailableError(`The emulated board has no stream on lane ${lane}, VC ${channel}.`);
    };
    return {
      bus,
      status,
      openStream: destinations.length > 0 ? openStream : undefined,
      close: async () => this.closeCallbacks.splice(0).forEach((close) => close()),
    };
  }
}
