// Each command that can be given a large job, as a user calls it, at one size and at ten times that.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startService } from '../support/programs.ts';
import { runInTemporaryDirectory, timeScamp } from './measure.ts';
import { createLongSchedule } from './schedule.ts';

const FIELDS = 10_000;
const EVENTS = 200_000;
const createArray = (length, createElement) => Array.from({ length }, (_, index) => createElement(index));

const formatField = (index) => `      F${index}: { offset: ${4 * (index >> 1)}, bit: ${16 * (index & 1)}, bits: 16 }\n`;
const formatDevice = (name, keys) =>
  `  ${name}:\n    ${keys.join('\n    ')}\n    nodes:\n${createArray(100, formatField).join('')}`;
const createMapFile = (devices) => ({ 'map.yml': `name: Wide\nnodes:\n${devices.join('')}` });

const BOARD = '--board map.yml';
const SIM = `${BOARD} --sim`;
const RECORD = 'record --sim --rate 929kHz --slow-update 10Hz --json';
const XTC2 = 'xtc2/scamp-r0001-s000-c000.xtc2';
const hasEveryField = (text, fields) => text.match(/F\d+/g)?.length >= fields;
const hasLines = (_, minLineCount, lines) => lines >= minLineCount;
const includesCount = (text, size) => text.replaceAll(',', '').includes(String(size));

/** The unit of the size, the size, the input files, and the commands in order: label, arguments, and a check of the output. */
const JOBS = [
  {
    unit: 'fields',
    size: FIELDS,
    files: (fields) => createMapFile([formatDevice('D', ['offset: 0', 'stride: 4096', `count: ${fields / 100}`])]),
    commands: () => [
      ['get, one field', `get D[7].F7 ${SIM}`, (text) => text.includes('0x0')],
      ['get, all', `get ** ${SIM}`, hasEveryField],
      ['ls', `ls ** ${SIM}`, hasEveryField],
      ['watch, 3 times', `watch ** --count 3 --period 10 ${SIM}`, hasEveryField],
      ['map, Markdown', `map ${BOARD}`, hasEveryField],
      ['map, C', `map --format c ${BOARD}`, hasEveryField],
      ['config save', `config save saved.yml ${SIM}`, includesCount],
      ['config check', `config check saved.yml ${BOARD}`, includesCount],
      ['config diff', `config diff saved.yml ${SIM}`, (text) => !/F\d/.test(text)],
      ['config load', `config load saved.yml ${SIM}`, includesCount],
      ['snapshot', `snapshot image.json ${SIM}`, includesCount],
      ['get, all, from a snapshot', `get ** ${BOARD} --link image:image.json`, hasEveryField],
      ['get, one field, from a server', 'get D[7].F7 --server URL', (text) => text.includes('0x0')],
      ['get, all, from a server', 'get ** --server URL', hasEveryField],
      ['config load, to a server', 'config load saved.yml --server URL', includesCount],
    ],
  },
  {
    unit: 'fields',
    size: 4000,
    files: (fields) =>
      createMapFile(createArray(fields / 100, (index) => formatDevice(`D${index}`, [`offset: ${4096 * index}`]))),
    commands: () => [['map, from a file that spells out each field', `map ${BOARD}`, hasEveryField]],
  },
  {
    unit: 'events',
    size: EVENTS,
    files: () => ({}),
    commands: (events) => [
      ['record', `${RECORD} --events ${events} --out xtc2`, includesCount],
      ['record, .dat', `${RECORD} --events ${events} --format dat --out dat`, includesCount],
      ['dump --check', `dump --check ${XTC2}`, includesCount],
      ['dump --csv', `dump --csv ${XTC2}`, hasLines],
      ['dump --json', `dump --json ${XTC2}`, hasLines],
      ['dump', `dump ${XTC2}`, hasLines],
      ['dump --check, .dat', 'dump --check dat/scamp-r0001.dat', (text) => text.length > 0],
      ['dump --csv, .dat', 'dump --csv dat/scamp-r0001.dat', hasLines],
    ],
  },
  {
    unit: 'steps',
    size: 5000,
    files: (steps) => ({
      'long.yml': `steps:\n${createArray(steps, (index) => `  - set: { Core.AxiVersion.ScratchPad: ${index} }\n`).join('')}`,
    }),
    commands: () => [['run, a sequence', 'run long.yml --sim --board encoder-kcu105', hasLines]],
  },
  {
    unit: 'steps',
    size: 100,
    files: () => ({}),
    commands: (steps) => [['run scan', `run scan --sim -p rate=10kHz -p events=100 -p steps=${steps}`, includesCount]],
  },
  {
    unit: 'nodes',
    size: 10_000,
    files: (nodes) => ({ 'long.dot': createLongSchedule(nodes) }),
    commands: () => [
      ['schedule check', 'schedule check --json long.dot', includesCount],
      [
        'schedule run, 0.2 s',
        'schedule run long.dot --pattern P --seconds 0.2',
        (text, _, lines) => hasLines(text, 90_000, lines),
      ],
    ],
  },
];

function timeJob({ files, commands }, size) {
  return runInTemporaryDirectory(async (cwd) => {
    for (const [name, text] of Object.entries(files(size))) writeFileSync(join(cwd, name), text);
    const figures = [];
    const cleanups = [];
    let service;
    try {
      for (const [label, args, isExpectedOutput] of commands(size)) {
        if (args.includes('URL'))
          service ??= await startService(
            { after: (end) => cleanups.push(end) },
            `serve ${SIM} --listen tcp://127.0.0.1:0`,
            { cwd },
          );
        const { output, lines, ...figure } = await timeScamp(args.replace('URL', service?.server), cwd);
        assert(isExpectedOutput(output, size, lines), `${args} printed: ${output.slice(0, 500)}`);
        figures.push({ label, ...figure });
      }
    } finally {
      await Promise.all(cleanups.map((end) => end()));
    }
    return figures;
  });
}

/** Yields rows of the label, the smaller size, and the figures at each size. */
export async function* timeCommands() {
  for (const job of JOBS) {
    const small = await timeJob(job, job.size);
    const large = await timeJob(job, 10 * job.size);
    for (const [index, { label }] of small.entries())
      yield [label, `${job.size.toLocaleString('en')} ${job.unit}`, small[index], large[index]];
  }
}
