import { RO, derived, uint } from '../../../tree/model/index.ts';
import type { Format } from '../../../tree/model/value.ts';

/** Defines a clock frequency register `rawName` in Hz, and the derived value `name` in MHz. */
export function defineClockFrequency<R extends string, N extends string>(
  rawName: R,
  name: N,
  offset: number,
  clock: string,
  format: Format = '.3f',
) {
  const raw = uint(offset, `Frequency of ${clock}, in Hz`, { ...RO, hidden: true });
  const megahertz = derived(`Frequency of ${clock}`, [rawName], (hertz: number) => hertz * 1e-6, {
    units: 'MHz',
    format,
  });
  return { [rawName]: raw, [name]: megahertz } as Record<R, typeof raw> & Record<N, typeof megahertz>;
}
