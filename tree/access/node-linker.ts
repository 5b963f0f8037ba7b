// Links the expressions and steps of a TypeScript map to the nodes of its tree.
import { InputError } from '../base/errors.ts';
import type { LinkedDefinition, UnlinkedDefinition } from '../model/definition.ts';
import type { LocalNode } from './local-node.ts';

type DefinedNode = LocalNode & { readonly definition: LinkedDefinition };

/** Runs `operation`, and prefixes an InputError that has no path with the path of `node`. */
function withNodePath<T>({ path }: LocalNode, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw error instanceof InputError && error.path === undefined ? error.withLocation({ path }) : error;
  }
}

/** Resolves the references of `definition` from the device of `node`. */
export function linkDefinition(node: LocalNode, definition: UnlinkedDefinition): LinkedDefinition {
  const { device } = node;
  const linked = withNodePath(node, () =>
    definition.link(node.name, {
      resolveDefinition: (path) => (device.node(path) as DefinedNode).definition,
      deferCheck: (check) => device.tree.deferredChecks.addCheck(() => withNodePath(node, check)),
    }),
  );
  return Object.assign(linked, { resources: definition.resources });
}
