import t from 'tap';
import { defineMergeSupport } from '../../../../devices/blocks/common/merge-support.ts';
import { MERGE_SIGNATURE } from '../../../../devices/timing/slow-update-and-l1.ts';
import { BusError } from '../../../../tree/base/errors.ts';

const readSupported = (get: () => Promise<number>) => defineMergeSupport(0).nodes.Supported.get({ get });

t.test('merging is supported only with the signature', async (t) => {
  t.equal(await readSupported(async () => MERGE_SIGNATURE), true);
  t.equal(await readSupported(async () => 0), false);
});

t.test('a bus error indicates stock firmware', async (t) => {
  t.equal(await readSupported(() => Promise.reject(new BusError('DECERR'))), false);
});

t.test('any other error propagates', async (t) => {
  await t.rejects(
    readSupported(() => Promise.reject(new Error('link lost'))),
    /link lost/,
  );
});
