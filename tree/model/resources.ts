// Resources are the parts of a board that a run can depend on. A map declares which of them each write changes.
import type { Definition } from './definition.ts';

/** Describes a pending register write. */
export interface PendingWrite {
  readonly value: number;
  /** Mask of the bits that the write changes or triggers. */
  readonly changedBits: number;
  /** The index of the selected bank member, or 0 for an unbanked register. */
  readonly bankIndex: number;
}

/** The names of the resources that a write changes, or a function that derives them from the write. */
export type Resources = readonly string[] | ((write: PendingWrite) => readonly string[]);

/** The resource that every claim on a board includes. It is the default resource of a write. */
export const WHOLE_BOARD = 'the board';

/** An option for a node that no run depends on. */
export const HARMLESS = { resources: [] } as const;

export const formatLaneResource = (lane: number): string => `lane ${lane}`;

/** An option for a node that belongs to one lane of a card. */
export const inLane = (lane: number): { resources: string[] } => ({ resources: [formatLaneResource(lane)] });

/** Declares `resources` for each member that declares none. */
export function withResources<N extends Record<string, Definition>>(resources: Resources, members: N): N {
  const applyResources = (member: Definition): Definition => ({ ...member, resources: member.resources ?? resources });
  return Object.fromEntries(Object.entries(members).map(([name, member]) => [name, applyResources(member)])) as N;
}
