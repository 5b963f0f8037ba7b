import type { RunSettings } from '../request.ts';

/** A command that controls the run until it returns. Meanwhile, other commands may only stop the run. */
export interface Driver {
  readonly name: string;
  /** Description of the requester that stopped this command's run. */
  stoppedBy?: string;
}

/** The state that the commands of one RunControl share. */
export class CommandState {
  driver: Driver | undefined;
  /** The settings with which the active run was requested. */
  activeSettings: RunSettings | undefined;
  /** Message that reports a stop by another process; cleared once a command of this process has reported it. */
  unreportedStop: string | undefined;

  consumeUnreportedStop(): string | undefined {
    const message = this.unreportedStop;
    this.unreportedStop = undefined;
    return message;
  }
}
