import t from 'tap';
import { registry } from '../../../tools/api/registry.ts';
import { Bench } from '../../../tools/hil/bench.ts';
import { createSuiteTests } from '../../../tools/hil/select-suites.ts';
import { device, uint } from '../../../tree/model/index.ts';
import { getNames, runSuites } from '../../support/regression.ts';

const RESET_VALUE = 7;
const loadedSuites = [];
const defineSuite = (name, usesRuns) => ({
  usesRuns,
  async load() {
    loadedSuites.push(name);
    return (board) => [
      { name: `${board.name} ${name}`, run: (check) => check.assertNodeValue(board.node('Period'), RESET_VALUE) },
    ];
  },
});
const blinker = {
  type: 'blinker',
  rootName: 'Blinker',
  reach: 'srp',
  map: device('A test board', { Period: uint(0, 'Period', { reset: RESET_VALUE }) }),
  suites: { late: defineSuite('late', true), early: defineSuite('early') },
};
registry.boards.register('registered-blinker', { load: async () => blinker });
const BLINKER = { board: 'registered-blinker', link: 'sim:' };

async function listTestNames(target, suiteNames) {
  const bench = await Bench.open({ target });
  const tests = await createSuiteTests(bench, suiteNames).finally(() => bench.close());
  return tests.map(({ name }) => name);
}

t.test('only the selected suite is loaded', async (t) => {
  t.strictSame(await listTestNames({ board: blinker, sim: true }, ['early']), ['Blinker early']);
  t.strictSame(loadedSuites, ['early']);
});

t.test("a registered board's suite runs on each board of that type", async (t) => {
  const report = await runSuites({ rig: { boards: { A: BLINKER, B: BLINKER } } }, { suites: ['late', 'early'] });
  t.strictSame(getNames(report, 'passed'), ['A late', 'B late', 'A early', 'B early']);
});

t.test('by default a suite runs before `runs`, and after it with usesRuns', async (t) => {
  const rig = { boards: { A: BLINKER, Encoder: { board: 'encoder-kcu105', link: 'sim:' } } };
  const names = await listTestNames({ rig });
  const runNames = await listTestNames({ rig }, ['runs']);
  t.strictSame(names.slice(-runNames.length - 1), [...runNames, 'A late']);
  t.equal(names.filter((name) => name === 'A early').length, 1);
});

t.test("a board's test is skipped if the board is absent", async (t) => {
  const report = await runSuites(
    { rig: { boards: { A: BLINKER, B: BLINKER }, bench: { absent: ['A'] } } },
    { suites: ['early'] },
  );
  t.strictSame(getNames(report, 'skipped'), ['A early']);
});

t.test('the suite of a board type that the bench does not have selects no test', async (t) => {
  t.strictSame(await listTestNames({ board: blinker, sim: true }, ['counter', 'back-pressure']), []);
});

t.test('an unknown suite is rejected with a suggestion', async (t) => {
  await t.rejects(
    listTestNames({ board: blinker, sim: true }, ['countr']),
    /Unknown suite "countr". Did you mean "counter"/,
  );
});
