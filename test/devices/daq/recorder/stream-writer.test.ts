import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import t from 'tap';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { RUN_END, RUN_START, createWriter, readDatagrams, readL1Accepts } from './streams.ts';

t.test('the smalldata has the offset, size and damage of each event', async (t) => {
  const { writer, writeTransitions, writeEvents } = await createWriter(t);
  await writeTransitions(RUN_START);
  await writeEvents(2, { damage: Uint16Array.of(0, DAMAGE.OutOfSynch) });
  await writeTransitions(RUN_END);
  await writer.close();
  const events = readL1Accepts(writer.chunks[0]);
  const size = BigInt(events[1].offset - events[0].offset);
  t.strictSame(
    events.map(({ values, damage }) => [values.probe, damage]),
    [
      [[5], 0],
      [[6], DAMAGE.OutOfSynch],
    ],
  );
  t.strictSame(
    readL1Accepts(writer.smalldata).map(({ values, damage }) => [values.smdinfo, damage]),
    events.map(({ offset, damage }) => [[BigInt(offset), size], damage]),
  );
});

t.test('smalldata offsets carry at 4 GiB', async (t) => {
  const { writer, writeTransitions, writeEvents } = await createWriter(t);
  await writeTransitions(RUN_START);
  const startOffset = writer.offset;
  await writeEvents(1);
  const eventBytes = writer.offset - startOffset;
  writer.offset = 2 ** 32 - eventBytes;
  await writeEvents(2);
  await writeTransitions(RUN_END);
  await writer.close();
  t.equal(readL1Accepts(writer.smalldata)[2].values.smdinfo[0], 2n ** 32n);
});

t.test('transitions carry the run, the step number, the motors and the slow values', async (t) => {
  const options = { motors: ['angle'], slowVariables: [{ name: 'Gain', type: 'DOUBLE' }] };
  const { writer, writeTransition, writeTransitions } = await createWriter(t, options);
  await writeTransitions(['Configure', 'BeginRun']);
  await writeTransition('BeginStep', { angle: 0.5 });
  await writeTransition('EndStep');
  await writeTransition('BeginStep', { angle: 1.5 });
  await writeTransition('Enable');
  await writeTransition('SlowUpdate', { Gain: 7 });
  await writeTransitions(RUN_END);
  await writer.close();
  const values = readDatagrams(writer.chunks[0]).map((datagram) => datagram.values);
  t.strictSame(values.slice(1, 6), [{ runinfo: ['test', 1] }, { scan: [0.5, 1n] }, {}, { scan: [1.5, 2n] }, {}]);
  t.equal(values[6].epics[1], 7);
});

t.test('the first Enable at or past chunkBytes names the next chunk, and ends the current chunk', async (t) => {
  const reference = await createWriter(t);
  await reference.writeTransitions(RUN_START.slice(0, -1));
  await reference.writer.flush();
  const chunkBytes = statSync(`${reference.writer.chunks[0]}.inprogress`).size;
  const { writer, writeTransitions, writeEvents } = await createWriter(t, { chunkBytes });
  await writeTransitions(RUN_START);
  await writeEvents(1);
  await writeTransitions(RUN_END);
  await writer.close();
  t.strictSame(readDatagrams(writer.chunks[0]).at(-1).values, { chunkinfo: [basename(writer.chunks[1]), 1] });
  t.strictSame(
    readDatagrams(writer.chunks[1]).map(({ service }) => service),
    ['L1Accept', ...RUN_END],
  );
});

t.test('a stream without EndRun keeps its unfinished name', async (t) => {
  const { writer, writeTransitions } = await createWriter(t);
  await writeTransitions(RUN_START);
  await writer.close();
  t.strictSame([writer.chunks[0], `${writer.chunks[0]}.inprogress`].map(existsSync), [false, true]);
});

t.test('an event outside Enable is rejected, and an empty batch is not', async (t) => {
  const { writeTransitions, writeEvents } = await createWriter(t);
  await writeTransitions(['Configure']);
  await t.resolves(writeEvents(0));
  await t.rejects(writeEvents(1), /Stream 0 cannot record L1Accept: Configure is followed by BeginRun/);
});

t.test('a rejected call writes nothing', async (t) => {
  const { writer, writeTransition, writeTransitions, writeEvents } = await createWriter(t);
  await writeTransitions(RUN_START);
  await t.rejects(writeEvents(2, { seconds: Uint32Array.of(900, 900) }), /cannot record event 2: the timestamp/);
  await t.rejects(writeTransition('EndRun'), /cannot record EndRun/);
  await t.rejects(writeTransition('Disable', { angle: 1 }), /only BeginStep and SlowUpdate carry values/);
  await t.rejects(writer.writeTransition('Disable', { seconds: 1, nanoseconds: 0, env: 1 }), /is not after/);
  await writeTransitions(RUN_END);
  await writer.close();
  t.strictSame(
    readDatagrams(writer.chunks[0]).map(({ service }) => service),
    [...RUN_START, ...RUN_END],
  );
});
