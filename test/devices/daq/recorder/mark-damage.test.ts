import t from 'tap';
import { createArrayField } from '../../../../devices/daq/recorder/blocks.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { BLOCK, RUN_END, RUN_START, createWriter, readL1Accepts } from './streams.ts';

const BUFFER_BYTES = 1 << 20;

const listDamagedIndexes = (file) =>
  readL1Accepts(file, false).flatMap(({ damage }, index) => (damage === DAMAGE.OutOfSynch ? index : []));

t.test('spans count the L1Accepts since the last Enable, across read buffers, in both files', async (t) => {
  const { writer, writeTransitions, writeEvents } = await createWriter(t);
  await writeTransitions(RUN_START);
  await writeEvents(10);
  await writeTransitions(['Disable', 'Enable', 'SlowUpdate']);
  await writeEvents(30_000);
  await writer.markDamage(
    [
      { firstIndex: 1, count: 2 },
      { firstIndex: 29_999, count: 1 },
    ],
    DAMAGE.OutOfSynch,
  );
  await writeTransitions(RUN_END);
  await writer.close();
  for (const file of [writer.chunks[0], writer.smalldata]) t.strictSame(listDamagedIndexes(file), [11, 12, 30_009]);
});

t.test('an event may be larger than the read buffer', async (t) => {
  const events = [{ ...BLOCK, fields: [createArrayField('value', 'UINT8', BUFFER_BYTES)] }];
  const { writer, writeTransitions, writeEvents } = await createWriter(t, { events });
  await writeTransitions(RUN_START);
  await writeEvents(2, { blocks: [{ columns: { value: new Uint8Array(2 * BUFFER_BYTES) } }] });
  await writer.markDamage([{ firstIndex: 1, count: 1 }], DAMAGE.OutOfSynch);
  await writeTransitions(RUN_END);
  await writer.close();
  t.strictSame(listDamagedIndexes(writer.chunks[0]), [1]);
});

t.test('a span past the last event is an error', async (t) => {
  const { writer, writeTransitions, writeEvents } = await createWriter(t);
  await writeTransitions(RUN_START);
  await writeEvents(2);
  await t.rejects(writer.markDamage([{ firstIndex: 1, count: 2 }], DAMAGE.OutOfSynch), /ends after 2 events/);
});
