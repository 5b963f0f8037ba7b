import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setImmediate as waitForImmediate } from 'node:timers/promises';
import t from 'tap';
import termkit from 'terminal-kit';
import { runGui } from '../../gui/index.ts';
import { command } from '../../tree/model/index.ts';
import { createSoftwareTree } from '../support/software-tree.ts';

const ignoreCall = () => {};

/** Replaces the terminal and stdin with mocks. `log` receives each change of screen mode and each run of `Start`. */
async function createGui(t) {
  const log: string[] = [];
  const term = Object.assign(new EventEmitter(), {
    grabInput: ignoreCall,
    styleReset: ignoreCall,
    hideCursor: ignoreCall,
    fullscreen: (isOn) => log.push(isOn ? 'open' : 'restore'),
  });
  t.capture(termkit, 'createTerminal', () => term);
  t.intercept(termkit, 'ScreenBuffer', {
    value: class {
      moveTo = ignoreCall;
      put = ignoreCall;
      draw = ignoreCall;
    },
  });
  const stdin = new PassThrough();
  t.intercept(process, 'stdin', { value: stdin });
  const root = await createSoftwareTree(t, { Start: command('', () => void log.push('Start')) });
  const controller = new AbortController();
  const options = { pinFile: join(t.testdir(), 'pins.txt'), theme: {}, signal: controller.signal };
  const startGui = (overrides = {}) => runGui(root, { ...options, ...overrides });
  return { log, root, stdin, controller, startGui };
}

for (const [cause, requestQuit] of Object.entries({
  'the signal aborts': ({ controller }) => controller.abort(),
  'stdin ends': ({ stdin }) => stdin.end(),
  'stdin fails': ({ stdin }) => stdin.destroy(new Error('EIO')),
})) {
  t.test(`devGui runs until ${cause}`, async (t) => {
    const gui = await createGui(t);
    const exit = gui.startGui();
    await waitForImmediate();
    t.strictSame(gui.log, ['open']);
    requestQuit(gui);
    await exit;
    t.strictSame(gui.log, ['open', 'restore']);
  });
}

t.test('devGui returns immediately if the signal is already aborted', async (t) => {
  const { log, startGui } = await createGui(t);
  await startGui({ signal: AbortSignal.abort() });
  t.strictSame(log, ['open', 'restore']);
});

t.test('the startup command runs once', async (t) => {
  const { log, root, controller, startGui } = await createGui(t);
  const exit = startGui({ startupCommand: root.Start });
  await waitForImmediate();
  controller.abort();
  await exit;
  t.strictSame(log, ['open', 'Start', 'restore']);
});
