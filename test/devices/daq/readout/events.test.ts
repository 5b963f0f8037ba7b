import t from 'tap';
import { Events } from '../../../../devices/daq/readout/events.ts';
import { TIMING_RECORD_BYTES } from '../../../../devices/timing/event-header.ts';
import { createEvents, listPulseIds } from './batches.ts';

t.test('reserve reallocates only beyond the capacity, and keeps the rows', async (t) => {
  const batch = createEvents([7, 8]);
  const { pulseId } = batch;
  batch.reserve(pulseId.length);
  t.equal(batch.pulseId, pulseId);
  batch.reserve(pulseId.length + 1);
  t.ok(batch.position.length > pulseId.length);
  t.strictSame(listPulseIds(batch), [7, 8]);
});

t.test('reserve allocates timing records only on request, and only beyond their capacity', async (t) => {
  const batch = new Events();
  batch.reserve(2);
  t.equal(batch.timingRecords.length, 0);
  batch.reserve(2, true);
  const { timingRecords } = batch;
  batch.reserve(timingRecords.length / TIMING_RECORD_BYTES, true);
  t.equal(batch.timingRecords, timingRecords);
  t.ok(timingRecords.length >= 2 * TIMING_RECORD_BYTES);
});

t.test('findRowAfter returns the first row with a greater pulse id', async (t) => {
  const batch = createEvents([10, 20, 30]);
  t.strictSame(
    [9, 10, 29, 30].map((pulseId) => batch.findRowAfter(pulseId)),
    [0, 1, 2, 3],
  );
});

t.test('removeFirstRows shifts the header, sample and timing columns', async (t) => {
  const batch = createEvents([10, 20, 30], { position: [1, 2, 3] });
  batch.reserve(3, true);
  batch.timingRecords[2 * TIMING_RECORD_BYTES] = 99;
  batch.removeFirstRows(2);
  t.strictSame([listPulseIds(batch), batch.position[0], batch.timingRecords[0]], [[30], 3, 99]);
});

t.test('appendHeaders copies a range of rows', async (t) => {
  const batch = createEvents([1]);
  batch.appendHeaders(createEvents([10, 20, 30, 40]), 1, 3);
  t.strictSame(listPulseIds(batch), [1, 20, 30]);
});
