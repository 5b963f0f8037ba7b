import t from 'tap';
import { DataMaster } from '../../../devices/data-master/data-master.ts';
import { buildSchedule, listPathEdges } from './build-schedule.ts';

for (const [title, nodes, edges] of [
  ['a block of period 0', { b: 'block tperiod=0 patentry=1' }, ['b defdst b']],
  ['a message with a block of period 0', { m: 'tmsg patentry=1', b: 'block tperiod=0' }, listPathEdges('m b m')],
  ['a thread that restarts itself', { s: 'startthread thread=0 patentry=1', b: 'block' }, ['s defdst b']],
]) {
  t.test(`a loop of ${title} is stopped with a fault`, async (t) => {
    const master = new DataMaster(buildSchedule(nodes, edges));
    master.startPattern('P', 0);
    master.advanceTo(0);
    t.match([...master.faults].join(), /its loop takes no time/);
  });
}
