import type { Command } from 'commander';
import { aggregateErrors } from '../../../tree/base/errors.ts';
import { print, printJson, convertReadingToJson, formatTable, formatWithUnits } from '../output.ts';
import { type Target, printBoardWarnings, runWithPaths, addTargetOptions } from '../target.ts';

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description('Read values')
    .argument('<path...>', 'a value or a device; * matches within a name and ** across names')
    .action((paths: string[], target: Target) =>
      runWithPaths(target, { paths, depth: 'descendants' }, async (root) => {
        const nodes = root.select(paths);
        const [readings] = await Promise.all([root.tree.read(nodes), printBoardWarnings(nodes)]);
        const validReadings = readings.filter(({ error }) => !error);
        if (target.json)
          printJson(Object.fromEntries(readings.map((reading) => [reading.node.path, convertReadingToJson(reading)])));
        else if (validReadings.length > 0)
          print(formatTable(validReadings.map((reading) => [reading.node.path, formatWithUnits(reading)])));
        if (validReadings.length < readings.length) throw aggregateErrors(readings.flatMap(({ error }) => error ?? []));
      }),
    );
}
