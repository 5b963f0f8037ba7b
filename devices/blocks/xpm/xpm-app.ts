import { HARMLESS, RO, at, counter, derived, device, times, uint, withResources } from '../../../tree/model/index.ts';
import { GROUP_COUNT } from '../../timing/partition-word.ts';
import { XPM_MERGE_GROUPS_OFFSET, XPM_SIGNATURE_OFFSET } from '../../timing/slow-update-and-l1.ts';
import { defineMergeSupport } from '../common/merge-support.ts';
import {
  defineUnimplementedField,
  group,
  defineGroupRegisters,
  jitterCleaner,
  defineLink,
  defineLinkRegisters,
} from './xpm-banks.ts';
import { listChangedGroups, formatGroupResourceName, formatLinkResourceName } from './xpm-resources.ts';
import { defineStepRegisters } from './xpm-steps.ts';
import { type XpmVariant, hasFeature } from './xpm-variant.ts';

export const XPM_REGISTER_CLOCK_HZ = 104_166_666;

const SELECTOR = { ...HARMLESS, reset: 0, config: false } as const;
const TRANSIENT = { reset: 0, config: false } as const;
const defineGeneric = (bit: number, bits: number, description: string) =>
  uint(0x300, description, { ...RO, bit, bits });
const defineGroupStrobe = (offset: number, description: string) =>
  uint(offset, `${description}: a bit for each group. It reads 0`, {
    bits: 8,
    effect: 'strobe',
    resources: listChangedGroups,
  });

const UPSTREAM_ADDRESS = 'Address of the upstream XPM, or all ones';

function defineAddressRegisters(variant: XpmVariant) {
  if (hasFeature(variant, 'addressReadBack')) {
    return {
      paddr: uint(0x00, 'Address that the links broadcast', { config: false }),
      UpstreamAddress: uint(0x0c, UPSTREAM_ADDRESS, RO),
    };
  }
  return {
    paddr: uint(
      0x00,
      'Write: the address that the links broadcast. Read: the address of the upstream XPM, or all ones',
      {
        volatile: true,
        config: false,
      },
    ),
    UpstreamAddress: derived(UPSTREAM_ADDRESS, ['paddr'], (address: number) => address, { type: 'uint', format: 'x' }),
  };
}

/** l2si-xpm's XpmReg. */
export const defineXpmApp = (links: number, variant: XpmVariant) =>
  device('Readout groups, and the links that carry their triggers', {
    Group: times(GROUP_COUNT, (index) =>
      at(0, group, { bank: { selector: 'partition', index }, resources: [formatGroupResourceName(index)] }),
    ),
    Link: times(links, (index) =>
      at(0, defineLink(variant), { bank: { selector: 'link', index }, resources: [formatLinkResourceName(index)] }),
    ),
    numddc: defineGeneric(0, 8, 'Number of destination diagnostics'),
    numseq: defineGeneric(8, 8, 'Number of sequencers'),
    numdslinks: defineGeneric(16, 8, 'Number of downstream links'),
    numbplinks: defineGeneric(24, 4, "Despite its name, the width of a sequencer's address"),
    axilfreq: uint(0x304, 'Register clock frequency, in Hz', { ...RO, reset: XPM_REGISTER_CLOCK_HZ }),
    statintv: uint(0x308, 'Interval of the pattern statistics', { ...RO, reset: 8 }),
    ...defineAddressRegisters(variant),
    partition: uint(0x04, 'Selects the group that the unbanked registers address', {
      ...SELECTOR,
      bits: 4,
      max: GROUP_COUNT - 1,
    }),
    link: uint(0x04, 'Selects the link that the unbanked registers address. It has 5 bits, not 6', {
      ...SELECTOR,
      bit: 4,
      bits: 5,
    }),
    linkDebug: uint(0x04, 'The link that the ring buffer captures', { ...SELECTOR, bit: 10, bits: 4 }),
    amc: uint(0x04, 'Selects the AMC that amcPLL addresses', { ...SELECTOR, bit: 16 }),
    inhibit: uint(0x04, 'Selects a programmable inhibit', { ...SELECTOR, bit: 20, bits: 2 }),
    tagStream: defineUnimplementedField(0x04, 24, 1),
    usRxEnable: uint(0x04, 'Built for upstream timing. Read-only in the firmware', { ...RO, bit: 25 }),
    cuRxEnable: uint(0x04, 'Built for copper-linac timing. Read-only in the firmware', { ...RO, bit: 26 }),
    ...withResources(({ bankIndex }) => [formatLinkResourceName(bankIndex)], defineLinkRegisters(variant, 'link')),
    amcPLL: at(0x14, jitterCleaner),
    mmcmRst: defineUnimplementedField(0x28, 0, 1),
    mmcmLock: defineUnimplementedField(0x2c, 0, 1),
    l0Reset: uint(0x18, 'The firmware overrides it: use groupL0Reset', { ...TRANSIENT, bit: 0, volatile: true }),
    ...withResources(({ bankIndex }) => [formatGroupResourceName(bankIndex)], defineGroupRegisters('partition')),
    commonL0Delay: uint(0x24, 'Common L0 delay. The common group makes its L0 decision one bucket later', {
      bits: 8,
      reset: 99,
    }),
    l0HoldReset: uint(0x68, 'Holds every group in reset', { ...TRANSIENT, bit: 0, effect: 'level' }),
    msgPayl: defineUnimplementedField(0x74, 0, 32),
    pattRateSel: uint(0x90, 'The rate that starts each round of pattern statistics', { bits: 16 }),
    inhTmCnt: defineUnimplementedField(0x120, 0, 1024),
    monStreamPeriod: uint(0x1a0, 'Monitor packet period, in clock cycles', { bits: 27, reset: XPM_REGISTER_CLOCK_HZ }),
    monStreamEnable: uint(0x1a0, 'Sends monitor packets', { bit: 31, reset: 0 }),
    monStreamCount: uint(0x1a4, 'Clock cycles since the last monitor packet', { ...RO, bits: 27 }),
    monStreamIndex: uint(0x1a8, 'The word being sent', { ...RO, bits: 10 }),
    monStreamBusy: uint(0x1a8, 'A packet is being sent', { ...RO, bit: 31 }),
    monStreamId: counter(0x1ac, 'Number of monitor packets sent', { format: 'x' }),
    groupL0Reset: defineGroupStrobe(0x200, 'Resets the counters'),
    groupL0Enable: defineGroupStrobe(0x204, 'Enables triggers'),
    groupL0Disable: defineGroupStrobe(0x208, 'Disables triggers'),
    groupMsgInsert: defineGroupStrobe(0x20c, 'Sends msgHdr'),
    ...defineStepRegisters(variant),
    SlowUpdateAndL1: device(
      'Sends a SlowUpdate and an L1Accept in one bucket, if the firmware supports merging',
      {
        ...defineMergeSupport(XPM_SIGNATURE_OFFSET).nodes,
        Groups: uint(XPM_MERGE_GROUPS_OFFSET, 'Mask of the groups with merging enabled', {
          bits: 8,
          reset: 0,
          resources: listChangedGroups,
        }),
      },
      { indirect: true, config: false },
    ),
  });
