import { Events } from '../../../../devices/daq/readout/events.ts';

/** Each of `rows` has values by column name. The other columns are 0. */
export function createEventBatch(rows) {
  const batch = new Events();
  batch.reserve(rows.length);
  batch.count = rows.length;
  for (const [row, values] of rows.entries())
    for (const [name, value] of Object.entries(values)) batch[name][row] = value;
  return batch;
}
