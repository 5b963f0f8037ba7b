import t from 'tap';
import { isCleanupActive } from '../../../tree/base/call-context.ts';
import { ExpectationError } from '../../../tree/base/errors.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { type Action, type Runner, listActions, runStep } from '../../../tree/sequence/action.ts';

const createAction = (title: string, operation = (): void => {}): Action => ({
  title,
  location: 'steps.yml:2:3',
  run: async () => operation(),
});
const throwExpectation = (): never => {
  throw new ExpectationError('Mismatch.');
};

function createRunner(signal?: AbortSignal): Runner & { log: string[] } {
  const log: string[] = [];
  const before: Runner['before'] = ({ title }, isCleanup) => void log.push(isCleanup ? `cleanup ${title}` : title);
  return { log, clock: new VirtualClock(), signal, report() {}, measure() {}, before };
}

t.test('a block repeats its steps, and cleans up once', async (t) => {
  const runner = createRunner();
  await runStep({ times: 2, steps: [createAction('a'), createAction('b')], cleanup: [createAction('c')] }, runner);
  t.strictSame(runner.log, ['a', 'b', 'a', 'b', 'cleanup c']);
});

t.test('a failure skips the remaining steps but no cleanup step, and all are reported', async (t) => {
  const runner = createRunner();
  const steps = [createAction('a', throwExpectation), createAction('b')];
  const cleanup = [createAction('c', throwExpectation), createAction('d')];
  await t.rejects(runStep({ steps, cleanup }, runner), {
    kind: 'several',
    message: 'steps.yml:2:3: a failed: Mismatch.\nsteps.yml:2:3: c failed: Mismatch.',
  });
  t.strictSame(runner.log, ['a', 'cleanup c', 'cleanup d']);
});

t.test('an abort skips the remaining steps but not the cleanup', async (t) => {
  const controller = new AbortController();
  const runner = createRunner(controller.signal);
  const steps = [createAction('a', () => controller.abort(new Error('Interrupted'))), createAction('b')];
  await t.rejects(runStep({ steps, cleanup: [createAction('c')] }, runner), { message: 'Interrupted' });
  t.strictSame(runner.log, ['a', 'cleanup c']);
});

t.test('listActions includes nested and cleanup actions', async (t) => {
  const block = { steps: [{ steps: [createAction('a')], cleanup: [createAction('b')] }, createAction('c')] };
  t.strictSame(
    listActions(block).map(({ title }) => title),
    ['a', 'b', 'c'],
  );
});

t.test('a single failure is not wrapped', async (t) => {
  const block = { steps: [createAction('a', throwExpectation)], cleanup: [createAction('b')] };
  await t.rejects(runStep(block, createRunner()), { kind: 'expectation' });
});

t.test('a programming error is rethrown unchanged, also after a failed cleanup', async (t) => {
  const block = { steps: [createAction('a', () => void BigInt(0.5))], cleanup: [createAction('b', throwExpectation)] };
  await t.rejects(runStep(block, createRunner()), RangeError);
});

t.test('a long synchronous loop yields to the event loop', async (t) => {
  const controller = new AbortController();
  setImmediate(() => controller.abort(new Error('Interrupted')));
  const block = { times: 1000, steps: [createAction('a')] };
  await t.rejects(runStep(block, createRunner(controller.signal)), { message: 'Interrupted' });
});

t.test('only cleanup steps, including nested ones, run in cleanup mode', async (t) => {
  const modes: boolean[] = [];
  const action = createAction('a', () => void modes.push(isCleanupActive()));
  await runStep({ steps: [action], cleanup: [action, { steps: [action] }] }, createRunner());
  t.strictSame(modes, [false, true, true]);
});
