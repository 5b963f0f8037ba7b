// npm run picture: draws docs/devgui.svg from devGui's screen during a run.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'xmlbuilder2';
import { projectDirectory } from '../support/paths.ts';
import { KEYS, startDevGui } from '../support/terminal.ts';

const COLUMNS = 100;
const ROWS = 27;
const CELL_WIDTH = 8.4;
const CELL_HEIGHT = 17;
const BACKGROUND = '#1c1c1c';
const FOREGROUND = '#dddddd';
const PALETTE = ['#1c1c1c', '#ff6b6b', '#69db7c', '#ffd43b', '#74c0fc', '#da77f2', '#66d9e8', '#dddddd'];

const gui = await startDevGui(['--sim'], { columns: COLUMNS, rows: ROWS });
await gui.waitForScreen(/EMULATED/);
gui.type(`:exec RunControl.Start${KEYS.enter}`);
await gui.waitForScreen(/Nothing is wrong\. *\n[^]*XPM +ok +10\.2 kHz[^]*DMA +ok +10\.2 kHz[^]*Events +\d{5}/);

const svg = create().ele('http://www.w3.org/2000/svg', 'svg', {
  width: COLUMNS * CELL_WIDTH,
  height: ROWS * CELL_HEIGHT,
  'font-family': 'monospace',
  'font-size': 14,
});
svg.ele('rect', { width: '100%', height: '100%', fill: BACKGROUND });
for (let row = 0; row < ROWS; row++) {
  const runs = [];
  for (let column = 0; column < COLUMNS; column++) {
    const cell = gui.screen.buffer.active.getLine(row).getCell(column);
    const colors = [
      cell.isFgDefault() ? FOREGROUND : PALETTE[cell.getFgColor() % 8],
      cell.isBgDefault() ? BACKGROUND : PALETTE[cell.getBgColor() % 8],
    ];
    const [fill, background] = cell.isInverse() ? colors.toReversed() : colors;
    const style = { fill, background, opacity: cell.isDim() ? 0.6 : 1 };
    if (JSON.stringify(runs.at(-1)?.style) !== JSON.stringify(style)) runs.push({ column, style, text: '' });
    runs.at(-1).text += cell.getChars() || ' ';
  }
  for (const {
    column,
    style: { background, ...style },
    text,
  } of runs) {
    const formatX = (offset) => ((column + offset) * CELL_WIDTH).toFixed(1);
    if (background !== BACKGROUND)
      svg.ele('rect', {
        x: formatX(0),
        y: row * CELL_HEIGHT,
        width: (text.length * CELL_WIDTH).toFixed(1),
        height: CELL_HEIGHT,
        fill: background,
      });
    for (const { 0: words, index } of text.matchAll(/\S+( \S+)*/g))
      svg.ele('text', { x: formatX(index), y: row * CELL_HEIGHT + 13, ...style }).txt(words);
  }
}
writeFileSync(join(projectDirectory, 'docs/devgui.svg'), `${svg.end({ prettyPrint: true, headless: true })}\n`);
await gui.close();
