export const STATES = [
  'reset',
  'unallocated',
  'allocated',
  'connected',
  'configured',
  'starting',
  'paused',
  'running',
] as const;
export type State = (typeof STATES)[number];

/** The transition at index i leads from state i to state i + 1, or in the reverse direction. */
export const UP_TRANSITIONS = ['rollcall', 'alloc', 'connect', 'configure', 'beginrun', 'beginstep', 'enable'] as const;
export const DOWN_TRANSITIONS = [
  'reset',
  'dealloc',
  'disconnect',
  'unconfigure',
  'endrun',
  'endstep',
  'disable',
] as const;
export type Step = (typeof UP_TRANSITIONS)[number] | (typeof DOWN_TRANSITIONS)[number];

export const COLLISIONS = ['auto', 'merge', 'preempt', 'yield'] as const;
export type Policy = Exclude<(typeof COLLISIONS)[number], 'auto'>;

export const isRunActive = (state: State): boolean => STATES.indexOf(state) > STATES.indexOf('configured');
