// The firmware extension that sends a SlowUpdate and an L1Accept in one bucket. See docs/slow-update-and-l1.md.
import { MessageMode, Transition } from './transitions.ts';

/** Signature value, ASCII "SUL1". Firmware without the extension returns 0 or a bus error at the signature offsets. */
export const MERGE_SIGNATURE = 0x53554c31;

/** Offsets in XpmApp of the merge-enable group mask and the signature register. */
export const XPM_MERGE_GROUPS_OFFSET = 0x400;
export const XPM_SIGNATURE_OFFSET = 0x404;
/** The offset of the signature in each TriggerEventBuffer. */
export const BUFFER_SIGNATURE_OFFSET = 0x80;

/** The only `msgHdr` value that can be merged with an L1Accept. */
export const MERGING_MESSAGE = MessageMode.drop | Transition.SlowUpdate;

/** Flag in the header's control byte that marks an L1Accept merged with a SlowUpdate. */
export const CONTROL_MERGED = 0x40;

/**
 * Offset added to the recorded timestamp of a SlowUpdate, merged or standalone, so that it sorts after the L1Accept of
 * the same pulse.
 */
export const SLOW_UPDATE_OFFSET_NS = 1;
