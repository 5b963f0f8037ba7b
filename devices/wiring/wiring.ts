import { InputError } from '../../tree/base/errors.ts';
import { BufferPool, type DmaDestination } from '../../tree/emulation/dma-destination.ts';
import type { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
import { Wire } from '../../tree/emulation/wire.ts';
import type { Pgp4Model } from '../blocks/pgp4/pgp4.model.ts';
import { ReadHead } from '../blocks/quadrature-counter/read-head.model.ts';
import type { TimingSource } from '../blocks/xpm/timing-source.model.ts';
import type { XpmAppModel } from '../blocks/xpm/xpm-app.model.ts';
import { TriggerPath } from './trigger-path.ts';

export const DEFAULT_SCAN = { spanMicroradians: 20, microradiansPerSecond: 15 };

/** The XPM link index of each built-in receiver. `allocateXpmLink` assigns the remaining links. */
export const XpmLink = { encoder: 0, tdet: 1, plc: 2 } as const;

interface WiredXpm {
  readonly source: TimingSource;
  readonly app: XpmAppModel;
  readonly address: number;
}

/** The connections between emulated boards. A missing board is treated as fault-free. */
export class Wiring {
  readonly clock: VirtualClock;
  readonly seed: number;
  readonly path: TriggerPath;
  readonly head: ReadHead;
  readonly fibers = { pgp: new Wire(true), encoderTiming: new Wire(true), tdetTiming: new Wire(true) };
  /** True while the PGP fiber is connected and lane 0 of the card transmits. */
  readonly encoderPgpSignal = new Wire(true);
  /** DMA destination of the encoder's events: lane 0, VC 1 of the card. */
  readonly encoderEvents: DmaDestination;
  xpm: WiredXpm | undefined;
  card: { readonly lanes: readonly Pgp4Model[] } | undefined;
  private nextXpmLink = XpmLink.plc + 1;

  constructor(clock: VirtualClock, seed: number) {
    this.clock = clock;
    this.seed = seed;
    this.path = new TriggerPath(clock);
    this.encoderEvents = this.path.createDestination(new BufferPool());
    this.head = new ReadHead(clock);
    this.head.startScan(DEFAULT_SCAN.spanMicroradians, DEFAULT_SCAN.microradiansPerSecond);
    this.fibers.pgp.onChange(() => this.updatePgpSignal());
    this.encoderPgpSignal.onChange(() =>
      this.applyChange(() => (this.encoderEvents.isLinkDown = !this.encoderPgpSignal.on)),
    );
  }

  /** Returns the index of an unused XPM link. Throws an InputError if the XPM has none. */
  allocateXpmLink(): number {
    const linkCount = this.xpm?.app.endpoints.length ?? Infinity;
    if (this.nextXpmLink < linkCount) return this.nextXpmLink++;
    const maxBoards = linkCount - Object.keys(XpmLink).length;
    throw new InputError(
      `The emulated XPM has ${linkCount} links, which connect at most ${maxBoards} custom detector boards.`,
    );
  }

  updatePgpSignal(): void {
    this.encoderPgpSignal.on = this.fibers.pgp.on && (this.card?.lanes[0].sending.on ?? true);
  }

  /** Advances the emulation to the current time, then runs `action`. */
  applyChange(action: () => void): void {
    this.path.synchronize();
    action();
  }
}
