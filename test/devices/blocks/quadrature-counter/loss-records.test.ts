import { chmodSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { LossRecords } from '../../../../devices/blocks/quadrature-counter/loss-records.ts';
import { LOSSES } from '../../../../devices/blocks/quadrature-counter/losses.ts';

function createNotices(t) {
  const directory = join(t.testdir(), 'records');
  process.env.SCAMP_NOTICE_DIRECTORY = directory;
  return { directory, writer: new LossRecords('a1', 'first'), reader: new LossRecords('a1', 'second') };
}

t.test('a record is listed for other state directories, if it is newer than the time', async (t) => {
  const { writer, reader } = createNotices(t);
  writer.publishLoss(LOSSES.reset);
  const [record] = reader.listRecordsSince(0);
  t.equal(record.isAlarm, false);
  t.match(record.cause, /with another state directory reset the count/);
  t.strictSame([writer.listRecordsSince(0), reader.listRecordsSince(record.timeMs)], [[], []]);
});

t.test('only a newly created directory is made sticky and world-writable', async (t) => {
  const { directory, writer } = createNotices(t);
  writer.publishLoss(LOSSES.alarm);
  t.equal(statSync(directory).mode & 0o7777, 0o1777);
  chmodSync(directory, 0o700);
  writer.publishLoss(LOSSES.alarm);
  t.equal(statSync(directory).mode & 0o7777, 0o700);
});

t.test("removeAllRecords keeps another board's records", async (t) => {
  const { directory, writer, reader } = createNotices(t);
  writer.publishLoss(LOSSES.reset);
  new LossRecords('a12', 'first').publishLoss(LOSSES.alarm);
  reader.removeAllRecords();
  t.match(readdirSync(directory).join(), /^a12\.[^,]*\.alarm$/);
});

t.test('an unusable directory is ignored', async (t) => {
  const { directory, writer, reader } = createNotices(t);
  writeFileSync(directory, '');
  writer.publishLoss(LOSSES.alarm);
  t.strictSame(reader.listRecordsSince(0), []);
});

t.test('an alarm record names the alarm', async (t) => {
  const { writer, reader } = createNotices(t);
  writer.publishLoss(LOSSES.alarm);
  t.match(reader.listRecordsSince(0), [{ isAlarm: true, cause: /detected the read head's alarm$/ }]);
});
