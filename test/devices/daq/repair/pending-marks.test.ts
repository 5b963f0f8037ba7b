import t from 'tap';
import { planMarks } from '../../../../devices/daq/repair/pending-marks.ts';
import { BLOCK, RUN_START } from '../recorder/streams.ts';
import { scanRun, writeRun } from './killed-runs.ts';

const createState = (firstUnverifiedIndex, spans = []) => ({ firstUnverifiedIndex, spans, damage: 4 });
const declareType = (detType) => ({ events: [{ ...BLOCK, detType }] });
const EVENTS = [...RUN_START, 5];

for (const [name, streams, types, expected] of [
  ['a verified stream', [[...RUN_START, createState(), 5]], ['encoder'], [0, 0]],
  ['an unverified tail', [[...RUN_START, createState(3), 5]], ['encoder'], [2, 0]],
  ['a journal ahead of the events', [[...RUN_START, createState(9, [{ firstIndex: 4, count: 5 }]), 5]], [], [0, 1]],
  ['a state of the previous Enable', [[...RUN_START, createState(0), 5, 'Disable', 'Enable', 5]], ['encoder'], [0, 0]],
  ['a stream after Disable', [[...RUN_START, createState(0), 5, 'Disable']], ['encoder'], [0, 0]],
  ['an absolute encoder without a journal', [[...EVENTS, 'Disable', 'Enable', 3]], ['encoder'], [3, 0]],
  ['a compared axis without a journal', [EVENTS, EVENTS], ['axisinfo', 'encoder'], [5, 0]],
  ['an axis without a journal, beside an empty stream', [EVENTS, []], ['axisinfo', 'encoder'], [5, 0]],
  ['an axis without an absolute encoder', [EVENTS, EVENTS], ['axisinfo'], [0, 0]],
]) {
  t.test(`${name} has ${expected[0]} unverified and ${expected[1]} rejected events`, async (t) => {
    const scans = await scanRun((await writeRun(t, streams, types.map(declareType))).name);
    const { unverifiedCount, rejectedCount } = await planMarks(scans[0], scans);
    t.strictSame([unverifiedCount, rejectedCount], expected);
  });
}
