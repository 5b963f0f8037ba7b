import { HARMLESS, RO, device, times, uint } from '../../../tree/model/index.ts';
import { GROUP_COUNT } from '../../timing/partition-word.ts';

const MAX_PORT = 15;

/** Device type codes, stored in the most significant byte of a TxId. */
export const LinkKind = { encoder: 0xf1, tdet: 0xfb, xpm: 0xff } as const;

/** Returns true if the RxId `id` identifies an XPM port. */
export const isXpmPort = (id: number): boolean => id !== 0 && (id & 0xff) <= MAX_PORT;

export const NO_XPM =
  'No timing link to an XPM: timing is received, but RxId identifies no port. Check that the fiber comes from an XPM and not ' +
  'directly from the accelerator, and that the XPM has been brought up.';

/** l2si-core's XpmMessageAligner. */
export const messageAligner = device("Aligns each readout group's partition word with the corresponding timing frame", {
  PartitionDelay: times(GROUP_COUNT, (group) =>
    uint(4 * group, `L0Delay + 1 of group ${group}, in buckets`, {
      ...RO,
      bits: 7,
      format: 'd',
      reset: 0,
      volatile: true,
    }),
  ),
  TxId: uint(0x20, 'Link ID that this board sends to the XPM', { ...HARMLESS, reset: 0 }),
  RxId: uint(0x24, "The XPM's number in bits 23:16, and its port in 7:0", {
    ...RO,
    reset: 0xffff_ffff,
    volatile: true,
  }),
});
