import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { DataMaster } from '../../../devices/data-master/data-master.ts';
import { simulateSchedule } from '../../../devices/data-master/dry-run.ts';
import { Status } from '../../../devices/data-master/gateway-status.ts';
import { Gateway } from '../../../devices/data-master/gateway.ts';
import { generateSchedule } from '../../../devices/data-master/generate.ts';
import { loadSchedule } from '../../../devices/data-master/schedule-file.ts';
import { GatewayEvent } from '../../../devices/data-master/schedule.ts';
import { runScamp } from '../../support/cli.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { forAll } from '../../support/seeded.ts';
import { openTree } from '../../support/trees.ts';

const TRIGGER_AFTER_READY_NS = 9_920_008;
const writeFile = createTemporaryDirectory(t);
const writeGeneratedFile = (mode, injections) => writeFile('generated.dot', generateSchedule({ mode, injections }));

async function loadGeneratedSchedule(mode, injections) {
  const { schedule, problems } = await loadSchedule(writeGeneratedFile(mode, injections));
  assert.deepEqual(problems, []);
  return schedule;
}

async function simulateTimeline(schedule, unilac) {
  const messages = [];
  const onMessage = ({ node, deadlineNs }) => messages.push([node.name, deadlineNs]);
  const result = await simulateSchedule(schedule, { seconds: 30, onMessage, unilac });
  const listDeadlines = (part) => messages.filter(([name]) => name.includes(part)).map(([, deadlineNs]) => deadlineNs);
  return { ...result, messages, listDeadlines };
}

function simulateWithoutSkipping(schedule, unilac) {
  const master = Object.assign(new DataMaster(schedule), { skipsIterations: false });
  const messages = [];
  Object.assign(new Gateway(master).unilac, unilac);
  master.listeners.add(({ node, deadlineNs }) => messages.push([node.name, deadlineNs]));
  master.startPattern('SIS18', 0);
  master.advanceTo(30e9);
  return messages;
}

t.test('each MB_TRIGGER has a fixed offset from READY_TO_SIS, with or without skipping of iterations', (t) => {
  const arbitraries = [fc.constantFrom('multimulti', 'booster'), fc.integer({ min: 1, max: 5 }), fc.nat()];
  const checkSimulation = async (mode, count, seed) => {
    const schedule = await loadGeneratedSchedule(mode, count);
    const unilac = { delayMs: 1, jitterMs: 199, seed };
    const { injections, listDeadlines, messages, faults } = await simulateTimeline(schedule, unilac);
    const getEvent = (index) => (index > 0 && mode === 'booster' ? GatewayEvent.bReqNoWait : GatewayEvent.bReq);
    assert.deepEqual(faults, []);
    assert.deepEqual(
      injections.map(({ status, evtno }) => [status, evtno]),
      Array.from({ length: count }, (_, index) => [Status.ok, getEvent(index)]),
    );
    assert.deepEqual(
      listDeadlines('MB_TRIGGER'),
      injections.map(({ readyNs }) => readyNs + TRIGGER_AFTER_READY_NS),
    );
    assert(listDeadlines('TcRel')[0] > listDeadlines('MB_TRIGGER').at(-1));
    assert.deepEqual(simulateWithoutSkipping(schedule, unilac), messages);
  };
  return t.resolves(forAll(arbitraries, checkSimulation, 20));
});

t.test('a refused request ends the wait loop without an injection', async (t) => {
  const { listDeadlines } = await simulateTimeline(await loadGeneratedSchedule('multimulti', 1), { fault: 'refused' });
  t.strictSame(listDeadlines('MB_LOAD'), []);
  t.ok(listDeadlines('TcRel')[0] < 1e9);
});

t.test('a booster request that times out delays the next request', async (t) => {
  const schedule = await loadGeneratedSchedule('booster', 3);
  const { injections } = await simulateTimeline(schedule, { fault: 'silent', faultAt: 2 });
  t.strictSame(
    injections.map(({ status }) => status),
    [Status.ok, Status.acknowledgeTimeout, Status.delayedRequest],
  );
});

t.test('a warning fails `schedule check` only with --strict', async (t) => {
  const command = `schedule check ${writeGeneratedFile('booster', 3)} --worst-delay 400`;
  t.equal((await runScamp(command)).status, 0);
  t.equal((await runScamp(`${command} --strict`)).status, 1);
});

for (const [option, label] of [
  ['', /starts thread 1/],
  [' --timeline', /UNILAC/],
]) {
  t.test(`\`schedule draw${option}\` prints an SVG`, async (t) => {
    t.match((await runScamp(`schedule draw ${writeGeneratedFile('booster', 1)}${option}`)).stdout, label);
  });
}

t.test('the schedule option adds a DataMaster that injects', async (t) => {
  const { DataMaster: master, tree } = await openTree(t, { schedule: writeGeneratedFile('booster', 3) });
  await master.StartPattern.exec('SIS18');
  await tree.clock.sleep(2000);
  t.strictSame([await master.Gateway.Injections.get(), await master.Gateway.BoosterInjections.get()], [1, 2]);
});
