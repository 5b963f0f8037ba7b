// Position and the decoder's Phase advance together, and PositionReset changes only Position. Their difference,
// modulo 4, therefore detects three of four resets, by any program.
import type { Node } from '../../../tree/model/index.ts';

/** Number of consecutive samples that must match. Vibration across an encoder edge can corrupt a single sample. */
const SAMPLE_COUNT = 8;

async function samplePhaseOffset(counter: Node): Promise<number | undefined> {
  const position = counter.node<number>('Position');
  const counts = await position.get();
  const phase = await counter.node<number>('Phase').get();
  return counts === (await position.get()) ? (counts - phase) & 3 : undefined;
}

/**
 * Returns (Position - Phase) mod 4, or undefined if the axis is moving. Returns early if the first sample equals
 * `expectedOffset`.
 */
export async function measurePhaseOffset(counter: Node, expectedOffset?: number): Promise<number | undefined> {
  // One register read takes about 0.5 s on an HDL simulator.
  if (counter.tree.clock.isSimulated) return undefined;
  const offset = await samplePhaseOffset(counter);
  if (offset === undefined || offset === expectedOffset) return offset;
  for (let index = 1; index < SAMPLE_COUNT; index++) {
    if ((await samplePhaseOffset(counter)) !== offset) return undefined;
  }
  return offset;
}
