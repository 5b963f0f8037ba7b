// The changes in l2si-xpm's history that affect mapped registers.
import type { DeviceOptions } from '../../../tree/model/definition.ts';
import { formatVersion, markUnavailable } from '../version/image-variants.ts';

export const XPM_FIRMWARE = 0x0310_0000;
/** The releases on which the whole map is available. */
export const XPM_KNOWN_VERSIONS = [XPM_FIRMWARE, 0x030e_0100, 0x030f_0000, 0x0310_0100];

/** The first firmware version that has each feature in the mapped layout. */
const FIRST_VERSIONS = {
  /** Adds the link status register at 0x50, and the common group. */
  application: 0x030b_0100,
  /** Commit ba40f6a adds the timestamp to the monitor packet. */
  monitorPacket: 0x030d_0000,
  /** Commit ff13f56 adds an XPM-specific TPGMiniReg, with ACRateDiv. */
  patternGenerator: 0x030d_0100,
  /** Commit 75b3692 adds the path timers. */
  pathTimers: 0x030d_0400,
  /** Commit 5c26e27 changes the addresses of the sequencers and their memories. */
  sequencers: 0x030e_0100,
  /** Commit 30f44ea makes `paddr` readable, and maps the upstream address at 0x0C. */
  addressReadBack: 0x0310_0100,
  /** Commit 30f44ea forces `fullEn` to 1. */
  forcedFullEnable: 0x0310_0100,
} as const;

/** Version reported by both tags v3.13.4 and 3.13.4-1, although commit 1149442 moved stepEnd between them. */
const AMBIGUOUS_STEP_END_VERSION = 0x030d_0400;

export type XpmFeature = keyof typeof FIRST_VERSIONS;

export interface XpmVariant {
  readonly missingFeatures: readonly XpmFeature[];
  /**
   * Layout of stepEnd. `word`: the 32 bits after stepGroup's word. `wide`: 40 bits, from bit 24 of stepGroup's word.
   */
  readonly stepEndLayout: 'word' | 'ambiguous' | 'wide';
}

export function getXpmVariant(version: number): XpmVariant {
  const features = Object.keys(FIRST_VERSIONS) as XpmFeature[];
  const layout = version < AMBIGUOUS_STEP_END_VERSION ? 'word' : 'wide';
  return {
    missingFeatures: features.filter((feature) => version < FIRST_VERSIONS[feature]),
    stepEndLayout: version === AMBIGUOUS_STEP_END_VERSION ? 'ambiguous' : layout,
  };
}

export const hasFeature = (variant: XpmVariant, feature: XpmFeature): boolean =>
  !variant.missingFeatures.includes(feature);

/** Returns device options that mark a block as unavailable if the firmware predates `feature`. */
export function requireFeature(variant: XpmVariant, feature: XpmFeature): DeviceOptions {
  return markUnavailable(
    !hasFeature(variant, feature) &&
      `This device requires XPM firmware ${formatVersion(FIRST_VERSIONS[feature])} or later, and this board's is older.`,
  );
}
