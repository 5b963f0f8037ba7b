import { resolve } from 'node:path';
import { isolateCallback } from '../../base/callbacks.ts';
import { type Cancel, type Clock, wallClock } from '../../base/clock.ts';
import { InputError, RefusedError, type ScampError, UnavailableError, asScampError } from '../../base/errors.ts';
import { SimulatorClock } from '../../base/simulator-clock.ts';
import { type BitField, getElementPosition } from '../../model/codec.ts';
import { type Confirmer, getConfirmer, guardOperation } from '../../model/confirmation.ts';
import type { BoardReport, Finding, NodeInfo } from '../../model/info.ts';
import { type Assignment, type ExecOptions, Node, type NodeReading, type Tree } from '../../model/node.ts';
import type { WordRange } from '../../model/raw-words.ts';
import { isReadable } from '../../model/uses.ts';
import type { Value } from '../../model/value.ts';
import { createConnector } from './channels.ts';
import { type ConnectOptions, Connection } from './connection.ts';
import {
  type Description,
  PROTOCOL,
  type Reply,
  type WireNode,
  type WireReading,
  packValue,
  unpackValue,
  unpackError,
} from './messages.ts';

/** A proxy for a server's node, built from its description. */
export class RemoteNode extends Node {
  readonly info: NodeInfo;

  constructor(name: string, parent: Node | undefined, tree: Tree, info: NodeInfo) {
    super(name, parent, tree);
    this.info = info;
  }
}

interface Watch {
  readonly nodes: readonly Node[];
  readonly listener: (readings: NodeReading[]) => void;
  readonly periodMs: number;
  id: number;
}

/** The tree of a server. */
class RemoteTree implements Tree {
  clock: Clock = wallClock;
  root!: Node;
  private readonly connection: Connection;
  private readonly options: ConnectOptions;
  private readonly watches = new Set<Watch>();

  constructor(connection: Connection, options: ConnectOptions) {
    this.connection = connection;
    this.options = options;
    connection.onNewSession = () => this.watches.forEach((watch) => this.subscribe(watch));
    connection.status.onChange((linkError) => {
      if (linkError)
        for (const { nodes, listener } of this.watches)
          listener(this.markReadingsStale(nodes, connection.createLinkError()));
    });
  }

  buildNodes({ infos, root, simulated }: Description, name = root[0], parent?: Node): void {
    if (simulated) this.clock = new SimulatorClock(wallClock, () => this.connection.sendRequest({ op: 'time' }));
    const buildNode = ([nodeName, index, address, children = []]: WireNode, parentNode: Node | undefined): Node => {
      const info = { ...infos[index], address: address ?? undefined, reset: unpackValue(infos[index].reset) as number };
      const node = new RemoteNode(nodeName, parentNode, this, info);
      for (const child of children) node.addChild(buildNode(child, node));
      return node;
    };
    this.root = buildNode([name, root[1], root[2], root[3]], parent);
  }

  async read(nodes: readonly Node[]): Promise<NodeReading[]> {
    try {
      const wire = await this.connection.sendRequest<WireReading[]>({
        op: 'read',
        paths: nodes.map((node) => this.getRemotePath(node)),
      });
      return nodes.map((node, index) => this.storeReading(node, wire[index]));
    } catch (error) {
      return this.markReadingsStale(nodes, asScampError(error));
    }
  }

  async write(assignments: readonly Assignment[], dryRun: boolean): Promise<void> {
    if (!dryRun) this.assertTreeWritable();
    const paths = assignments.map(([node]) => this.getRemotePath(node));
    const values = assignments.map(([{ info }, value]) =>
      packValue(info.isFilePath && value && typeof value === 'string' ? resolve(value) : value),
    );
    await guardOperation(
      () => (dryRun ? [] : assignments.map(([node]) => node)),
      () =>
        this.connection.sendRequest({ op: 'write', paths, values, dryRun }, { confirmer: this.getRemoteConfirmer() }),
    );
  }

  async exec(command: Node, argument: unknown, { signal, report }: ExecOptions): Promise<Value | undefined> {
    this.assertTreeWritable();
    signal?.throwIfAborted();
    const values = argument === undefined ? [] : [packValue(argument)];
    const request = { op: 'exec', paths: [this.getRemotePath(command)], values } as const;
    const result = await guardOperation(
      () => [command],
      () => this.connection.sendRequest(request, { report, signal, confirmer: this.getRemoteConfirmer() }),
    );
    return unpackValue(result) ?? undefined;
  }

  watch(nodes: readonly Node[], listener: Watch['listener'], periodMs: number): Cancel {
    for (const node of nodes) if (!isReadable(node) || node.info.readChanges) throw node.createUsageError('poll');
    const watch = { nodes, listener: isolateCallback('A watch listener', listener), periodMs, id: 0 };
    this.watches.add(watch);
    this.subscribe(watch);
    return () => {
      this.watches.delete(watch);
      this.connection.unsubscribe(watch.id);
    };
  }

