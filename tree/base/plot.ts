/** The bit of each dot of a Braille cell, indexed by column and then by row. */
const DOTS = [
  [0x01, 0x02, 0x04, 0x40],
  [0x08, 0x10, 0x20, 0x80],
];

export interface PlotOptions {
  readonly columns: number;
  readonly rows: number;
  readonly ascii: boolean;
}

const formatLabel = (value: number): string => String(Number(value.toPrecision(Math.abs(value) < 1e6 ? 6 : 10)));

/** Renders y against x as lines of text, with the range of y at the left. `points` must be sorted by x. */
export function renderPlot(
  points: readonly (readonly [x: number, y: number])[],
  { columns, rows, ascii }: PlotOptions,
): string[] {
  const finitePoints = points.filter(([, y]) => Number.isFinite(y));
  if (finitePoints.length === 0 || rows < 1) return [];
  const yValues = finitePoints.map(([, y]) => y);
  const minY = Math.min(...yValues);
  const maxY = Math.max(...yValues);
  const firstX = finitePoints[0][0];
  const lastX = finitePoints.at(-1)![0];
  const labelWidth = Math.max(formatLabel(minY).length, formatLabel(maxY).length);
  const width = Math.max(1, columns - labelWidth - 2);
  const cells = Array.from({ length: rows }, () => new Uint8Array(width));
  const dots = finitePoints.map(([x, y]) => [
    ((x - firstX) / (lastX - firstX || 1)) * (2 * width - 1),
    (maxY === minY ? 0.5 : (maxY - y) / (maxY - minY)) * (4 * rows - 1),
  ]);
  dots.forEach(([x, y], index) => {
    const [fromX, fromY] = dots[Math.max(0, index - 1)];
    const stepCount = Math.ceil(Math.max(Math.abs(x - fromX), Math.abs(y - fromY), 1));
    for (let step = 1; step <= stepCount; step++) {
      const dotColumn = Math.round(fromX + ((x - fromX) * step) / stepCount);
      const dotRow = Math.round(fromY + ((y - fromY) * step) / stepCount);
      cells[dotRow >> 2][dotColumn >> 1] |= DOTS[dotColumn & 1][dotRow & 3];
    }
  });
  const getGlyph = (bits: number): string => (bits === 0 ? ' ' : ascii ? '*' : String.fromCharCode(0x2800 + bits));
  return cells.map((cell, row) => {
    const label = row === 0 ? formatLabel(maxY) : row === rows - 1 ? formatLabel(minY) : '';
    return `${label.padStart(labelWidth)} ${ascii ? '|' : '│'}${Array.from(cell, getGlyph).join('')}`.trimEnd();
  });
}

/** True if the locale variables do not specify UTF-8. */
export const isAsciiTerminal = ({ LC_ALL, LC_CTYPE, LANG }: NodeJS.ProcessEnv = process.env): boolean =>
  !/utf-?8/i.test(LC_ALL || LC_CTYPE || LANG || '');
