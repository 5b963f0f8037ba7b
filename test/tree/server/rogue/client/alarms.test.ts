import t from 'tap';
import { createAlarmFindings } from '../../../../../tree/server/rogue/client/alarms.ts';
import { attachToMock } from './mock-rogue.ts';

const MAJOR_ALARM = { value: 90n, severity: 'AlarmMajor', status: 'AlarmHiHi' };
const summarizeFindings = (findings) => findings.map(({ name, severity, unread }) => [name, severity, unread]);

for (const [fields, severity, message] of [
  [{ severity: 'Good' }, 'ok', ''],
  [{ value: 1n, severity: 'AlarmMinor', status: 'AlarmLow' }, 'warning', 'Heat is 1 C, below its low warning limit.'],
  [MAJOR_ALARM, 'error', 'Heat is 90 C, above its high alarm limit.'],
]) {
  t.test(`${fields.severity} has the severity ${severity}`, async (t) => {
    const { root, rogue } = await attachToMock(t);
    Object.assign(rogue.findNode('Top.Board.Heat'), fields);
    t.strictSame(await root.health(), [{ path: 'Board', name: 'Heat', severity, message }]);
  });
}

t.test('a failed read is an unread finding, and a disabled device has none', async (t) => {
  const { root, rogue } = await attachToMock(t);
  rogue.findNode('Top.Board.Heat').errors = { getVariableValue: 'timeout' };
  t.strictSame(summarizeFindings(await root.health()), [['Heat', 'error', true]]);
  const [reading] = await root.readAll(['Spare.Scratch']);
  t.strictSame(createAlarmFindings({ reading }), []);
});

t.test('a lazy tree reports its unchecked alarms, and loads a variable that is published in alarm', async (t) => {
  const { root, rogue } = await attachToMock(t, { lazy: true });
  t.strictSame(summarizeFindings(await root.health()), [['Alarms', 'ok', true]]);
  rogue.publishValues({ 'Top.Board.Heat': MAJOR_ALARM });
  t.strictSame(summarizeFindings(await root.health())[0], ['Heat', 'error', undefined]);
});
