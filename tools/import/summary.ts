// Builds and formats the summary of an import: node counts, omissions and notes.
import { escapeControlCharacters, formatList } from '../../tree/base/text.ts';
import type { ReviewNote } from './convert-device.ts';
import type { ChildDescription } from './description.ts';
import type { ImportResult } from './import-class.ts';
import type { Omission } from './map-node.ts';
import type { NodePair } from './walk.ts';

const CATEGORY_LABELS = {
  devices: 'Devices',
  registers: 'RemoteVariables',
  linkVariables: 'LinkVariables',
  commands: 'Commands',
  localVariables: 'LocalVariables',
} as const;
const CATEGORIES_BY_KIND = {
  device: 'devices',
  remote: 'registers',
  link: 'linkVariables',
  local: 'localVariables',
} as const;
const MAX_LISTED_PATHS = 3;

type Category = keyof typeof CATEGORY_LABELS;
export type NodeCounts = Record<Category, { imported: number; total: number }>;

/** The output of `--json`. */
export interface ImportSummary {
  readonly file: string;
  readonly link: string | undefined;
  readonly counts: NodeCounts;
  readonly comparedValues: number;
  readonly omitted: readonly Omission[];
  readonly review: readonly ReviewNote[];
}

const getCategory = (node: ChildDescription): Category =>
  node.kind !== 'device' && node.isCommand ? 'commands' : CATEGORIES_BY_KIND[node.kind];

export function countNodes(nodes: readonly NodePair[]): NodeCounts {
  const counts = Object.fromEntries(
    Object.keys(CATEGORY_LABELS).map((category) => [category, { imported: 0, total: 0 }]),
  );
  for (const { description, node } of nodes) {
    const count = counts[getCategory(description)];
    count.total++;
    if (node) count.imported++;
  }
  return counts as NodeCounts;
}

export function createSummary(file: string, { url, nodes, omissions, notes, check }: ImportResult): ImportSummary {
  return {
    file,
    link: url,
    counts: countNodes(nodes),
    comparedValues: check.valueCount,
    omitted: omissions,
    review: notes,
  };
}

/** Groups entries by text, and returns one line per group, which lists the first few node paths. */
function formatGroups<Item extends { path: string }>(
  items: readonly Item[],
  getText: (item: Item) => string,
): string[] {
  return Array.from(Map.groupBy(items, getText), ([text, members]) => {
    const paths = members.slice(0, MAX_LISTED_PATHS).map(({ path }) => path || 'The top device');
    if (members.length > paths.length) paths.push(`${members.length - paths.length} more`);
    return `  ${formatList(paths, 'and')}: ${text}`;
  });
}

export function formatSummary({ file, link, counts, comparedValues, omitted, review }: ImportSummary): string {
  const countLines = Object.entries(counts)
    .filter(([, { total }]) => total > 0)
    .map(
      ([category, { imported, total }]) =>
        `  ${CATEGORY_LABELS[category as Category].padEnd(16)}${imported} of ${total}`,
    );
  return [
    `Wrote ${file}. Compared ${comparedValues} register values with pyrogue.`,
    ...countLines,
    ...(link ? [`Open it with --link '${link}'`] : []),
    ...(omitted.length > 0 ? ['', 'Omitted:', ...formatGroups(omitted, ({ reason }) => reason)] : []),
    '',
    'Review:',
    '  pyrogue does not declare side effects. Add a kind to each register that is a FIFO, or that a read or a write clears.',
    '  Add a confirm to each command that reboots or reprograms the board.',
    ...formatGroups(review, ({ message }) => message),
  ]
    .map(escapeControlCharacters)
    .join('\n');
}
