/** The troubleshooting hint for each SRP failure. Each link scheme defines one set of hints. */
export interface SrpHints {
  readonly noReply: string;
  readonly corruptReply: string;
  /** How to reset the firmware after its latched timeout. */
  readonly firmwareReset: string;
}

export const RELOAD_FPGA = 'Reload the FPGA or power-cycle the board.';
