import termkit from 'terminal-kit';
import { escapeControlCharacters } from '../../tree/base/text.ts';
import type { Line, Style } from '../widgets/text.ts';

export interface Theme {
  readonly color: boolean;
  readonly ascii: boolean;
}

export interface InputHandler {
  /** Handles a key press. `name` is terminal-kit's key name, or the typed character if `isCharacter` is true. */
  handleKey(name: string, isCharacter: boolean): void;
  handleClick(column: number, row: number): void;
  handleResize(): void;
}

/** The output device of devGui. */
export interface Display {
  readonly columns: number;
  readonly rows: number;
  readonly theme: Theme;
  /** Draws `lines`, and highlights the line at `selectedIndex`. */
  drawLines(lines: readonly Line[], selectedIndex: number | undefined): void;
  copyToClipboard(text: string): void;
}

type Attributes = termkit.ScreenBuffer.Attributes;

const STYLE_ATTRIBUTES: Record<Style, Attributes> = {
  plain: {},
  dim: { dim: true },
  bold: { bold: true },
  good: {},
  warning: { bold: true },
  error: { bold: true },
  changed: { underline: true },
  accent: {},
  bar: { inverse: true },
  alert: { inverse: true, bold: true },
};
const COLORS: Partial<Record<Style, number>> = { good: 2, warning: 3, error: 1, changed: 6, accent: 6, alert: 3 };
const WHEEL_KEYS: Record<string, string> = { MOUSE_WHEEL_UP: 'UP', MOUSE_WHEEL_DOWN: 'DOWN' };

/** The terminal's alternate screen. Only changed cells are written. */
export class Terminal implements Display {
  readonly theme: Theme;
  private readonly term: termkit.Terminal;
  private buffer: termkit.ScreenBuffer | undefined;
  private drawnLineKeys: string[] = [];
  private isActive = false;

  constructor(theme: Theme, input: InputHandler) {
    this.theme = theme;
    // xterm's escape sequences are assumed, because terminal detection stalls on a slow connection.
    const term = termkit.createTerminal({
      generic: 'xterm-256color',
      appId: 'xterm-256color',
      appName: 'xterm',
      isTTY: true,
      processSigwinch: true,
    });
    this.term = term;
    term.on('key', (name: string, _: unknown, { isCharacter }: { isCharacter: boolean }) =>
      name === 'CTRL_Z' ? this.suspendProcess(input) : input.handleKey(name, isCharacter),
    );
    term.on('mouse', (name: string, { x, y }: { x: number; y: number }) => {
      if (name === 'MOUSE_LEFT_BUTTON_PRESSED') input.handleClick(x - 1, y - 1);
      else if (WHEEL_KEYS[name]) input.handleKey(WHEEL_KEYS[name], false);
    });
    term.on('resize', () => {
      this.buffer = undefined;
      input.handleResize();
    });
    process.on('exit', this.restoreScreen);
    this.enterFullScreen();
  }

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  drawLines(lines: readonly Line[], selectedIndex: number | undefined): void {
    if (!this.isActive) return;
    const { columns: width, rows: height, theme } = this;
    if (!this.buffer) this.drawnLineKeys = [];
    const buffer = (this.buffer ??= new termkit.ScreenBuffer({ dst: this.term, width, height, wrap: false }));
    const dirtyRectangles: { x: 0; y: number; width: number; height: number }[] = [];
    for (let y = 0; y < height; y++) {
      const line = lines[y] ?? [];
      const lineKey = `${y === selectedIndex}${JSON.stringify(line)}`;
      if (this.drawnLineKeys[y] === lineKey) continue;
      this.drawnLineKeys[y] = lineKey;
      const lastRectangle = dirtyRectangles.at(-1);
      if (lastRectangle && lastRectangle.y + lastRectangle.height === y) lastRectangle.height++;
      else dirtyRectangles.push({ x: 0, y, width, height: 1 });
      buffer.moveTo(0, y);
      for (const [text, style = 'plain'] of [...line, [' '.repeat(width)] as const]) {
        const color = theme.color ? COLORS[style] : undefined;
        const attr = {
          ...STYLE_ATTRIBUTES[style],
          ...(color ? { color } : { defaultColor: true }),
          bgDefaultColor: true,
          ...(y === selectedIndex && { inverse: true }),
        };
        const escaped = escapeControlCharacters(text);
        buffer.put({ attr, wrap: false } as never, theme.ascii ? escaped.replace(/[^ -~]/gu, '?') : escaped);
      }
    }
    // ScreenBuffer compares every cell of the rectangle, so unchanged lines are excluded.
    for (const srcClipRect of dirtyRectangles) buffer.draw({ delta: true, srcClipRect } as never);
  }

  /** Copies `text` to the terminal's clipboard with the OSC 52 escape sequence, which also works over SSH. */
  copyToClipboard(text: string): void {
    process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  }

  readonly restoreScreen = (): void => {
    if (!this.isActive) return;
    this.isActive = false;
    this.term.grabInput(false);
    this.term.styleReset();
    this.term.hideCursor(false);
    this.term.fullscreen(false);
    process.stdin.pause();
  };

  private enterFullScreen(): void {
    this.isActive = true;
    this.buffer = undefined;
    this.term.fullscreen(true);
    this.term.hideCursor();
    this.term.grabInput({ mouse: 'button' });
    process.stdin.resume();
  }

  private suspendProcess(input: InputHandler): void {
    this.restoreScreen();
    process.kill(process.pid, 'SIGTSTP');
    this.enterFullScreen();
    input.handleResize();
  }
}
