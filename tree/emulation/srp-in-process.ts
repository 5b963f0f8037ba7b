import { type Bus, createSingleFrameBatch, type Receiver } from '../transport/link.ts';
import type { SrpHints } from '../transport/srp/srp-hints.ts';
import { SrpBus } from '../transport/srp/srp-bus.ts';
import type { SrpEndpoint } from '../transport/srp/srp-endpoint.ts';
import type { EmulatedBoard } from './emulated-board.ts';

const TIMEOUT_MS = 1000;
const CHECK_FAULTS = 'Check the faults injected into the emulator.';
const EMULATOR_HINTS: SrpHints = {
  noReply: CHECK_FAULTS,
  corruptReply: CHECK_FAULTS,
  firmwareReset: 'Power-cycle the emulated board, or restart the emulator.',
};

/** An SrpBus whose frames are passed synchronously to `endpoint`. */
export function createInProcessSrpBus({ clock, status }: EmulatedBoard, endpoint: SrpEndpoint): Bus {
  let receiver: Receiver;
  const send = (frame: Uint8Array): void => {
    const reply = endpoint.handleRequest(frame);
    if (reply) void receiver(createSingleFrameBatch(reply));
  };
  const stream = {
    status,
    send,
    receive: (newReceiver: Receiver) => void (receiver = newReceiver),
    close: async () => {},
  };
  return new SrpBus(stream, { clock, timeoutMs: TIMEOUT_MS, hints: EMULATOR_HINTS });
}
