import type { Node } from '../../tree/model/index.ts';

const MAX_RESULTS = 500;
const Rank = { exactName: 0, namePrefix: 1, nameSubstring: 2, pathSubstring: 3, subsequence: 4 } as const;

/** Fuzzy search over every path of a tree. */
export class Search {
  private readonly nodes: Node[] = [];
  private readonly paths: string[] = [];
  /** Cached previous search. A query that extends the previous query is matched only against the previous matches. */
  private previous: { query: string; matches: number[] } | undefined;

  constructor(root: Node) {
    this.indexDescendants(root);
  }

  /** Returns the nodes whose paths contain the characters of `input` in order, sorted by rank. */
  findNodes(input: string): Node[] {
    const query = input.toLowerCase().replace(/\s+/g, '');
    const { paths, previous } = this;
    const candidates = previous && query.startsWith(previous.query) ? previous.matches : undefined;
    const candidateCount = (candidates ?? paths).length;
    const matches: number[] = [];
    const indexesByRank = Object.values(Rank).map((): number[] => []);
    for (let position = 0; position < candidateCount; position++) {
      const index = candidates?.[position] ?? position;
      if (!hasSubsequence(paths[index], query)) continue;
      matches.push(index);
      indexesByRank[computeRank(paths[index], query)].push(index);
    }
    this.previous = { query, matches };
    return indexesByRank
      .flatMap((indexes) => indexes.slice(0, MAX_RESULTS))
      .slice(0, MAX_RESULTS)
      .map((index) => this.nodes[index]);
  }

  private indexDescendants(device: Node): void {
    for (const child of device.loadedChildren) {
      this.nodes.push(child);
      this.paths.push(child.path.toLowerCase());
      this.indexDescendants(child);
    }
  }
}

function computeRank(path: string, query: string): number {
  const matchStart = path.lastIndexOf(query);
  if (matchStart < 0) return Rank.subsequence;
  const nameStart = path.lastIndexOf('.') + 1;
  if (matchStart < nameStart) return Rank.pathSubstring;
  if (matchStart > nameStart) return Rank.nameSubstring;
  return path.endsWith(query) ? Rank.exactName : Rank.namePrefix;
}

function hasSubsequence(path: string, query: string): boolean {
  let matchedCount = 0;
  for (let index = 0; index < path.length && matchedCount < query.length; index++)
    if (path.charCodeAt(index) === query.charCodeAt(matchedCount)) matchedCount++;
  return matchedCount === query.length;
}
