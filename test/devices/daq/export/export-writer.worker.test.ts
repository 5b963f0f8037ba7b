import { EventEmitter } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import workerThreads from 'node:worker_threads';
import t from 'tap';
import { createScalarColumn } from '../../../../devices/daq/export/table.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { replaceBuiltin } from '../../../support/replace-builtin.ts';

const createTable = (values) => ({ capacity: 2, columns: [createScalarColumn('value', values, { units: 'V' })] });

t.test('each request writes its CSV or JSON file, and has one reply', async (t) => {
  const file = createTemporaryDirectory(t);
  const names = ['events', 'slow', 'attributes'];
  const files = names.map((name) => ({ descriptor: openSync(file(name), 'w') }));
  t.after(() => files.forEach(({ descriptor }) => closeSync(descriptor)));
  let replyCount = 0;
  const parentPort = Object.assign(new EventEmitter(), { postMessage: () => replyCount++ });
  const tables = { events: createTable(Int16Array.of(4, -5)), slow: createTable([]) };
  replaceBuiltin(t, workerThreads, 'parentPort', parentPort);
  replaceBuiltin(t, workerThreads, 'workerData', { isCsv: true, files, origin: 'emulated', ...tables });
  await import('../../../../devices/daq/export/export-writer.worker.ts');

  parentPort.emit('message', { kind: 'events', rowCount: 2 });
  parentPort.emit('message', { kind: 'slowUpdates', rowCount: 1, batch: createTable(['a', 'b']) });
  parentPort.emit('message', { kind: 'finish', attributes: { run: 7 } });
  const [events, slow, attributes] = names.map((name) => readFileSync(file(name), 'utf8'));
  t.equal(events, 'value,EMULATED\n4,1\n-5,1\n');
  t.equal(slow, 'value,EMULATED\na,1\n');
  t.strictSame(JSON.parse(attributes), { run: 7, columns: { value: { units: 'V' } }, slow: { value: { units: 'V' } } });
  t.equal(replyCount, 3);
});
