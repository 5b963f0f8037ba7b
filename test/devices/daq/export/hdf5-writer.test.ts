import t from 'tap';
import { createHdf5Writer } from '../../../../devices/daq/export/hdf5-writer.ts';
import { createScalarColumn } from '../../../../devices/daq/export/table.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { openHdf5 } from './runs.ts';

t.test('batches of zeros, which are not stored, read back between other batches', async (t) => {
  const temporaryPath = createTemporaryDirectory(t)('run.h5');
  const values = new Float64Array(2);
  const events = { capacity: 2, columns: [createScalarColumn('value', values)] };
  const slow = { capacity: 1, columns: [createScalarColumn('text', ['a']), createScalarColumn('id', Int8Array.of(3))] };
  const writer = await createHdf5Writer({ temporaryPath }, events, slow);
  const batches = [[1, 2], [0, 0], [0, 5], [-0, -0], [7, 7], [0]];
  for (const batch of batches) {
    values.set(batch);
    writer.appendEvents(batch.length);
  }
  writer.appendSlowUpdates(1);
  writer.finish({ run: 4, scale: 0.5, origin: 'emulated' });
  const hdf5 = await openHdf5(t, temporaryPath);
  t.strictSame(Buffer.from(hdf5.get('value').value.buffer), Buffer.from(Float64Array.from(batches.flat()).buffer));
  t.strictSame(hdf5.get('slow/text').value, ['a']);
  t.strictSame(
    ['run', 'scale', 'origin'].map((name) => hdf5.attrs[name].value),
    [4, 0.5, 'emulated'],
  );
});
