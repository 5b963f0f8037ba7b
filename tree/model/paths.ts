import { InputError } from '../base/errors.ts';
import { escapeControlCharacters, quoteString, suggestName } from '../base/text.ts';
import type { NodeInfo } from './info.ts';
import { formatMemberNames } from './node-names.ts';

/** The node members that path resolution uses. */
export interface Named<N> {
  readonly name: string;
  readonly path: string;
  readonly parent: N | undefined;
  readonly info: NodeInfo;
  readonly children: readonly N[];
  /** Defined if `children` may be partially loaded. */
  readonly childNames?: readonly string[];
  readonly loadedChildren?: readonly N[];
  child(name: string): N | undefined;
}

const MAX_PATH_LENGTH = 1024;

const listChildNames = <N extends Named<N>>(node: N): readonly string[] =>
  node.childNames ?? node.children.map(({ name }) => name);

export function splitPath<N extends Named<N>>(from: N, path: string): [N, string[]] {
  if (path.length > MAX_PATH_LENGTH)
    throw new InputError(`A path must have at most ${MAX_PATH_LENGTH} characters; received ${path.length}.`);
  let rest = path.trim();
  let start = from;
  for (; /^\.\.(\/|$)/.test(rest) && start.parent; rest = rest.slice(3)) start = start.parent;
  return [start, rest === '' ? [] : rest.split('.')];
}

