import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { writeFileAtomic, getStatePath } from '../../tree/base/files.ts';
import type { Node } from '../../tree/model/index.ts';
import { loadNodes } from '../../tree/model/loading.ts';

export const getDefaultPinFile = (): string => getStatePath('pins.txt');

/** The pinned nodes, stored as one path per line. Paths that are not in this tree are preserved in the file. */
export class Pins {
  nodes: Node[] = [];
  private readonly root: Node;
  private readonly file: string;

  constructor(root: Node, file: string) {
    this.root = root;
    this.file = file;
    this.resolvePaths();
  }

  /** Loads the pinned nodes of a lazy tree. */
  async loadPinnedNodes(): Promise<void> {
    await Promise.allSettled(this.readPaths().map((path) => loadNodes(this.root, [path], 'node')));
    this.resolvePaths();
  }

  private resolvePaths(): void {
    this.nodes = this.readPaths().flatMap((path) => {
      try {
        return [this.root.node(path)];
      } catch {
        return [];
      }
    });
  }

  togglePin(node: Node): void {
    const addedNodes = this.nodes.includes(node) ? [] : [node];
    const paths = [...this.readPaths().filter((path) => path !== node.path), ...addedNodes.map(({ path }) => path)];
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileAtomic(this.file, paths.map((path) => `${path}\n`).join(''), { overwrite: true });
    this.nodes = [...this.nodes.filter((pinned) => pinned !== node), ...addedNodes];
  }

  private readPaths(): string[] {
    try {
      return readFileSync(this.file, 'utf8')
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean);
    } catch {
      return [];
    }
  }
}
