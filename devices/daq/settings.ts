// The standing settings of run control: the nodes from which each run's request is built.
import { VariableNode } from '../../tree/access/software-nodes.ts';
import type { Node, Value } from '../../tree/model/index.ts';

function listSettings(root: Node): Node[] {
  return ['RunControl', 'Recorder', 'AbsoluteEncoder']
    .flatMap((name) => root.child(name)?.values() ?? [])
    .filter(({ info }) => info.access === 'rw');
}

/** Returns the setting nodes of a tree in this process. `root` is the parent of RunControl. */
export const listLocalSettings = (root: Node): VariableNode[] =>
  listSettings(root).filter((node) => node instanceof VariableNode);

/** Reads all settings in one batch. `root` is the parent of RunControl, and may be remote. */
export async function readSettings(root: Node): Promise<[Node, Value][]> {
  return (await root.tree.read(listSettings(root))).map(({ node, value, error }) => {
    if (error) throw error;
    return [node, value as Value];
  });
}

/** Sets each setting to its default in one batch, and reports the settings that change. */
export async function restoreDefaults(root: Node, report?: (text: string) => void): Promise<void> {
  const previousSettings = await readSettings(root);
  await root.setAll(listLocalSettings(root).map((node) => [node, node.definition.initial] as const));
  for (const [{ path, last }, previousValue] of previousSettings) {
    if (last.value !== previousValue)
      report?.(`${path} = ${JSON.stringify(last.value)} (was ${JSON.stringify(previousValue)})`);
  }
}
