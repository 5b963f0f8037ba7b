import {
  type Definition,
  type DeviceDefinition,
  type DeviceOptions,
  type HookName,
  type Members,
  type Typed,
  forEachMember,
} from './definition.ts';
import { checkField } from './field-limits.ts';
import { checkIndexedName } from './node-names.ts';
import type { Node } from './node.ts';
import type { Value } from './value.ts';

export function device<N extends Members>(
  description: string,
  nodes: N,
  options: DeviceOptions = {},
): DeviceDefinition<N> {
  const definition: DeviceDefinition<N> = { kind: 'device', description, offset: 0, nodes, ...options };
  for (const name in nodes) checkIndexedName(name, nodes);
  forEachMember(definition, (name, member) => member.kind === 'field' && checkField(member, name));
  return definition;
}

/** Returns a copy of `block` at `offset` in its parent. */
export function at<N extends Members>(
  offset: number,
  block: DeviceDefinition<N>,
  options: DeviceOptions & { description?: string } = {},
): DeviceDefinition<N> {
  return { ...block, ...options, offset };
}

/** A device whose registers are not mapped. Its entries in configuration files are skipped. */
export function stub(offset: number, description: string, options: DeviceOptions = {}): DeviceDefinition<{}> {
  return { ...device(description, {}, options), offset, stub: true };
}

/** `Lane: times(4, …)` creates `Lane[0]` to `Lane[3]`. */
export function times<D extends Definition>(count: number, createMember: (index: number) => D): D[] {
  return Array.from({ length: count }, (_, index) => createMember(index));
}

/** `...numbered('Clear_', 4, …)` creates `Clear_0` to `Clear_3`. */
export function numbered<P extends string, D extends Definition>(
  prefix: P,
  count: number,
  createMember: (index: number) => D,
): Record<`${P}${0 | 1 | 2 | 3 | 4 | 5 | 6 | 7}`, D> {
  return Object.fromEntries(
    times(count, createMember).map((definition, index) => [`${prefix}${index}`, definition]),
  ) as never;
}

/** The names among `Name` that end in an index, such as `Config[7]`, as opposed to `Mask[3:0]`. */
type IndexedName<Name> = Name extends `${string}[${infer Indices}`
  ? `[${Indices}` extends infer Suffix
    ? IsIndexList<Suffix> extends true
      ? Name
      : never
    : never
  : never;
type IsIndexList<Suffix> = Suffix extends `[${number}]${infer Rest}`
  ? Rest extends ''
    ? true
    : IsIndexList<Rest>
  : false;
type BaseName<Name> = Name extends `${infer Base}[${string}` ? Base : never;
type NextIndex<Name, Prefix extends string> = Name extends `${Prefix}[${infer Index extends number}]${string}`
  ? Index
  : never;
/** The member `Prefix` of `N`, or else the sparse array of the members whose names add indices to `Prefix`. */
type MemberOf<N, Prefix extends string> = Prefix extends keyof N
  ? NodeOf<N[Prefix]> & (N[Prefix] extends readonly unknown[] ? IndexedMembersOf<N, Prefix> : unknown)
  : IndexedMembersOf<N, Prefix>;
type IndexedMembersOf<N, Prefix extends string> = {
  readonly [Index in NextIndex<keyof N, Prefix>]: MemberOf<N, `${Prefix}[${Index}]`>;
};
type ChildrenOf<N> = [IndexedName<keyof N>] extends [never]
  ? { readonly [Name in keyof N]: NodeOf<N[Name]> }
  : {
      readonly [Name in (Exclude<keyof N, IndexedName<keyof N>> | BaseName<IndexedName<keyof N>>) & string]: MemberOf<
        N,
        Name
      >;
    };

/** The node type of definition `D`, with its children as typed properties. */
export type NodeOf<D> = D extends readonly (infer Element)[]
  ? readonly NodeOf<Element>[]
  : D extends DeviceDefinition<infer N>
    ? Node<never, never> & (string extends keyof N ? unknown : ChildrenOf<N>)
    : D extends Typed<infer V extends Value, infer W>
      ? Node<V, W>
      : Node;

/** A board's or a rig's root, which also has a command for each hook. */
export type RootOf<D> = NodeOf<D> & Readonly<Record<HookName, Node<never, never>>>;
