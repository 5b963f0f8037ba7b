import t from 'tap';
import { simulateSchedule } from '../../devices/data-master/dry-run.ts';
import { checkSchedule } from '../../devices/data-master/schedule-file.ts';
import { getEventNumber } from '../../devices/data-master/schedule.ts';
import { needsReference, readJson, getReferencePath } from '../support/paths.ts';

const sample = (name) => getReferencePath(`accelerator/samples/${name}`);

t.test(
  'each sample is accepted or refused as expected, and runs to the same counts and deadlines',
  needsReference,
  async (t) => {
    for (const { file, version, nodes, edges, upstream, derived } of readJson(sample('expected.json')).files) {
      const { schedule, problems } = await checkSchedule(sample(file), { dialect: version });
      t.strictSame([schedule.nodes.size, schedule.edgeCount], [nodes, edges], file);
      t.equal(
        problems.every(({ severity }) => severity === 'warning'),
        upstream?.accepted ?? true,
        file,
      );
      t.ok(problems.every(({ line }) => line > 0));
      if (!derived) continue;
      const [rows, counts] = [[], {}];
      const onMessage = ({ deadlineNs, thread, node }) =>
        rows.push([deadlineNs, thread, node.name, getEventNumber(node.values.id)]);
      await simulateSchedule(schedule, {
        pattern: derived.startPattern,
        seconds: derived.windowSeconds,
        gateway: false,
        onMessage,
      });
      for (const row of rows) counts[row[3]] = (counts[row[3]] ?? 0) + 1;
      t.strictSame([rows.length, counts], [derived.messages, derived.countsByEvtno], file);
      t.strictSame(rows.slice(0, derived.firstMessages.length), derived.firstMessages, file);
    }
  },
);

t.test('the FlexWait form is explained, and fails as the gateway would fail it', needsReference, async (t) => {
  const { schedule, problems } = await checkSchedule(sample('unipz_2019-07-05.dot'));
  t.match(problems.map(({ message }) => message).join(), /older form.*FlexWait/);
  t.equal((await simulateSchedule(schedule, { seconds: 12 })).injections[0].status, 38);
});
