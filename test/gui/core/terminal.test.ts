import { EventEmitter } from 'node:events';
import t from 'tap';
import termkit from 'terminal-kit';
import { Terminal } from '../../../gui/core/terminal.ts';

function createTerminal(t, theme = {}) {
  const log = { input: [], spans: [], rectangles: [], fullscreen: [] };
  const ignoreCall = () => {};
  const term = Object.assign(new EventEmitter(), {
    grabInput: ignoreCall,
    styleReset: ignoreCall,
    hideCursor: ignoreCall,
  });
  term.fullscreen = (isOn) => log.fullscreen.push(isOn);
  t.capture(termkit, 'createTerminal', () => term);
  t.intercept(termkit, 'ScreenBuffer', {
    value: class {
      moveTo = ignoreCall;
      put = ({ attr }, text) => text.trim() && log.spans.push([text, attr]);
      draw = ({ srcClipRect: { y, height } }) => log.rectangles.push([y, height]);
    },
  });
  const recordInput = (...args) => log.input.push(args);
  const terminal = new Terminal(theme, { handleKey: recordInput, handleClick: recordInput, handleResize: recordInput });
  t.teardown(terminal.restoreScreen);
  return { terminal, term, log };
}

t.test('only changed lines are drawn, until a resize', async (t) => {
  const { terminal, term, log } = createTerminal(t);
  terminal.drawLines([]);
  terminal.drawLines([[['a']], [['b']], [], [['c']]]);
  term.emit('resize');
  terminal.drawLines([]);
  t.strictSame(log.rectangles, [
    [0, terminal.rows],
    [0, 2],
    [3, 1],
    [0, terminal.rows],
  ]);
  t.strictSame([terminal.columns, terminal.rows], [process.stdout.columns ?? 80, process.stdout.rows ?? 24]);
});

t.test('a span has its color, and the selected line is inverted', async (t) => {
  const { terminal, log } = createTerminal(t, { color: true });
  terminal.drawLines([[['é', 'good']], [['b']]], 1);
  t.strictSame(log.spans, [
    ['é', { color: 2, bgDefaultColor: true }],
    ['b', { defaultColor: true, bgDefaultColor: true, inverse: true }],
  ]);
});

t.test('an ASCII theme with no color replaces other characters', async (t) => {
  const { terminal, log } = createTerminal(t, { ascii: true });
  terminal.drawLines([[['é', 'good']]]);
  t.strictSame(log.spans, [['?', { defaultColor: true, bgDefaultColor: true }]]);
});

t.test('keys, clicks and the wheel are forwarded', async (t) => {
  const { term, log } = createTerminal(t);
  term.emit('key', 'a', [], { isCharacter: true });
  for (const name of ['LEFT_BUTTON_PRESSED', 'WHEEL_UP', 'LEFT_BUTTON_RELEASED'])
    term.emit('mouse', `MOUSE_${name}`, { x: 3, y: 2 });
  t.strictSame(log.input, [
    ['a', true],
    [2, 1],
    ['UP', false],
  ]);
});

t.test('Ctrl-Z restores the screen while the process is suspended', async (t) => {
  const { term, log } = createTerminal(t);
  const getSignals = t.capture(process, 'kill');
  term.emit('key', 'CTRL_Z', [], {});
  t.strictSame([getSignals.args(), log.fullscreen], [[[process.pid, 'SIGTSTP']], [true, false, true]]);
});

t.test('the screen is restored once, and nothing is drawn afterward', async (t) => {
  const { terminal, log } = createTerminal(t);
  terminal.restoreScreen();
  terminal.restoreScreen();
  terminal.drawLines([]);
  t.strictSame([log.fullscreen, log.rectangles], [[true, false], []]);
});
