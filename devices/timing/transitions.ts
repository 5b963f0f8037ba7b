/** Transition IDs of event headers and datagrams. The IDs up to SlowUpdate are also XPM message header values. */
export const Transition = {
  ClearReadout: 0,
  Reset: 1,
  Configure: 2,
  Unconfigure: 3,
  BeginRun: 4,
  EndRun: 5,
  BeginStep: 6,
  EndStep: 7,
  Enable: 8,
  Disable: 9,
  SlowUpdate: 10,
  L1Accept: 12,
} as const;

export type TransitionName = keyof typeof Transition;

export function getTransitionName(id: number): TransitionName | undefined {
  return (Object.keys(Transition) as TransitionName[]).find((name) => Transition[name] === id);
}

/** Bits 8:7 of the XPM's `msgHdr`: the priority of a message relative to an L1Accept and to dead time. */
export const MessageMode = {
  /** The message reserves the bucket, and is sent even during dead time. */
  forced: 0x000,
  /** The message reserves the bucket, and is dropped during dead time. */
  drop: 0x080,
  /** The message is dropped during dead time, or if the group selects the bucket for a trigger. */
  lowPriority: 0x100,
  /** The message reserves every bucket until dead time ends. */
  wait: 0x180,
} as const;

export const MESSAGE_MODE_MASK = 0x180;
export const MESSAGE_HEADER_MASK = 0x7f;

/** Message header that removes its group from the `fullMask` of every link that is not connected to an XPM. */
export const RELEASE_LINKS_HEADER = 0x20;
