// Resolves relative paths against the definitions of a user map, before a tree exists.
import { InputError } from '../base/errors.ts';
import { quoteString, suggestName } from '../base/text.ts';
import type { Definition, FieldDefinition, Members } from '../model/definition.ts';

export type MutableMembers = Record<string, Definition | Definition[]>;

/** Thrown for a reference to a node whose own error is already reported. */
export class InvalidReferenceError extends InputError {}

/** Holds a member's position in its device until the member is created. It remains if the creation fails. */
export const PLACEHOLDER: Definition[] = [];

/** The function that creates each deferred member. It is undefined while it runs. */
const deferredMembers = new WeakMap<Members, Map<string, (() => void) | undefined>>();

function getMember(members: Members, name: string): Members[string] | undefined {
  const deferred = deferredMembers.get(members);
  if (deferred?.has(name)) {
    const createMember = deferred.get(name);
    if (!createMember) throw new InputError(`${name} depends on itself.`);
    deferred.set(name, undefined);
    createMember();
    deferred.delete(name);
  }
  const member = Object.hasOwn(members, name) ? members[name] : undefined;
  if (member === PLACEHOLDER) throw new InvalidReferenceError(`${name} is invalid.`);
  return member;
}

/** Finds `name`, which is a key of `members` or an element of an array or of a packed field. */
function findChild(members: Members, name: string): Definition | undefined {
  const member = getMember(members, name);
  if (member) return 'kind' in member ? member : undefined;
  const [, arrayName, index] = /^(.+)\[(0|[1-9]\d*)\]$/s.exec(name) ?? [];
  if (!arrayName) return undefined;
  const array = getMember(members, arrayName) ?? findChild(members, arrayName);
  if (!array || !('kind' in array)) return array?.[Number(index)];
  const isPackedElement = array.kind === 'field' && Number(index) < (array.length ?? 0);
  return isPackedElement ? { ...array, length: undefined } : undefined;
}

/** The members of one device, linked to those of its parent. */
export class MapScope {
  readonly members: MutableMembers = Object.create(null);
  private readonly parent: MapScope | undefined;

  constructor(parent?: MapScope) {
    this.parent = parent;
  }

  /** Calls `createMember` when `name` is first resolved, or else in `createDeferredMembers`. */
  deferMember(name: string, createMember: () => void): void {
    deferredMembers.getOrInsertComputed(this.members, () => new Map()).set(name, createMember);
  }

  createDeferredMembers(): void {
    for (const name of deferredMembers.get(this.members)?.keys() ?? []) {
      try {
        getMember(this.members, name);
      } catch (error) {
        if (!(error instanceof InvalidReferenceError)) throw error;
      }
    }
  }

  /**
   * Resolves `path`, such as `Name`, `Lane[2].Array[3]` or `../Other.Name`. An element of a packed field has the field's
   * definition without `length`. Throws an InputError for an unknown path or a cycle of software nodes.
   */
  resolveDefinition(path: string): Definition {
    if (path.startsWith('../')) {
      if (!this.parent) throw new InputError(`The path ${quoteString(path)} is above the root of the map.`);
      return this.parent.resolveDefinition(path.slice(3));
    }
    let definition: Definition | undefined;
    let owner = 'The device';
    for (const name of path.split('.')) {
      const members: Members = definition ? (definition.kind === 'device' ? definition.nodes : {}) : this.members;
      definition = findChild(members, name);
      if (!definition)
        throw new InputError(`${owner} has no ${quoteString(name)}. ${suggestName(name, Object.keys(members))}`);
      owner = name;
    }
    return definition!;
  }

  resolveField(path: string): FieldDefinition {
    const definition = this.resolveDefinition(path);
    if (definition.kind === 'field') return definition;
    throw new InputError(`${quoteString(path)} must be a field; it is a ${definition.kind} node.`);
  }
}
