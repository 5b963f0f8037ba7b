// Rogue's LoadConfig, restricted to the nodes in the --rogue-write list.
import { RefusedError } from '../../../base/errors.ts';
import { applyConfig, checkConfig } from '../../../config/index.ts';
import { confirmNodes, getConfirmer, runConfirmed } from '../../../model/confirmation.ts';
import type { Node } from '../../../model/node.ts';
import { isReadable } from '../../../model/uses.ts';
import { isSameValue } from '../../../model/value.ts';

const MAX_REPORTED_PATHS = 5;

function assertNoUnlistedNodes(nodes: readonly Node[]): void {
  if (nodes.length === 0) return;
  const paths = nodes.slice(0, MAX_REPORTED_PATHS).map(({ path }) => path);
  const suffix = nodes.length > paths.length ? ` and ${nodes.length - paths.length} more` : '';
  throw new RefusedError(
    `Refused: LoadConfig would change ${paths.join(', ')}${suffix}, which the server's --rogue-write list does not ` +
      'include. Nothing was written.',
  );
}

/**
 * Writes the listed settings of `file`. An unlisted setting is skipped if it already has the file's value; otherwise
 * the load is refused before its first write.
 */
export function loadListedSettings(root: Node, file: string, isListed: (node: Node) => boolean): Promise<void> {
  const confirmer = getConfirmer();
  return runConfirmed(async () => {
    const { assignments } = await checkConfig(root, file);
    const unlistedValues = new Map(assignments.filter(([node]) => !isListed(node)));
    const comparableNodes = [...unlistedValues.keys()].filter((node) => isReadable(node) && !node.info.readChanges);
    for (const { node, value, error } of await root.tree.read(comparableNodes))
      if (!error && isSameValue(value, unlistedValues.get(node))) unlistedValues.delete(node);
    assertNoUnlistedNodes([...unlistedValues.keys()]);
    const listedAssignments = assignments.filter(([node]) => isListed(node));
    // The dry run adds the `appliedBy` fields that the load would write.
    const plannedAssignments = await applyConfig(root, listedAssignments, { dryRun: true });
    assertNoUnlistedNodes(plannedAssignments.map(([node]) => node).filter((node) => !isListed(node)));
    await applyConfig(root, listedAssignments, { confirm: confirmer && ((nodes) => confirmNodes(nodes, confirmer)) });
  });
}
