import { InputError, ScampError, flattenErrors } from '../../tree/base/errors.ts';
import { quoteString } from '../../tree/base/text.ts';
import type { Node } from '../../tree/model/index.ts';

const isInSubtree = (node: Node | undefined, ancestor: Node): boolean =>
  node !== undefined && (node === ancestor || isInSubtree(node.parent, ancestor));

const formatSkipReason = ({ path }: Node): string => `${path} is absent (bench.absent)`;

function resolvePattern(root: Node, pattern: string): Node[] {
  try {
    const nodes = root.find(pattern, { everywhere: true });
    if (nodes.length === 0) throw new InputError('The pattern matches no node.');
    if (nodes.includes(root)) throw new InputError('The pattern matches the root.');
    return nodes;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`Invalid path ${quoteString(pattern)} in bench.absent. ${error.message}`);
  }
}

/** The nodes that the maps declare and the bench does not implement. */
export class AbsentBlocks {
  private readonly blocks: readonly Node[];

  /** Throws an InputError if one of `patterns` matches no node. */
  constructor(root: Node, patterns: readonly string[] = []) {
    const nodes = [...new Set(patterns.flatMap((pattern) => resolvePattern(root, pattern)))];
    this.blocks = nodes.filter((node) => !nodes.some((other) => isInSubtree(node.parent, other)));
  }

  /** Returns the absent blocks at and under `node`. */
  findBlocksUnder(node: Node): Node[] {
    return this.blocks.filter((block) => isInSubtree(block, node));
  }

  filterPresentNodes(nodes: readonly Node[]): Node[] {
    return nodes.filter((node) => !this.getSkipReason([node]));
  }

  /** Returns the skip reason for a test of `nodes` if any of them is in an absent block, otherwise undefined. */
  getSkipReason(nodes: readonly Node[]): string | undefined {
    const absent = this.blocks.find((block) => nodes.some((node) => isInSubtree(node, block)));
    return absent && formatSkipReason(absent);
  }

  /** Returns a skip reason if every failure in `error` refers to a node in an absent block, otherwise undefined. */
  getSkipReasonForError(error: unknown): string | undefined {
    if (!(error instanceof ScampError)) return undefined;
    const blocks = flattenErrors(error).map(({ path }) =>
      this.blocks.find((block) => `${path}.`.startsWith(`${block.path}.`)),
    );
    return blocks.every(Boolean) ? blocks[0] && formatSkipReason(blocks[0]) : undefined;
  }
}
