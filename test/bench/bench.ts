// npm run bench [-- WORKLOAD...]: prints the tables of docs/performance.md.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { projectDirectory, roguePython } from '../support/paths.ts';
import { timeCommands } from './commands.ts';
import { benchEnvironment } from './measure.ts';
import { WORKLOADS } from './workloads.ts';

const UNIT_BY_SUFFIX = [
  ['_per_s', '/s'],
  ['_ms', ' ms'],
  ['_s', ' s'],
  ['_mb', ' MB'],
  ['_percent', '%'],
];
const numberFormat = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const peerFigures = new Map();

function formatFigure(figure, value) {
  if (value === undefined) return '';
  return numberFormat.format(value) + UNIT_BY_SUFFIX.find(([suffix]) => figure.endsWith(suffix))[1];
}

/** Runs a program whose last line of output is a JSON object of figures. */
function measureFigures([program, ...args]) {
  const output = execFileSync(program, args.map(String), { env: benchEnvironment, encoding: 'utf8' });
  return JSON.parse(output.trim().split('\n').at(-1));
}

function measureWorkload({ name, file, size = 0, isPinned }) {
  const functionName = `measure${name[0].toUpperCase()}${name.slice(1)}`;
  const command = [process.execPath, join(projectDirectory, 'build/workload.program.js'), file, functionName, size];
  return measureFigures(isPinned ? ['taskset', '-c', '0', ...command] : command);
}

function measurePeer({ peer }) {
  if (!peer || !roguePython) return {};
  return peerFigures.getOrInsertComputed(peer.join(), () =>
    measureFigures([roguePython, join(projectDirectory, 'test/bench/rogue_peer.py'), ...peer]),
  );
}

/** The cells for the gain, the target and the result. */
function compareWithTarget(figure, value, peerValue, { ratio, min, max } = {}) {
  const formatResult = (isMet) => (isMet ? 'met' : 'missed');
  if (min) return ['', `over ${formatFigure(figure, min)}`, formatResult(value >= min)];
  if (max) return ['', `under ${formatFigure(figure, max)}`, formatResult(value <= max)];
  if (!ratio) return ['', '', ''];
  const gain = figure.endsWith('_per_s') ? value / peerValue : peerValue / value;
  return gain ? [`${numberFormat.format(gain)}x`, `${ratio}x`, formatResult(gain >= ratio)] : ['', `${ratio}x`, ''];
}

const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

function printHeader(cells) {
  printRow(cells);
  printRow(cells.map(() => '---'));
}

const selectedNames = process.argv.slice(2);
const isSelected = (name) => selectedNames.length === 0 || selectedNames.includes(name);

if (!roguePython) console.error('ROGUE_PYTHON is not set, so Rogue and the workloads that need it are skipped.');
printHeader(['Workload', 'Work', 'scamp', 'Rogue', 'Gain', 'Target', '']);
for (const workload of WORKLOADS.filter(({ name }) => isSelected(name))) {
  const figures = measureWorkload(workload);
  // A workload that drives Rogue itself returns Rogue's figures too.
  const rogueFigures = figures.peer ?? measurePeer(workload);
  for (const { figure, label, target, peerFigure = figure } of workload.rows) {
    printRow([
      `${workload.name} ${workload.size ?? ''}`.trim(),
      label,
      formatFigure(figure, figures[figure]),
      formatFigure(figure, rogueFigures[peerFigure]),
      ...compareWithTarget(figure, figures[figure], rogueFigures[peerFigure], target),
    ]);
  }
}

if (isSelected('commands')) {
  console.log();
  printHeader(['Command', 'Size', 'Time', 'At ten times the size', 'Growth', 'Peak memory there']);
  for await (const [label, size, small, large] of timeCommands()) {
    const times = [small, large].map(({ time_s }) => formatFigure('time_s', time_s));
    const growth = `${numberFormat.format(large.time_s / small.time_s)}x`;
    printRow([label, size, ...times, growth, formatFigure('peak_mb', large.peak_mb)]);
  }
}
