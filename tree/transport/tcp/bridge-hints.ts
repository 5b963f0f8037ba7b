import { RELOAD_FPGA, type SrpHints } from '../srp/srp-hints.ts';

const SIMULATOR_OPTION_HINT = 'An HDL simulator requires simulator=true in the URL.';
const RESTART_SIMULATOR = 'Restart the simulator.';

/** Returns the troubleshooting hints for a `tcp://` link. */
export const getStreamBridgeHints = (isSimulator: boolean): SrpHints => ({
  noReply: `Check that this port is a stream bridge that carries SRPv3 (a memory bridge is tcp+mem://), and that it has no other client. ${
    isSimulator
      ? 'Check that the simulator is running, and not blocked by a channel with no client.'
      : SIMULATOR_OPTION_HINT
  }`,
  corruptReply: 'Check that this port carries SRPv3 and no other stream.',
  firmwareReset: isSimulator ? RESTART_SIMULATOR : RELOAD_FPGA,
});

/** Returns the troubleshooting hint for a reply timeout on a `tcp+mem://` link. */
export const getMemoryBridgeHint = (isSimulator: boolean): string =>
  `Check that this port is a memory bridge (a stream bridge is tcp://), and that it has no other client. ${
    isSimulator ? 'An unresponsive register blocks the bridge until the simulator restarts.' : SIMULATOR_OPTION_HINT
  }`;
