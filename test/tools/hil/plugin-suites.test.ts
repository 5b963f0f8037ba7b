import t from 'tap';
import { collectSuites } from '../../../tools/hil/plugin-suites.ts';
import { createRegistry } from '../../../tree/registry/registry.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';
import { runSuites } from '../../support/regression.ts';

const createTests = (device) => [
  { name: device.path, run: (check) => check.assertNodeValue(device.node('Elatch'), false) },
];
const createPlugin =
  (selector) =>
  ({ suites }) =>
    suites.register('own', { ...selector, load: () => createTests });
const plugins = [createPlugin({ role: 'quadrature-counter' })];

t.test("a plugin's suite runs on each device of a built-in board that has its role", async (t) => {
  const report = await runSuites({ sim: true, plugins }, { suites: ['own'] });
  t.hasStrict(report.results, [{ name: 'Encoder.App.Fmc', outcome: 'passed' }]);
  t.equal(report.results.length, 1);
});

t.test('a suite that selects no device of a board is omitted', async (t) => {
  const { root } = await openMemoryBoard(t, {});
  t.equal(collectSuites(createRegistry(plugins), root, 'test').size, 0);
});

t.test("a suite cannot replace a board's suite", async (t) => {
  const { root } = await openMemoryBoard(t, {});
  const registry = createRegistry([createPlugin({ board: 'test' })]);
  t.throws(() => collectSuites(registry, root, 'test', { own: {} }), {
    message: /already declared by the board type test/,
  });
});
