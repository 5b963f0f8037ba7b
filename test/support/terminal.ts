import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import xterm from '@xterm/headless';
import { openPseudoTerminal } from '../../tree/transport/serial/pty-server.ts';
import { withoutTestLoader, devGuiProgram } from './paths.ts';

export const KEYS = { down: '\x1b[B', up: '\x1b[A', right: '\x1b[C', enter: '\r', escape: '\x1b', ctrlC: '\x03' };
const SCREEN_TIMEOUT_MS = 30_000;

/** The real devGui, or another `program`, on a pseudo-terminal, whose output xterm.js renders. */
export async function startDevGui(args, { columns = 100, rows = 30, env = {}, program = devGuiProgram } = {}) {
  const screen = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const changes = new EventTarget();
  const gui = { output: '', screen };
  const pty = await openPseudoTerminal((text) => {
    gui.output += text;
    changes.dispatchEvent(new Event('output'));
    screen.write(Buffer.from(text, 'latin1'), () => changes.dispatchEvent(new Event('drawn')));
  });
  const setSize = (width, height) => execFileSync('stty', ['-F', pty.path, 'cols', `${width}`, 'rows', `${height}`]);
  setSize(columns, rows);
  const state = mkdtempSync(join(tmpdir(), 'scamp-gui-'));
  const tty = openSync(pty.path, constants.O_RDWR | constants.O_NOCTTY);
  const child = spawn(...withoutTestLoader(process.execPath, [program, ...args]), {
    stdio: [tty, tty, tty],
    env: { ...process.env, TERM: 'xterm-256color', LANG: 'C.UTF-8', LC_ALL: '', XDG_STATE_HOME: state, ...env },
  });
  closeSync(tty);
  const exited = once(child, 'exit');
  const getText = () =>
    Array.from({ length: screen.rows }, (_, row) =>
      screen.buffer.active.getLine(screen.buffer.active.baseY + row).translateToString(true),
    ).join('\n');
  let closing;
  return Object.assign(gui, {
    child,
    exited,
    getText,
    type: (keys) => pty.send(keys),
    closeTerminal: () => (closing ??= pty.close()),
    waitForNextOutput: () => once(changes, 'output'),
    resize(width, height) {
      screen.resize(width, height);
      setSize(width, height);
      child.kill('SIGWINCH');
    },
    /** Waits until the screen text matches `expected`, a pattern or a predicate, and returns the text. */
    async waitForScreen(expected) {
      const signal = AbortSignal.timeout(SCREEN_TIMEOUT_MS);
      while (!(expected.test ? expected.test(getText()) : expected(getText()))) {
        await once(changes, 'drawn', { signal }).catch(() =>
          Promise.reject(new Error(`No ${expected} on:\n${getText()}`)),
        );
      }
      return getText();
    },
    async close() {
      child.kill();
      await exited;
      await gui.closeTerminal();
      rmSync(state, { recursive: true });
    },
  });
}
