import type { Block } from '../../tree/emulation/block.ts';
import type { Wire } from '../../tree/emulation/wire.ts';
import { GROUP_COUNT } from '../timing/partition-word.ts';
import type { TimingSource } from '../blocks/xpm/timing-source.model.ts';
import { getXpmAddress } from '../blocks/xpm/xpm-bring-up.ts';
import type { Wiring } from './wiring.ts';

export const NO_ADDRESS = 0xffff_ffff;
const POWER_UP_PARTITION_DELAY = 100;

/**
 * Returns a predicate for signal presence on XPM link `link`. `onSignalChange` is called when the signal state may have
 * changed.
 */
export function connectTimingFiber(
  wiring: Wiring,
  link: number,
  fiber: Wire,
  onSignalChange: () => void,
): () => boolean {
  const sending = wiring.xpm?.app.endpoints[link].sending;
  fiber.onChange(onSignalChange);
  sending?.onChange(onSignalChange);
  return () => fiber.on && (sending?.on ?? true);
}

/** Returns the RxId of a board on XPM link `link`. The firmware accepts only a word whose top four bits are set. */
export function getLinkAddress(wiring: Wiring, link: number): number {
  const word = (((wiring.xpm?.address ?? getXpmAddress(1)) << 4) | link) >>> 0;
  return word >>> 28 === 0xf ? word : NO_ADDRESS;
}

interface AlignerInput {
  readonly source?: TimingSource;
  readonly id: number;
  /** Index of the group whose delay applies to all groups. Set for XpmMini, which has only one group. */
  readonly delayGroup?: number;
}

/**
 * Models an XpmMessageAligner. `getInput` returns the receiver's current input, which has no `source` in a rig with
 * no XPM.
 */
export function attachAlignerModel(block: Block, getInput: () => AlignerInput | undefined): void {
  block.setValueProvider('RxId', () => getInput()?.id ?? NO_ADDRESS);
  for (let group = 0; group < GROUP_COUNT; group++) {
    block.setValueProvider(`PartitionDelay[${group}]`, () => {
      const input = getInput();
      if (!input) return 0;
      if (!input.source) return POWER_UP_PARTITION_DELAY;
      return input.source.core.groups[input.delayGroup ?? group].delay + 1;
    });
  }
}
