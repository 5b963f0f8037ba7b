import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { simulateSchedule } from '../../devices/data-master/dry-run.ts';
import { generateSchedule } from '../../devices/data-master/generate.ts';
import { loadSchedule } from '../../devices/data-master/schedule-file.ts';
import { scampProgram } from '../support/paths.ts';
import { measureBestTime, runInTemporaryDirectory, measureSeconds } from './measure.ts';

export function createLongSchedule(nodes) {
  const lines = Array.from({ length: nodes }, (_, index) => {
    const attributes =
      index % 50 === 49
        ? 'type="block" tperiod="100000"'
        : `type="tmsg" toffs="${index % 50}" fid="1" gid="300" evtno="256" par="0x400"`;
    return `N${index} [cpu="0" pattern="P" patentry="${index === 0}" ${attributes}];\nN${index} -> N${(index + 1) % nodes} [type="defdst"];`;
  });
  return `digraph g {\n${lines.join('\n')}\n}`;
}

export const measureSchedule = (nodes) =>
  runInTemporaryDirectory(async (directory) => {
    const [long, loop] = ['long.dot', 'loop.dot'].map((name) => join(directory, name));
    writeFileSync(long, createLongSchedule(nodes));
    writeFileSync(loop, generateSchedule({ mode: 'booster', injections: 1 }));
    const loaded = await loadSchedule(loop);
    let lastNs;
    const wait_loop_s = await measureSeconds(() =>
      simulateSchedule(loaded.schedule, {
        seconds: 20,
        gateway: false,
        onMessage: ({ deadlineNs }) => (lastNs = deadlineNs),
      }),
    );
    assert(lastNs > 10e9);
    const check_s = await measureBestTime(3, () =>
      assert.equal(
        JSON.parse(execFileSync(process.execPath, [scampProgram, 'schedule', 'check', '--json', long])).nodes,
        nodes,
      ),
    );
    return { wait_loop_s, check_s };
  });
