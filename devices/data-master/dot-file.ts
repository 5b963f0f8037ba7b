import { instance } from '@viz-js/viz';
import { InputError } from '../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../tree/base/text.ts';
import { checkDotText } from './dot-limits.ts';
import type { Problem } from './schedule.ts';

export type Attributes = Readonly<Record<string, string | undefined>>;

export interface DotGraph {
  readonly name: string;
  readonly nodes: readonly { readonly name: string; readonly attributes: Attributes }[];
  readonly edges: readonly { readonly from: string; readonly to: string; readonly type: string }[];
}

interface GraphvizJson {
  readonly name: string;
  readonly directed: boolean;
  readonly _subgraph_cnt: number;
  readonly objects?: (Attributes & { name: string })[];
  readonly edges?: { tail: number; head: number; type?: string }[];
}

/** Parses with Graphviz, so that default attributes and subgraphs have Graphviz's semantics. */
export async function parseDot(text: string, file: string): Promise<DotGraph> {
  checkDotText(text, file);
  const { output, errors } = await instance()
    .then((graphviz) => graphviz.render(text, { format: 'dot_json', engine: 'nop' }))
    .catch(() =>
      Promise.reject(
        new InputError(`${escapeControlCharacters(file)}: the graph exceeds Graphviz's nesting or size limit.`),
      ),
    );
  const parseError = errors.find(({ message }) => /syntax|stack|memory/i.test(message))?.message;
  if (parseError || !output) {
    const hint = parseError?.includes('badly delimited') ? '. Put hexadecimal numbers in quotes' : '';
    throw new InputError(
      `${escapeControlCharacters(file)}: ${escapeControlCharacters(parseError ?? 'the file contains no DOT graph')}${hint}.`,
    );
  }
  const { name, directed, objects = [], edges = [], _subgraph_cnt: subgraphCount }: GraphvizJson = JSON.parse(output);
  if (!directed)
    throw new InputError(
      `${escapeControlCharacters(file)}: a schedule must be a digraph; received an undirected graph.`,
    );
  return {
    name,
    nodes: objects.slice(subgraphCount).map((attributes) => ({ name: attributes.name, attributes })),
    edges: edges.map(({ tail, head, type = '' }) => ({ from: objects[tail].name, to: objects[head].name, type })),
  };
}

interface SyntaxNode {
  readonly type: string;
  readonly id?: { readonly value: string };
  readonly key?: { readonly value: string };
  readonly targets?: readonly SyntaxNode[];
  readonly children: readonly SyntaxNode[];
  readonly location?: { readonly start: { readonly line: number } };
}

/** Graphviz discards line numbers. This parser keeps them but is four times slower, so it runs only if there are problems. */
export async function createLineFinder(text: string): Promise<(problem: Problem) => number | undefined> {
  const { parse } = await import('@ts-graphviz/ast');
  const lines = new Map<string, number>();
  const recordLine = ({ location }: SyntaxNode, ...key: string[]): void => {
    lines.getOrInsert(key.join('\n'), location!.start.line);
  };
  const listMembers = (target: SyntaxNode): readonly SyntaxNode[] => (target.id ? [target] : target.children);
  const visitStatement = (statement: SyntaxNode): void => {
    const { type, id, children, targets = [] } = statement;
    if (type === 'Node') {
      recordLine(statement, 'node', id!.value);
      for (const child of children) if (child.key) recordLine(child, 'attribute', id!.value, child.key.value);
    } else if (type !== 'Edge') children.forEach(visitStatement);
    for (const [index, target] of targets.entries()) {
      for (const to of listMembers(target)) {
        recordLine(to, 'mention', to.id!.value);
        for (const from of index > 0 ? listMembers(targets[index - 1]) : [])
          recordLine(to, 'edge', from.id!.value, to.id!.value);
      }
    }
  };
  try {
    visitStatement(parse(text, { maxASTNodes: 0, maxInputSize: 0, maxEdgeChainDepth: Infinity }) as SyntaxNode);
  } catch {
    // This parser supports less DOT syntax than Graphviz. Problems are then reported without a line.
  }
  return ({ node, to, attribute }) =>
    [`edge\n${node}\n${to}`, `attribute\n${node}\n${attribute}`, `node\n${node}`, `mention\n${node}`]
      .map((key) => lines.get(key))
      .find(Boolean);
}
