import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KEYS, startDevGui } from '../support/terminal.ts';
import { runInTemporaryDirectory, getQuantile, measureSeconds } from './measure.ts';

const IDLE_S = 30;

const getCpuSeconds = ({ child }) =>
  readFileSync(`/proc/${child.pid}/stat`, 'utf8')
    .split(' ')
    .slice(13, 15)
    .reduce((sum, ticks) => sum + ticks / 100, 0);

async function measureIdleCost(gui) {
  await sleep(3000);
  const cpu = getCpuSeconds(gui);
  const bytes = gui.output.length;
  await sleep(1000 * IDLE_S);
  return [(100 * (getCpuSeconds(gui) - cpu)) / IDLE_S, (gui.output.length - bytes) / IDLE_S];
}

export const measureGui = (fields) =>
  runInTemporaryDirectory(async (directory) => {
    const [map, trace] = ['wide.yml', 'trace.jsonl'].map((name) => join(directory, name));
    const members = Array.from({ length: 100 }, (_, index) => `F${index}: { offset: ${4 * index} }`);
    writeFileSync(
      map,
      `name: Wide\nnodes:\n  Dev: { offset: 0, count: ${fields / 100}, stride: 0x1000, nodes: { ${members.join(', ')} } }`,
    );
    const wide = await startDevGui(['--board', map, '--sim', '--trace', trace], { columns: 120, rows: 40 });
    await wide.waitForScreen(/EMULATED/);
    wide.type('2');
    await wide.waitForScreen(/Dev\[3\]/);
    wide.type(KEYS.right);
    await wide.waitForScreen(/F20/);
    const countWords = () => readFileSync(trace, 'utf8').split('"0x').length;
    const before = countWords();
    await sleep(2000);
    const words_per_s = (countWords() - before) / 2;
    const keys = [];
    for (let key = 0; key < 200; key++)
      await sleep(25).then(async () =>
        keys.push(1000 * (await measureSeconds(() => (wide.type(KEYS.down), wide.waitForNextOutput())))),
      );
    await wide.close();
    const rig = await startDevGui(['--sim'], { columns: 120, rows: 40 });
    await rig.waitForScreen(/EMULATED/);
    const [idle_percent, idle_bytes_per_s] = await measureIdleCost(rig);
    await rig.close();
    return { key_p99_ms: getQuantile(keys, 0.99), words_per_s, idle_percent, idle_bytes_per_s };
  });
