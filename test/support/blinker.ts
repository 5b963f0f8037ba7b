import { createTemporaryDirectory } from './programs.ts';

const BLINKER_MAP = `name: Blinker
description: Blinks
nodes:
  Period: { offset: 0, bits: 16, units: ms, reset: 5, description: Blink period, safe: true }
  Mode: { offset: 0, bit: 16, bits: 2, enum: { 0: Dark, 1: Slow }, description: Blink mode }
  Level: { offset: 4, type: int, access: ro, description: Level }
  Fire: { offset: 8, bit: 0, kind: strobe, description: Fires }
  Debug: { offset: 12, hidden: true, description: Debug }
  Lane: { offset: 0x100, description: A lane, nodes: { Errors: { offset: 0, kind: counter, description: Errors } } }
`;

/** Writes a small map into a temporary directory. `target` holds the options that emulate it. */
export function createBlinker(t) {
  const file = createTemporaryDirectory(t);
  const map = file('blinker.yml', BLINKER_MAP);
  return { file, map, target: `--sim --board ${map}` };
}
