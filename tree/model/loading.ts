// Loads the nodes of a tree that fetches them on demand, so that the synchronous lookups of `Node` can find them.
import type { Node } from './node.ts';
import { expandDoubleStars, matchChildren, splitPath } from './paths.ts';

/** What is loaded below a node that a path names: nothing, its children, or all its descendants. */
export type LoadDepth = 'node' | 'children' | 'descendants';

async function loadDescendants(device: Node): Promise<void> {
  await device.loadChildren();
  for (const child of device.children) if (child.childNames.length > 0) await loadDescendants(child);
}

/** Loads the children that may match `segment`: by its name, ignoring case, or as the array of an element. */
function loadCandidates(device: Node, segment: string): Promise<void> {
  if (segment.includes('*')) return device.loadChildren();
  const names = [segment, segment.replace(/\[[^[]*$/s, '')].map((name) => name.toLowerCase());
  return device.loadChildren(device.childNames.filter((name) => names.includes(name.toLowerCase())));
}

async function loadSegments(node: Node, [segment, ...rest]: readonly string[], depth: LoadDepth): Promise<void> {
  if (segment === '**' || (segment === undefined && depth === 'descendants')) return loadDescendants(node);
  if (segment === undefined) return depth === 'children' ? node.loadChildren() : undefined;
  await loadCandidates(node, segment);
  for (const child of matchChildren(node, segment)) await loadSegments(child, rest, depth);
}

/**
 * Loads the nodes that `paths` name or match, relative to `from`. `depth` applies to paths without wildcards. An unknown
 * path is ignored, so that the lookup that follows reports it.
 */
export async function loadNodes(
  from: Node,
  paths: readonly string[] = [''],
  depth: LoadDepth = 'descendants',
): Promise<void> {
  if (!from.tree.isLazy) return;
  await Promise.all(
    paths.map((path) => {
      const [start, segments] = splitPath(from, path);
      return loadSegments(start, segments.flatMap(expandDoubleStars), path.includes('*') ? 'node' : depth);
    }),
  );
}