  async health(device: Node): Promise<Finding[]> {
    try {
      return this.prefixPaths(
        await this.connection.sendRequest<Finding[]>({ op: 'health', paths: [this.getRemotePath(device)] }),
      );
    } catch (error) {
      return [
        { path: device.path, name: 'Server', severity: 'error', message: asScampError(error).reason, unread: true },
      ];
    }
  }

  async boards(node: Node): Promise<BoardReport[]> {
    try {
      const reports = await this.connection.sendRequest<BoardReport[]>({
        op: 'boards',
        paths: [this.getRemotePath(node)],
      });
      return this.prefixPaths(reports).map((board) => ({
        ...board,
        readOnly: board.readOnly || this.options.readOnly === true,
        findings: this.prefixPaths(board.findings),
      }));
    } catch (error) {
      const { path } = this.root;
      const findings = [
        { path, name: 'Link', category: 'link', severity: 'error', message: asScampError(error).reason },
      ] as const;
      return [
        {
          path,
          type: 'server',
          link: this.options.url,
          emulated: false,
          simulated: false,
          readOnly: false,
          exclusive: false,
          findings,
        },
      ];
    }
  }

  words(field: Node): Promise<number[]> {
    return this.connection.sendRequest({ op: 'words', paths: [this.getRemotePath(field)] });
  }

  readRawWords(board: Node, range: WordRange, allowsSideEffects: boolean): Promise<number[]> {
    return this.connection.sendRequest({ op: 'peek', paths: [this.getRemotePath(board)], ...range, allowsSideEffects });
  }

  async writeRawWords(board: Node, address: number, words: readonly number[]): Promise<void> {
    this.assertTreeWritable();
    const request = { op: 'poke', paths: [this.getRemotePath(board)], address, values: words } as const;
    await this.connection.sendRequest(request, { confirmer: this.getRemoteConfirmer() });
  }

  element(array: Node, index: number): Node {
    if (array.info.bit === undefined)
      throw new InputError(`${array.path} is not a register array, so its elements cannot be accessed individually.`);
    const { offset, bit } = getElementPosition(array.info as BitField, index);
    const location = { address: array.info.address! + offset, bit, length: undefined, stride: undefined };
    return new RemoteNode(`${array.name}[${index}]`, array.parent, this, { ...array.info, ...location });
  }

  async close(): Promise<void> {
    this.connection.close();
  }

  /** Wraps the caller's confirmer, to convert the server's paths to local paths. */
  private getRemoteConfirmer(): Confirmer | undefined {
    const confirmer = getConfirmer();
    return confirmer && ((question) => confirmer(this.prefixPaths([question])[0]));
  }

  private assertTreeWritable(): void {
    if (this.options.readOnly) throw new RefusedError('Refused: the tree was opened read-only.');
  }

  /** In a rig, a server's nodes are under its name. */
  private getRemotePath({ path }: Node): string {
    return this.root.path ? path.slice(this.root.path.length + 1) : path;
  }

  private prefixPaths<T extends { path: string }>(items: readonly T[]): T[] {
    return items.map((item) => ({ ...item, path: [this.root.path, item.path].filter(Boolean).join('.') }));
  }

  private storeReading(node: Node, [value, timeMs, error]: WireReading): NodeReading {
    if (value !== null)
      node.recordValue(unpackValue(value), timeMs! + (this.clock.isSimulated ? 0 : this.connection.clockOffsetMs));
    if (error) node.recordFailure(unpackError(error));
    return node.last;
  }

  private markReadingsStale(nodes: readonly Node[], error: ScampError): NodeReading[] {
    return nodes.map((node) => {
      node.recordFailure(error.withLocation({ path: node.path }));
      return node.last;
    });
  }

  private subscribe(watch: Watch): void {
    const { connection } = this;
    const { nodes, periodMs } = watch;
    const onReply = ({ id, readings, error }: Reply): void => {
      connection.sendMessage({ id, op: 'next' });
      watch.listener(
        error
          ? this.markReadingsStale(nodes, unpackError(error))
          : readings!.map(([index, wire]) => this.storeReading(nodes[index], wire)),
      );
    };
    connection.unsubscribe(watch.id);
    watch.id = connection.subscribe(
      { op: 'watch', paths: nodes.map((node) => this.getRemotePath(node)), periodMs },
      onReply,
    );
  }
}

/** Returns the root of a server's tree. `name` and `parent` attach the root to a rig. */
export async function connect(options: ConnectOptions, name?: string, parent?: Node): Promise<Node> {
  const connection = new Connection(await createConnector(options), options);
  const tree = new RemoteTree(connection, options);
  try {
    tree.buildNodes(await connection.sendRequest({ op: 'describe', protocol: PROTOCOL }), name, parent);
  } catch (error) {
    if (!options.keepGoing || !parent) {
      connection.close();
      throw new UnavailableError(asScampError(error).reason, { link: options.url });
    }
    const description = 'Unreachable server. Restart this program when the server is available';
    tree.buildNodes({ infos: [{ kind: 'device', description }], root: [name!, 0, null] }, name, parent);
  }
  return tree.root;
}
