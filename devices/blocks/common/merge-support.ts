import { BusError } from '../../../tree/base/errors.ts';
import { RO, device, uint, variable } from '../../../tree/model/index.ts';
import { MERGE_SIGNATURE } from '../../timing/slow-update-and-l1.ts';

/** Stock firmware has no register at `offset`, so bulk reads skip this device. */
export const defineMergeSupport = (offset: number) =>
  device(
    'Whether this firmware can send a SlowUpdate and an L1Accept in one bucket',
    {
      Signature: uint(offset, 'Stock firmware returns 0 or a bus error', RO),
      Supported: variable('Signature matches', {
        type: 'bool',
        get: ({ get }) =>
          get('Signature').then(
            (word) => word === MERGE_SIGNATURE,
            (error) => (error instanceof BusError ? false : Promise.reject(error)),
          ),
      }),
    },
    { indirect: true },
  );
