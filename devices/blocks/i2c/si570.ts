import { ExpectationError, InputError } from '../../../tree/base/errors.ts';
import { type Context, command, derived, device, strobe, uint } from '../../../tree/model/index.ts';

/** The power-up frequency of the KCU1500's Si570. The crystal frequency is computed from the factory dividers. */
export const FACTORY_MHZ = 156.25;
const NOMINAL_CRYSTAL_MHZ = 114.285;
const OSCILLATOR_MHZ = { min: 4850, max: 5670 };
const RFREQ_ONE = 2 ** 28;
export const TIMING_CLOCK_MHZ = 1300 / 7;

/** Si570 divider settings. Output frequency = crystal * multiplier / (highSpeed * output). */
export interface Dividers {
  readonly highSpeed: number;
  readonly output: number;
  readonly multiplier: number;
}

export function unpackDividers(bytes: readonly number[]): Dividers {
  return {
    highSpeed: 4 + (bytes[0] >> 5),
    output: (((bytes[0] & 0x1f) << 2) | (bytes[1] >> 6)) + 1,
    multiplier: bytes.slice(2).reduce((sum, byte) => 256 * sum + byte, bytes[1] & 0x3f) / RFREQ_ONE,
  };
}

export function computeDividers(megahertz: number, crystalMhz: number): number[] {
  for (let output = 1; output <= 128; output += output === 1 ? 1 : 2) {
    for (const highSpeed of [11, 9, 7, 6, 5, 4]) {
      const oscillator = megahertz * highSpeed * output;
      if (oscillator < OSCILLATOR_MHZ.min || oscillator > OSCILLATOR_MHZ.max) continue;
      const bytes = Buffer.alloc(6);
      const multiplier = Math.floor((oscillator / crystalMhz) * RFREQ_ONE);
      bytes.writeUIntBE((highSpeed - 4) * 2 ** 45 + (output - 1) * 2 ** 38 + multiplier, 0, 6);
      return [...bytes];
    }
  }
  throw new InputError(`The Si570 has no valid dividers for ${megahertz} MHz.`);
}

async function programFrequency({ device: chip, get, set, exec, signal }: Context, megahertz: number): Promise<void> {
  await set('RECALL', 1);
  await chip.node('RECALL').waitFor(0, { timeoutMs: 100, periodMs: 1, signal });
  const factory = unpackDividers(await get<number[]>('Dividers'));
  const crystalMhz = (FACTORY_MHZ * factory.highSpeed * factory.output) / factory.multiplier;
  if (!(Math.abs(crystalMhz / NOMINAL_CRYSTAL_MHZ - 1) < 0.01)) {
    throw new ExpectationError(
      `The Si570's factory dividers do not produce ${FACTORY_MHZ} MHz, so it was not programmed.`,
      chip,
    );
  }
  const dividers = computeDividers(megahertz, crystalMhz);
  await set('FreezeDCO', 1);
  await set('Dividers', dividers).finally(() => set('FreezeDCO', 0));
  await exec('NewFreq');
}

function computeOutputMhz(bytes: number[]): number {
  const { highSpeed, output, multiplier } = unpackDividers(bytes);
  return (NOMINAL_CRYSTAL_MHZ * multiplier) / (highSpeed * output);
}

export const si570 = {
  ...device('The programmable reference clock of the transceivers', {
    Frequency: derived('Output frequency, assuming the nominal crystal', ['Dividers'], computeOutputMhz, {
      units: 'MHz',
      format: '.3f',
    }),
    Program: command('Sets the frequency', programFrequency, {
      confirm: 'This stops every link that uses this clock.',
      argument: { type: 'float', min: 10, max: 810, description: 'a frequency in MHz' },
    }),
    Dividers: uint(4 * 7, 'Registers 7 to 12', { bits: 8, length: 6, stride: 32, hidden: true }),
    RECALL: uint(4 * 135, 'Restores the factory frequency', { bit: 0, effect: 'strobe', hidden: true }),
    NewFreq: strobe(4 * 135, 'Applies the new dividers', { bit: 6, hidden: true }),
    // The write is not verified, since NewFreq must follow within 10 ms.
    FreezeDCO: uint(4 * 137, 'Freezes the oscillator while the dividers change', {
      bit: 4,
      volatile: true,
      hidden: true,
    }),
  }),
  stub: true,
};
