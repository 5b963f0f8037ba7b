import type { Cancel, Clock } from '../base/clock.ts';
import type { Rig } from '../config/rig.ts';
import type { BoardReport, Finding } from '../model/info.ts';
import type { Assignment, ExecOptions, Node, NodeReading, Tree } from '../model/node.ts';
import { createNoBoardError } from '../model/raw-words.ts';
import { assertUniqueNames } from '../model/unique-names.ts';
import type { Value } from '../model/value.ts';
import { type ServerOptions, connectToServer } from './connect-to-server.ts';
import { RemoteNode } from './rpc/client.ts';

const groupNodesByTree = (nodes: readonly Node[]): [Tree, Node[]][] => [...Map.groupBy(nodes, ({ tree }) => tree)];

/** The tree of a rig that names servers. It delegates each node to the tree that owns it. */
class JoinedTree implements Tree {
  readonly clock: Clock;
  readonly roots: Node[];

  constructor(local: Node) {
    this.clock = local.tree.clock;
    this.roots = [local];
  }

  get isLazy(): boolean {
    return this.roots.some(({ tree }) => tree.isLazy);
  }

  async read(nodes: readonly Node[]): Promise<NodeReading[]> {
    const parts = await Promise.all(groupNodesByTree(nodes).map(([tree, subset]) => tree.read(subset)));
    const readings = new Map(parts.flat().map((reading) => [reading.node, reading]));
    return nodes.map((node) => readings.get(node)!);
  }

  /** Every tree validates its assignments before any is written. Their order is preserved. */
  async write(assignments: readonly Assignment[], dryRun: boolean): Promise<void> {
    const byOwner = Map.groupBy(assignments, ([node]) => node.tree);
    // One tree checks its own batch. Awaiting a dry run first would reorder this write after subsequent calls.
    if (byOwner.size === 1) return assignments[0][0].tree.write(assignments, dryRun);
    for (const [tree, subset] of byOwner) await tree.write(subset, true);
    for (let start = 0, end = 1; !dryRun && start < assignments.length; start = end++) {
      const { tree } = assignments[start][0];
      while (assignments[end]?.[0].tree === tree) end++;
      await tree.write(assignments.slice(start, end), false);
    }
  }

  watch(nodes: readonly Node[], listener: (readings: NodeReading[]) => void, periodMs: number): Cancel {
    const cancels = groupNodesByTree(nodes).map(([tree, subset]) => tree.watch(subset, listener, periodMs));
    return () => cancels.forEach((cancel) => cancel());
  }

  async health(): Promise<Finding[]> {
    return (await Promise.all(this.roots.map((root) => root.health()))).flat();
  }

  async boards(): Promise<BoardReport[]> {
    return (await Promise.all(this.roots.map((root) => root.boards()))).flat();
  }

  async close(): Promise<void> {
    await Promise.all(this.roots.map((root) => root.close()));
  }

  // The root is the only node of this tree, and it is a device.
  exec(root: Node, _argument: unknown, _options: ExecOptions): Promise<Value | undefined> {
    return Promise.reject(root.createUsageError('exec'));
  }

  async words(): Promise<number[]> {
    return [];
  }

  readRawWords(root: Node): Promise<number[]> {
    return Promise.reject(createNoBoardError(root));
  }

  writeRawWords(root: Node): Promise<void> {
    return Promise.reject(createNoBoardError(root));
  }

  element(root: Node): Node {
    throw root.createUsageError('get');
  }
}

export async function joinServers(
  local: Node,
  { servers = {} }: Rig,
  options: Omit<ServerOptions, 'url'>,
): Promise<Node> {
  assertUniqueNames({ 'a built-in node': local.children.map(({ name }) => name), 'a server': Object.keys(servers) });
  const tree = new JoinedTree(local);
  const root = new RemoteNode(local.name, undefined, tree, local.info);
  const connections = Object.entries(servers).map(
    ([name, { url, key = options.key, serverKey, serverUser = options.serverUser }]) =>
      connectToServer({ ...options, url, key: serverKey && key, serverKey, serverUser }, name, root),
  );
  const results = await Promise.allSettled(connections);
  tree.roots.push(...results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : [])));
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) {
    await tree.close();
    throw failure.reason;
  }
  for (const child of [...local.children, ...tree.roots.slice(1)]) root.addChild(child);
  return root;
}
