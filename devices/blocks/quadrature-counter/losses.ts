/** An event that invalidates a homing. */
export interface HomingLoss {
  /** Cause of the loss, as a clause such as "the count was reset". */
  readonly cause: string;
  /** If true, runs are rejected until the axis is homed. */
  readonly isAlarm?: boolean;
}

export const LOSSES = {
  alarm: { cause: 'the read head raised its alarm', isAlarm: true },
  quadratureError: { cause: 'a quadrature error lost counts' },
  reset: { cause: 'the count was reset' },
  foreignReset: { cause: 'the count no longer matches the decoder phase, so another program has reset it' },
  polarity: { cause: 'Polarity was changed' },
  restart: { cause: 'the board has restarted' },
} as const satisfies Record<string, HomingLoss>;
