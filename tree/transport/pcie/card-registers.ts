// The registers that the link itself reads. They have the same addresses on all of SLAC's PCIe cards, and no read side
// effects.
import { escapeControlCharacters } from '../../base/text.ts';

export const FIRMWARE_VERSION = 0x2_0000;
const UP_TIME = 0x2_0008;
const BUILD_STAMP = 0x2_0800;
const BUILD_STAMP_WORDS = 64;

export const MAX_LANES = 8;
const LANE_STATUS = 0x80_0710;
const LANE_STRIDE = 0x1_0000;
const LOCAL_LINK_READY = 0x8;
const REMOTE_LINK_READY = 0x10;

interface Registers {
  readRegister(address: number): number;
}

/** Detects a removed card: PCIe reads then return all ones, which a present card never returns for both words. */
export function isRemovedFromBus(card: Registers): boolean {
  return card.readRegister(FIRMWARE_VERSION) === 0xffff_ffff && card.readRegister(UP_TIME) === 0xffff_ffff;
}

export function readImageName(card: Registers): string {
  const words = Uint32Array.from({ length: BUILD_STAMP_WORDS }, (_, index) =>
    card.readRegister(BUILD_STAMP + 4 * index),
  );
  return escapeControlCharacters(Buffer.from(words.buffer).toString().split('\0')[0].split(':')[0]);
}

/** Whether the firmware image has PGP4 lanes. In other images, the lane status addresses map to unrelated registers. */
export function hasPgp4Lanes(imageName: string): boolean {
  return /pgp4/i.test(imageName);
}

export function getLaneStatusAddress(lane: number): number {
  return LANE_STATUS + LANE_STRIDE * lane;
}

/** Returns the fault that the PGP4 status word `status` indicates, or undefined. */
export function getLaneFault(lane: number, status: number): string | undefined {
  if (!(status & LOCAL_LINK_READY)) {
    return (
      `The PGP link on lane ${lane} is down: the card's local link is not ready. Check that the board is powered and ` +
      'programmed, that its fiber is on this lane, and that both ends run at the same line rate.'
    );
  }
  if (status & REMOTE_LINK_READY) return undefined;
  return (
    `The PGP link on lane ${lane} is down in one direction: the card's local link is ready, but the remote link is ` +
    "not. Check the fiber from the card to the board, and the board's transceiver."
  );
}
