import t from 'tap';
import { PositionTrace } from '../../../../devices/daq/recorder/position-trace.ts';
import { createEvents } from '../readout/batches.ts';

const MAX_POINTS = 512;

for (const [eventCount, stride] of [
  [MAX_POINTS, 1],
  [MAX_POINTS + 1, 2],
  [3 * MAX_POINTS, 4],
]) {
  t.test(`${eventCount} events are decimated by ${stride}, across batches`, async (t) => {
    const trace = new PositionTrace();
    const indexes = Array.from({ length: eventCount }, (_, index) => index);
    for (let start = 0; start < eventCount; start += 7) {
      const rows = indexes.slice(start, start + 7);
      trace.events(createEvents(rows, { seconds: rows.map((index) => 1000 + index), position: rows }));
    }
    t.strictSame(
      trace.points,
      indexes.filter((index) => index % stride === 0).map((index) => [index, index]),
    );
  });
}
