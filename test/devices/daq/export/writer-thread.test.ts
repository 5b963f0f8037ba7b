import { closeSync, openSync } from 'node:fs';
import t from 'tap';
import { createScalarColumn } from '../../../../devices/daq/export/table.ts';
import { WriterThread } from '../../../../devices/daq/export/writer-thread.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { readCsvColumns } from './runs.ts';

function startWriter(t, flags) {
  const file = createTemporaryDirectory(t);
  const files = ['events', 'slow', 'attributes'].map((name) => ({ descriptor: openSync(file(name, ''), flags) }));
  t.after(() => files.forEach(({ descriptor }) => closeSync(descriptor)));
  const column = { ...createScalarColumn('value', new Int16Array(2)), isPresent: new Uint8Array(2) };
  const texts = [];
  const events = { capacity: 2, columns: [column] };
  const slow = { capacity: 1, columns: [createScalarColumn('text', texts)] };
  return { file, column, texts, writer: new WriterThread({ isCsv: true, files, origin: 'hardware', events, slow }) };
}

t.test('a batch may be overwritten as soon as it has been appended', async (t) => {
  const { file, column, texts, writer } = startWriter(t, 'w');
  await using _ = writer;
  for (const index of [1, 2, 3]) {
    column.values.set([index, -index]);
    column.isPresent.set([1, index % 2]);
    texts[0] = `text${index}`;
    writer.appendSlowUpdates(1);
    await writer.appendEvents(2);
  }
  await writer.finishFiles({});
  t.strictSame(readCsvColumns(file('events')).value, ['1', '-1', '2', 'nan', '3', '-3']);
  t.strictSame(readCsvColumns(file('slow')).text, ['text1', 'text2', 'text3']);
});

t.test("the worker's system error rejects the next wait", async (t) => {
  await using writer = startWriter(t, 'r').writer;
  await t.rejects(writer.finishFiles({}), { code: 'EBADF', syscall: 'write' });
});

t.test('a worker that has exited cannot finish the files', async (t) => {
  const { writer } = startWriter(t, 'w');
  await writer[Symbol.asyncDispose]();
  await t.rejects(writer.finishFiles({}), /exited before the export was complete/);
});
