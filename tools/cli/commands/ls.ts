import type { Command } from 'commander';
import type { Node } from '../../../tree/model/index.ts';
import { formatKind } from '../../../tree/model/summary.ts';
import { print, printJson, formatTable } from '../output.ts';
import { type Target, runWithPaths, addTargetOptions } from '../target.ts';

interface Options extends Target {
  readonly all?: boolean;
  readonly recursive?: boolean;
}

function listNodes(root: Node, path: string, { all, recursive }: Options): Node[] {
  if (path.includes('*')) return root.find(path, { everywhere: true });
  const listChildren = (node: Node): Node[] =>
    node.children
      .filter((child) => all || !child.info.hidden)
      .flatMap((child) => [child, ...(recursive ? listChildren(child) : [])]);
  const node = root.node(path);
  return node.info.kind === 'device' ? listChildren(node) : [node];
}

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description('List nodes, without reading them')
    .argument('[path]', 'a device, or a pattern', '')
    .option('-a, --all', 'include hidden nodes')
    .option('-r, --recursive', 'include all descendants')
    .action((path: string, options: Options) =>
      runWithPaths(
        options,
        { paths: [path], depth: options.recursive ? 'descendants' : 'children' },
        async (root) => {
          const nodes = listNodes(root, path, options);
          if (options.json) printJson(Object.fromEntries(nodes.map((node) => [node.path, node.info])));
          else print(formatTable(nodes.map((node) => [node.path, formatKind(node.info), node.info.description])));
        },
        { keepGoing: true },
      ),
    );
}
