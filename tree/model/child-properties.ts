// Exposes child nodes as properties of their parent: `root.Version`, `root.Config[7]`, `root.a[0][1]`.
import { splitIndices } from './node-names.ts';

type Container = Record<string | number, unknown>;

/** The arrays that this module created, as opposed to array-valued members of a node class. */
const memberArrays = new WeakSet<object>();

const isMemberArray = (value: unknown): value is Container => Array.isArray(value) && memberArrays.has(value);

function setChild(container: Container, key: string | number, child: object): void {
  if (!(key in container) || isMemberArray(container[key])) container[key] = child;
}

/**
 * Stores `child` at the property and indices that its name spells. Arrays are sparse. A member of the parent's class is
 * never replaced, and a node named `a` takes precedence over the array of `a[0]`.
 */
export function defineChildProperty(parent: object, child: { readonly name: string }): void {
  let container = parent as Container;
  if (!child.name.endsWith(']')) return setChild(container, child.name, child);
  const { baseName, indices } = splitIndices(child.name);
  let key: string | number = baseName;
  for (const index of indices) {
    if (!(key in container)) {
      const array: unknown[] = [];
      memberArrays.add(array);
      container[key] = array;
    }
    const next = container[key];
    if (!isMemberArray(next)) return;
    container = next;
    key = index;
  }
  setChild(container, key, child);
}
