import type { Node } from './node.ts';

/** Returns the path of the device whose children complete `partialText`. */
export const getCompletionParent = (partialText: string): string => /^([^=]*)\./s.exec(partialText)?.[1] ?? '';

/** The completions of a partial path or `path=value`. A device's completion ends in a dot. */
export function completePath(
  root: Node,
  partialText: string,
  isCandidate: (node: Node) => boolean = () => true,
): string[] {
  const [, parentPath = '', name, value] = /^([^=]*\.)?([^=]*)(?:=(.*))?$/s.exec(partialText)!;
  const hasPrefix = (text: string, prefix: string): boolean => text.toLowerCase().startsWith(prefix.toLowerCase());
  try {
    if (value !== undefined) {
      const { type, enum: labels = {} } = root.node(parentPath + name).info;
      const choices = type === 'bool' ? ['true', 'false'] : Object.values(labels);
      return choices.filter((choice) => hasPrefix(choice, value)).map((choice) => `${parentPath}${name}=${choice}`);
    }
    return root
      .node(parentPath.slice(0, -1))
      .children.filter((child) => hasPrefix(child.name, name) && (child.childNames.length > 0 || isCandidate(child)))
      .map((child) => `${parentPath}${child.name}${child.childNames.length > 0 ? '.' : ''}`);
  } catch {
    return [];
  }
}