/** Returns the reason why the map omits the child `name`, or the array of which `name` is an element. */
export function getOmissionReason({ omitted }: NodeInfo, name: string): string | undefined {
  if (!omitted) return undefined;
  const key = name
    .split(/(?=\[)/)
    .map((_, index, parts) => parts.slice(0, index + 1).join(''))
    .findLast((candidate) => Object.hasOwn(omitted, candidate));
  return key === undefined ? undefined : escapeControlCharacters(omitted[key]);
}

/** Resolves `name` to an exact match, else a unique case-insensitive match, else `node` if `name` is its root name. */
export function resolveSegment<N extends Named<N>>(node: N, name: string): N | undefined {
  const exact = node.child(name);
  if (exact) return exact;
  // An omitted child is a different node, even if it matches another child case-insensitively.
  if (getOmissionReason(node.info, name) !== undefined) return undefined;
  const lowerCase = name.toLowerCase();
  const matches = listChildNames(node).filter((childName) => childName.toLowerCase() === lowerCase);
  if (matches.length > 0) return matches.length === 1 ? node.child(matches[0]) : undefined;
  const { rootName } = node.info;
  return rootName !== undefined && (lowerCase === 'root' || lowerCase === rootName.toLowerCase()) ? node : undefined;
}

export function createMissingChildError<N extends Named<N>>(node: N, name: string): InputError {
  const subject = `${node.path || node.name} has no ${quoteString(name)}`;
  const omissionReason = getOmissionReason(node.info, name);
  if (omissionReason !== undefined)
    return new InputError(`${subject}: the map omits it (${omissionReason.replace(/\.$/, '')}).`);
  if (node.info.stub && node.children.length === 0) return new InputError(`${subject}: its registers are not mapped.`);
  const arrayName = name.replace(/\[.*/s, '');
  const names = listChildNames(node);
  const memberNames = names.filter((child) => child.startsWith(`${arrayName}[`));
  const array = node.child(name.replace(/\[[^[]*$/s, ''));
  const elementCount = array?.info.length;
  if (elementCount) {
    const lastElement = elementCount > 1 ? ` to ${array.name}[${elementCount - 1}]` : '';
    return new InputError(`${subject}. It has ${array.name}[0]${lastElement}.`);
  }
  if (memberNames.length > 0) return new InputError(`${subject}. It has ${formatMemberNames(memberNames)}.`);
  return new InputError(
    names.length > 0 ? `${subject}. ${suggestName(name, names)}` : `${subject}: it has no children.`,
  );
}

export function resolvePath<N extends Named<N>>(from: N, path: string): N {
  const [start, names] = splitPath(from, path);
  return names.reduce((node, name) => {
    const next = resolveSegment(node, name);
    if (!next) throw createMissingChildError(node, name);
    return next;
  }, start);
}

/** Whether a bulk read that starts at `from` includes the node. */
export function isInBulkRead({ info }: { info: NodeInfo }, from: { info: NodeInfo }): boolean {
  if (info.bulk === false) return false;
  return !info.readChanges && info.unavailable === undefined && (!info.indirect || from.info.indirect === true);
}

/** Whether `node` or an ancestor has `bulk: false`. The ancestors that it shares with `from` are ignored. */
export function isExcludedFromBulk<N extends Named<N>>(node: N, from?: N): boolean {
  const isShared = (candidate: N | undefined): boolean =>
    candidate !== undefined && (candidate === node || isShared(candidate.parent));
  if (isShared(from)) return false;
  return node.info.bulk === false || (node.parent !== undefined && isExcludedFromBulk(node.parent, from));
}

/**
 * Every node that the pattern matches, in tree order: `*` within a name, `**` across names. A wildcard enters a bank or
 * a proxy only by its device's name, as in `Group[*].Rate`, unless `everywhere`.
 */
export function matchPattern<N extends Named<N>>(from: N, pattern: string, everywhere: boolean): N[] {
  const [start, segments] = splitPath(from, pattern);
  // `Lane**` and `**Cnt` also match at any depth.
  const parts = segments.flatMap((segment) => expandDoubleStars(segment));
  let base = start;
  while (parts.length > 0 && !parts[0].includes('*')) base = resolvePath(base, parts.shift()!);
  const matchedNodes = new Set<N>();
  const visited = parts.map(() => new Set<N>());
  const canTraverseNode = (child: N, parent: N, isSelectedByName: boolean): boolean =>
    everywhere || isInBulkRead(child, isSelectedByName && child.info.kind === 'device' ? child : parent);
  const visitNode = (node: N, depth: number): void => {
    if (depth === parts.length) return void matchedNodes.add(node);
    if (visited[depth].has(node)) return;
    visited[depth].add(node);
    const part = parts[depth];
    if (part === '**') {
      visitNode(node, depth + 1);
      for (const child of node.children) if (canTraverseNode(child, node, false)) visitNode(child, depth);
    } else {
      for (const child of matchChildren(node, part)) {
        if (canTraverseNode(child, node, /[^*[\]]/.test(part))) visitNode(child, depth + 1);
      }
    }
  };
  visitNode(base, 0);
  return sortInTreeOrder(base, matchedNodes);
}

export function expandDoubleStars(segment: string): string[] {
  if (/^\*{2,}$/.test(segment)) return ['**'];
  const [, before, name, after] = /^(\*{2,})?(.*?)(\*{2,})?$/s.exec(segment)!;
  return [...(before ? ['**'] : []), `${before ? '*' : ''}${name}${after ? '*' : ''}`, ...(after ? ['**'] : [])];
}

export function matchChildren<N extends Named<N>>(node: N, part: string): N[] {
  if (!part.includes('*')) return [resolveSegment(node, part)].filter((child) => child !== undefined);
  const packedArray = part.endsWith('[*]') ? node.child(part.slice(0, -3)) : undefined;
  if (packedArray?.info.length)
    return Array.from({ length: packedArray.info.length }, (_, index) => node.child(`${packedArray.name}[${index}]`)!);
  const literals = part.toLowerCase().split('*');
  return node.children.filter((child) => isGlobMatch(child.name.toLowerCase(), literals));
}

/** Matches a name against a glob. A RegExp would backtrack excessively on `*a*a*a*a*b`. */
function isGlobMatch(name: string, literals: readonly string[]): boolean {
  if (!name.startsWith(literals[0])) return false;
  let position = literals[0].length;
  for (const literal of literals.slice(1, -1)) {
    position = name.indexOf(literal, position);
    if (position < 0) return false;
    position += literal.length;
  }
  return name.slice(position).endsWith(literals.at(-1)!);
}

function sortInTreeOrder<N extends Named<N>>(base: N, matchedNodes: Set<N>): N[] {
  const ordered: N[] = [];
  const collectMatches = (node: N): void => {
    if (matchedNodes.delete(node)) ordered.push(node);
    if (matchedNodes.size > 0) (node.loadedChildren ?? node.children).forEach(collectMatches);
  };
  collectMatches(base);
  // The remaining matches are elements of packed arrays, which are not among their device's children.
  return [...ordered, ...matchedNodes];
}
