// devGui on a fake display. Timers are mocked, so a test triggers each poll and each frame.
import { join } from 'node:path';
import { mock } from 'node:test';
import { setImmediate as waitForImmediate } from 'node:timers/promises';
import { App } from '../../gui/app.ts';
import { open } from '../../tools/api/open.ts';
import { compileSequences } from '../../tools/api/sequences.ts';
import { device } from '../../tree/model/index.ts';
import { createMemoryLink } from '../support/memory.ts';

export const timers = mock.timers;
timers.enable({ apis: ['setTimeout', 'setInterval'] });

const formatLine = (line) => line.map(([text]) => text).join('');
const compactLine = (line) => formatLine(line).replace(/\s+/g, ' ').trim();

async function waitUntil(predicate) {
  const deadlineMs = performance.now() + 20_000;
  while (!predicate()) {
    if (performance.now() > deadlineMs) throw new Error(`Timed out waiting for ${predicate}`);
    await waitForImmediate();
  }
}

export async function openRoot(t, options) {
  const root = await open(options);
  t.teardown(() => root.close());
  return root;
}

/** A board that is not emulated, so that confirmations apply. */
export async function openBoard(t, nodes, options = {}) {
  const link = createMemoryLink();
  return { link, root: await openRoot(t, { board: device('', nodes, options), link }) };
}

export async function startApp(t, root, { columns = 80, rows = 24, ascii = false, ...options } = {}) {
  const directory = t.testdir();
  const display = {
    columns,
    rows,
    theme: { color: true, ascii },
    lines: [],
    selectedIndex: undefined,
    clipboard: undefined,
    drawLines: (lines, selectedIndex) => Object.assign(display, { lines, selectedIndex }),
    copyToClipboard: (text) => (display.clipboard = text),
  };
  const app = new App(root, display, {
    pinFile: join(directory, 'pins.txt'),
    compileSequences: (names, parameters) => compileSequences(root, names, parameters),
    ...options,
  });
  t.teardown(() => app.close());
  const { session } = app;
  let visibleNodes = [];
  session.live.setVisibleNodes = (nodes) => (visibleNodes = nodes);
  await waitUntil(() => session.statusWatcher.pendingParts.length === 0);
  app.drawFrame();
  const getLines = () => {
    app.drawFrame();
    return display.lines.map(compactLine);
  };
  const pressKeys = (...names) => names.forEach((name) => app.handleKey(name, name.length === 1));
  return {
    app,
    session,
    display,
    directory,
    getLines,
    pressKeys,
    typeText: (text) => pressKeys(...Array.from(text)),
    getSelectedLine: () => getLines()[display.selectedIndex],
    getBody: () => getLines().slice(2, -1).filter(Boolean),
    waitForDialog: () => waitUntil(() => session.dialog),
    readVisibleNodes: async () => {
      app.drawFrame();
      session.live.receiveReadings(await root.tree.read(visibleNodes.filter(({ info }) => info.access)));
    },
    waitForMessage: async () => {
      await session.waitForTasks();
      return session.message?.text;
    },
  };
}
