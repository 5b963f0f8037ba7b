// Fixtures for tests that drive one emulator model directly.
import { AlignedPulse } from '../../devices/blocks/xpm/timing-port.model.ts';
import { ACCEPT_FLAGS, encodeEventInfo } from '../../devices/timing/partition-word.ts';
import { BufferPool, DmaDestination } from '../../tree/emulation/dma-destination.ts';
import { Registers } from '../../tree/emulation/registers.ts';
import { LinkStatus, getFrame } from '../../tree/transport/link.ts';

export const ACCEPT_INFO = encodeEventInfo(ACCEPT_FLAGS, 0);

/** Returns the register file of `definition`, with bus accessors for fields that lie within one word. */
export function createRegisters(definition) {
  const registers = new Registers(definition);
  const block = registers.getBlock();
  function locateField(path: string) {
    const { address, definition: field } = block.getField(path);
    const shift = field.bit % 32;
    const mask = (2 ** Math.min(field.bits, 32) - 1) << shift;
    return { address: address + 4 * (field.bit >> 5), shift, mask };
  }
  function readField(path: string): number {
    const { address, shift, mask } = locateField(path);
    return (registers.read(address, 1)[0] & mask) >>> shift;
  }
  function writeFields(values: Record<string, number>): void {
    for (const [path, value] of Object.entries(values)) {
      const { address, shift, mask } = locateField(path);
      registers.write(address, Uint32Array.of((registers.read(address, 1)[0] & ~mask) | (value << shift)));
    }
  }
  return { registers, block, readField, writeFields };
}

/** Returns an open DMA destination with `freeBuffers` buffers. `drainFrames` returns and releases the queued frames. */
export function createOpenDestination(freeBuffers = 1024) {
  const pool = Object.assign(new BufferPool(), { free: freeBuffers });
  const destination = new DmaDestination(pool, () => {});
  const stream = destination.open(new LinkStatus());
  const frames: { words: number[]; flags: number }[] = [];
  stream.receive((batch) => {
    for (let index = 0; index < batch.count; index++) {
      const words = [...new Uint32Array(getFrame(batch, index).slice().buffer)];
      frames.push({ words, flags: batch.flags[index] });
    }
  });
  function drainFrames() {
    destination.deliver();
    return frames.splice(0);
  }
  return { pool, destination, drainFrames };
}

/** Returns a classified pulse. `infos` has the partition word `info` of each active group, by group index. */
export function createAlignedPulse(infos: Record<number, number>, overrides = {}): AlignedPulse {
  const pulse = Object.assign(new AlignedPulse(), overrides);
  Object.assign(pulse.infos, infos);
  pulse.classifyWords(Object.keys(infos).reduce((mask, group) => mask | (1 << Number(group)), 0));
  return pulse;
}

/** Returns a selection of every pulse that is a multiple of `period`. */
export const selectEveryNthPulse = (period: number) => ({
  findNext: (pulse: number) => Math.ceil(pulse / period) * period,
  countPulses: (first: number, end: number) => Math.ceil(end / period) - Math.ceil(first / period),
});
