// The parts of an XPM that a run claims: its readout groups, and the links to its receivers.
import type { PendingWrite, Resources } from '../../../tree/model/resources.ts';
import { GROUP_COUNT } from '../../timing/partition-word.ts';

export const formatGroupResourceName = (group: number): string => `group ${group}`;
export const formatLinkResourceName = (link: number): string => `link ${link}`;
/** Returns the resource name of one bit of a link's fullMask. The receivers of two runs may share a link. */
export const formatDeadTimeRouteName = (link: number, group: number): string =>
  `the dead time of group ${group} on link ${link}`;

/** Returns the indexes of the groups whose bits are set in `mask`. */
function listGroups(mask: number): number[] {
  return Array.from({ length: GROUP_COUNT }, (_, group) => group).filter((group) => mask & (1 << group));
}

/** Returns the resource names of the groups whose bits a write changes, in a register with one bit per group. */
export const listChangedGroups = ({ changedBits }: PendingWrite): string[] =>
  listGroups(changedBits).map(formatGroupResourceName);

export const listChangedRoutes = ({ changedBits, bankIndex }: PendingWrite): string[] =>
  listGroups(changedBits).map((group) => formatDeadTimeRouteName(bankIndex, group));

/** Returns the link's resource name if the write clears fullEn. Every run that shares the link sets fullEn to 1. */
export const listDisabledLink = ({ value, bankIndex }: PendingWrite): string[] =>
  value ? [] : [formatLinkResourceName(bankIndex)];

/**
 * Returns the resource function of the stepGroup register of `group`: that group, and the groups disabled when its step
 * ends.
 */
export function listStoppedGroups(group: number): Resources {
  return ({ value }) => [group, ...listGroups(value)].map(formatGroupResourceName);
}
