import type { Node } from '../tree/model/index.ts';
import { App } from './app.ts';
import { runCommand } from './core/actions.ts';
import type { GuiOptions } from './core/session.ts';
import { type Theme, Terminal } from './core/terminal.ts';

/** Runs devGui until the user quits or `signal` aborts. `startupCommand` runs after the first frame. */
export async function runGui(
  root: Node,
  options: GuiOptions & { theme: Theme; signal: AbortSignal; startupCommand?: Node },
): Promise<void> {
  const { theme, signal, startupCommand } = options;
  let app: App | undefined;
  const terminal = new Terminal(theme, {
    handleKey: (name, isCharacter) => app?.handleKey(name, isCharacter),
    handleClick: (column, row) => app?.handleClick(column, row),
    handleResize: () => app?.handleResize(),
  });
  try {
    app = new App(root, terminal, options);
    const { session, requestQuit } = app;
    signal.addEventListener('abort', requestQuit);
    // When the terminal closes, stdin ends or fails with EIO.
    process.stdin.on('end', requestQuit).on('error', requestQuit);
    app.drawFrame();
    if (startupCommand) session.startTask((taskSignal) => runCommand(session, startupCommand, undefined, taskSignal));
    if (!signal.aborted) await app.waitForQuit();
  } finally {
    app?.close();
    terminal.restoreScreen();
    await app?.session.waitForTasks();
  }
}
