// Exports a recording of both encoders at 929 kHz.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { BUCKETS_PER_SECOND } from '../../devices/timing/buckets.ts';
import { runInTemporaryDirectory, timeScamp } from './measure.ts';

export const measureExport = (count) =>
  runInTemporaryDirectory(async (directory) => {
    await timeScamp(`record --sim --rate 929kHz --slow-update 10Hz --events ${count} --out .`, directory);
    const figures = { run_s: count / BUCKETS_PER_SECOND };
    for (const format of ['h5', 'csv']) {
      const args = `export scamp-r0001-s000-c000.xtc2 --out run.${format} --json`;
      const { time_s, peak_mb, output } = await timeScamp(args, directory);
      assert(output.includes(`"events":${count},"damaged":0`));
      rmSync(join(directory, `run.${format}`));
      figures[`${format}_per_s`] = count / time_s;
      figures[`${format}_peak_mb`] = peak_mb;
    }
    return figures;
  });
