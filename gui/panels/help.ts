import { LINE_COMMANDS } from '../core/command-line.ts';
import { type Screen, createHeading, createTextRow } from '../core/rows.ts';

const KEY_TABLE = [
  ['1-9, Tab', 'switch screens', 'Enter', 'edit, run or expand'],
  ['arrows, jk', 'move, collapse, expand', '/', 'search every path'],
  ['e', 'tree: errors only', 'c', 'tree: changed values only'],
  ['a', 'tree: include hidden nodes', 'x', 'hex, decimal or default format'],
  ['p', 'pin to the overview', 'g', 'plot the value'],
  ['z', "zero a counter's display", 'y', 'copy the path'],
  ['r', 'read the value once', 'Space', 'pause all polling'],
  ['Esc', 'back; stop a command', 'q, Ctrl-C', 'quit'],
];

export const helpScreen: Screen = {
  title: 'Help',
  keyHints: 'Esc back',
  getRows: () => [
    createHeading('Keys. The mouse selects and scrolls. Browsing changes no setting.'),
    ...KEY_TABLE.map(([leftKey, leftAction, rightKey, rightAction]) =>
      createTextRow(
        [` ${leftKey.padEnd(12)}`, 'accent'],
        [leftAction.padEnd(28)],
        [rightKey.padEnd(11), 'accent'],
        [rightAction],
      ),
    ),
    createHeading('Commands, after ":". Tab completes.'),
    ...Object.entries(LINE_COMMANDS).map(([name, { usage }]) =>
      createTextRow([` ${name.padEnd(12)}`, 'accent'], [usage]),
    ),
  ],
};
