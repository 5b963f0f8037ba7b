// Resolves and checks the references of a derived value or a command.
import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import type {
  CommandDefinition,
  Definition,
  DefinitionScope,
  DerivedDefinition,
  FieldDefinition,
  LinkedDefinition,
  VariableDefinition,
} from '../model/definition.ts';
import { SpecError } from '../model/field-limits.ts';
import { InvalidReferenceError } from './map-scope.ts';

export type ValueDefinition = FieldDefinition | DerivedDefinition | VariableDefinition;
export type TargetDefinition = ValueDefinition | CommandDefinition;

const REFERENCE_LIMITS = { depth: 100, operations: 1_000_000 } as const;

/** The longest chain of software nodes that starts at a node, and the number of writes and commands that it expands to. */
const sizesByDefinition = new WeakMap<object, { depth: number; operationCount: number }>();
/** The number of nodes under construction. A reference to a later node constructs that node recursively. */
let constructionDepth = 0;

function checkDepth(depth: number): void {
  if (depth > REFERENCE_LIMITS.depth)
    throw new InputError(`A chain of derived values or commands must have at most ${REFERENCE_LIMITS.depth} nodes.`);
}

/** Runs `operation`, and attributes an InputError that has no location to `owner[key]`. */
export function withErrorLocation<T>(owner: object, key: string | undefined, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    if (!(error instanceof InputError) || error instanceof InvalidReferenceError) throw error;
    if (error instanceof SpecError) throw Object.assign(error, { owner: error.owner ?? owner });
    throw Object.assign(new SpecError(error.message), { owner, key });
  }
}

/** Converts `path`, which is relative to the device of the node at `nodePath`, to the base of `nodePath`. */
function rebasePath(nodePath: string, path: string): string {
  const prefix = /^(?:\.\.\/)*/.exec(nodePath)![0];
  const deviceNames = nodePath.slice(prefix.length).split('.').slice(0, -1);
  let remainder = path;
  while (remainder.startsWith('../') && deviceNames.pop()) remainder = remainder.slice(3);
  return prefix + [...deviceNames, remainder].join('.');
}

export function isWritableDefinition(definition: ValueDefinition): boolean {
  return definition.kind === 'derived' ? definition.write !== undefined : definition.access !== 'ro';
}

export function isCommandDefinition(definition: Definition): boolean {
  if (definition.kind === 'field') return definition.command !== undefined;
  return (definition.kind === 'unlinked' ? definition.nodeKind : definition.kind) === 'command';
}

/** The references of one software node. */
export class References {
  /** The definitions that the node writes or executes, once for each reference. */
  readonly targets: TargetDefinition[] = [];
  readonly scope: DefinitionScope;
  private depth = 1;

  private constructor(scope: DefinitionScope) {
    this.scope = scope;
  }

  /** Calls `createDefinition`, and checks its references against `REFERENCE_LIMITS`. */
  static buildDefinition<D extends object>(scope: DefinitionScope, createDefinition: (references: References) => D): D {
    const references = new References(scope);
    try {
      checkDepth(++constructionDepth);
      const definition = createDefinition(references);
      const { depth, targets } = references;
      const operationCount = targets.reduce(
        (sum, target) => sum + (sizesByDefinition.get(target)?.operationCount ?? 1),
        0,
      );
      checkDepth(depth);
      if (operationCount > REFERENCE_LIMITS.operations)
        throw new InputError(`A node must expand to at most ${REFERENCE_LIMITS.operations} writes and commands.`);
      sizesByDefinition.set(definition, { depth, operationCount: operationCount || 1 });
      return definition;
    } finally {
      constructionDepth--;
    }
  }

  /** Resolves a readable scalar value. */
  resolveInput(path: string): ValueDefinition {
    const definition = this.resolveNode(path);
    if (definition.kind === 'command' || isCommandDefinition(definition))
      throw new InputError(`${path} is a command, and has no value.`);
    if (definition.kind !== 'derived' && definition.access === 'wo') throw new InputError(`${path} is write-only.`);
    if (definition.length !== undefined)
      throw new InputError(`${path} is an array: specify an element, such as ${path}[0].`);
    return definition;
  }

  /** Resolves a writable value or a command, and adds it to `targets`. */
  resolveTarget(path: string): TargetDefinition {
    const definition = this.resolveNode(path);
    if (definition.kind !== 'command' && !isWritableDefinition(definition))
      throw new InputError(`${path} is read-only.`);
    this.targets.push(definition);
    return definition;
  }

  private resolveNode(path: string): TargetDefinition {
    const definition = this.resolveLinkedDefinition(path);
    if (definition.kind === 'device')
      throw new InputError(`${quoteString(path)} is a device: specify one of its nodes.`);
    this.depth = Math.max(this.depth, 1 + (sizesByDefinition.get(definition)?.depth ?? 0));
    return definition;
  }

  /** A TypeScript block in a YAML map has unlinked nodes. Their references are checked when the tree is built. */
  private resolveLinkedDefinition(path: string): LinkedDefinition {
    const definition = this.scope.resolveDefinition(path);
    if (definition.kind !== 'unlinked') return definition;
    return definition.link(path, {
      resolveDefinition: (innerPath) => this.scope.resolveDefinition(rebasePath(path, innerPath)),
      deferCheck: () => {},
    });
  }
}
