import { type Command, Option } from 'commander';
import type { Node } from '../../../tree/model/index.ts';
import { formatCHeader, formatMarkdown } from '../map-formats.ts';
import { print, printJson } from '../output.ts';
import { assertRegisterPositions } from '../register-positions.ts';
import { type Target, runWithTarget, addTargetOptions } from '../target.ts';

const listSubtree = (node: Node): Node[] => [node, ...node.children.flatMap(listSubtree)];

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description('Export the register map. No link is opened')
    .argument('[path]', 'only this device', '')
    .addOption(new Option('--format <format>').choices(['markdown', 'c', 'json']).default('markdown'))
    .action((path: string, options: Target & { format: string }) =>
      runWithTarget(
        options,
        async (root) => {
          const nodes = listSubtree(root.node(path));
          if (options.json || options.format === 'json') {
            printJson(Object.fromEntries(nodes.filter((node) => node.path).map((node) => [node.path, node.info])), 1);
          } else {
            assertRegisterPositions(nodes, 'map');
            print((options.format === 'c' ? formatCHeader : formatMarkdown)(nodes));
          }
        },
        { offline: true, exclusive: true },
      ),
    );
}
