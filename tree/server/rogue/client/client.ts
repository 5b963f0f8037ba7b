import { isolateCallback } from '../../../base/callbacks.ts';
import { type Cancel, type Clock, wallClock } from '../../../base/clock.ts';
import { InputError, RefusedError, UnavailableError, asScampError } from '../../../base/errors.ts';
import { Lock } from '../../../base/lock.ts';
import { guardOperation } from '../../../model/confirmation.ts';
import type { BoardReport, Finding } from '../../../model/info.ts';
import { loadNodes } from '../../../model/loading.ts';
import type { Assignment, ExecOptions, Node, NodeReading } from '../../../model/node.ts';
import { isExcludedFromBulk } from '../../../model/paths.ts';
import { checkArgument, isReadable } from '../../../model/uses.ts';
import type { Value } from '../../../model/value.ts';
import { parseHostAndPort, parseLinkUrl } from '../../../transport/link-url.ts';
import { createAlarmFindings, isInAlarm } from './alarms.ts';
import { Catalog, TREE_CHANGED_HINT } from './catalog.ts';
import { callCommand } from './commands.ts';
import { RogueConnection } from './connection.ts';
import { type Definition, fetchDefinition, fetchRootDefinition } from './definitions.ts';
import { EnableSnapshot } from './enables.ts';
import { type NodeSource, RogueNode } from './nodes.ts';
import { Reader } from './reader.ts';
import { type SocketFactory, openSockets } from './sockets.ts';
import { coerceToRogueType } from './values.ts';
import { Writer, checkInputs } from './writer.ts';

/** Default request timeout. It exceeds Rogue's register timeout of 1 s, so that Rogue's error arrives first. */
const DEFAULT_TIMEOUT_MS = 3000;
const UNREACHABLE_ROOT: Definition = { info: { kind: 'device', description: 'Unreachable server', rootName: 'root' } };

export interface RogueOptions {
  readonly url: string;
  readonly timeoutMs?: number;
  readonly readOnly?: boolean;
  readonly keepGoing?: boolean;
  /** If true, only the root is fetched, and the caller loads other nodes with `loadNodes`. */
  readonly lazy?: boolean;
  readonly clock?: Clock;
  /** Socket factory that replaces the TCP sockets in tests. */
  readonly openSockets?: SocketFactory;
}

/** The tree of a running Rogue application. */
class RogueTree implements NodeSource {
  readonly isLazy = true;
  readonly clock: Clock;
  private root!: RogueNode;
  private readonly options: RogueOptions;
  private readonly connection: RogueConnection;
  private readonly catalog: Catalog;
  private readonly reader: Reader;
  private readonly writer: Writer;
  /** Lock that serializes writes, commands and reads in call order. */
  private readonly lock = new Lock();
  private readonly watchCancels = new Set<Cancel>();

  constructor(connection: RogueConnection, clock: Clock, options: RogueOptions) {
    this.connection = connection;
    this.clock = clock;
    this.options = options;
    this.catalog = new Catalog(connection);
    this.reader = new Reader(connection, this.catalog, clock, options.url);
    this.writer = new Writer(connection, this.catalog, options.url);
  }

  createRoot(definition: Definition, name: string | undefined, parent: Node | undefined): RogueNode {
    const rootName = definition.info.rootName!;
    this.root = new RogueNode(name ?? rootName, parent, this, rootName, { definition, pollIntervalMs: 0 });
    this.catalog.addNode(this.root);
    return this.root;
  }

  async fetchChild(device: RogueNode, name: string): Promise<RogueNode> {
    const roguePath = `${device.roguePath}.${name}`;
    try {
      const fetched = await fetchDefinition(this.connection, roguePath);
      if (!fetched) throw new UnavailableError(`This node no longer exists on the Rogue server. ${TREE_CHANGED_HINT}`);
      const child = new RogueNode(name, device, this, roguePath, fetched);
      this.catalog.addNode(child);
      return child;
    } catch (error) {
      throw asScampError(error).withLocation({
        path: device.path ? `${device.path}.${name}` : name,
        link: this.options.url,
      });
    }
  }

  async read(nodes: readonly Node[]): Promise<NodeReading[]> {
    const results = await this.lock.enqueue(() => this.reader.readNodes(nodes as RogueNode[], false));
    return results.map(({ reading }) => reading);
  }

  async write(assignments: readonly Assignment[], dryRun: boolean): Promise<void> {
    const writes = checkInputs(assignments as readonly (readonly [RogueNode, unknown])[]);
    if (!dryRun) this.assertTreeWritable();
    await this.lock.enqueue(async () => {
      await this.writer.checkWrites(writes);
      if (!dryRun) await this.writer.sendWrites(writes, ([node, value]) => node.recordValue(value, this.clock.nowMs()));
    });
  }

  async exec(command: Node, input: unknown, options: ExecOptions): Promise<Value | undefined> {
    if (command.info.kind !== 'command') throw command.createUsageError('exec');
    checkArgument(command, input);
    const { type } = (command as RogueNode).definition;
    const argument = input === undefined ? undefined : coerceToRogueType(type!, input, command.path);
    this.assertTreeWritable();
    return guardOperation(
      () => [command],
      () => this.runCommand(command as RogueNode, argument, options),
    );
  }

  watch(nodes: readonly Node[], listener: (readings: NodeReading[]) => void, periodMs: number): Cancel {
    for (const node of nodes) if (!isReadable(node)) throw node.createUsageError('poll');
    this.reader.subscribeToUpdates();
    const notify = isolateCallback('A watch listener', listener);
    let cancelTimer: Cancel | undefined;
    const cancelWatch = (): void => {
      this.watchCancels.delete(cancelWatch);
      cancelTimer?.();
    };
    const pollNodes = async (): Promise<void> => {
      const startMs = this.clock.nowMs();
      const results = await this.reader.readNodes(nodes as RogueNode[], true);
      if (!this.watchCancels.has(cancelWatch)) return;
      const delayMs = Math.max(0, startMs + periodMs - this.clock.nowMs());
      cancelTimer = this.clock.after(delayMs, () => void pollNodes(), { background: true });
      notify(results.map(({ reading }) => reading));
    };
    this.watchCancels.add(cancelWatch);
    void pollNodes();
    return cancelWatch;
  }

  /** Checks the loaded variables that have alarm limits, and every variable that Rogue has published in alarm. */
  async health(device: Node): Promise<Finding[]> {
    this.reader.subscribeToUpdates();
    const alarmPaths = this.reader.publishedSamples
      .entries()
      .flatMap(([path, { fields }]) => (isInAlarm(fields) ? [path] : []));
    // A link failure is reported by `boards`.
    await loadNodes(this.root, [...alarmPaths], 'node').catch(asScampError);
    const isInDevice = (node: Node | undefined): boolean => node === device || (!!node && isInDevice(node.parent));
    const nodes = this.catalog.listNodes().filter(isInDevice);
    const alarmNodes = nodes.filter(
      (node) => node.definition.hasAlarm && isReadable(node) && !isExcludedFromBulk<Node>(node),
    );
    const findings = (await this.reader.readNodes(alarmNodes, true)).flatMap(createAlarmFindings);
    if (nodes.every((node) => node.loadedChildren.length === node.childNames.length)) return findings;
    const message = 'The alarms of devices that have not been opened are known only if Rogue publishes them.';
    return [
      ...findings,
      { path: device.path, name: 'Alarms', severity: 'ok', unread: true, message, history: message },
    ];
  }

  async boards(): Promise<BoardReport[]> {
    const { url: link, readOnly = false } = this.options;
    const flags = { emulated: false, simulated: false, readOnly, exclusive: false };
    return [{ path: this.root.path, type: 'rogue', link, ...flags, findings: [await this.checkServer()] }];
  }

  words(field: Node): Promise<number[]> {
    return this.readRawWords(field);
  }

  async readRawWords({ path }: Node): Promise<never> {
    throw new UnavailableError("Rogue's server does not provide raw register words.", { path });
  }

  writeRawWords(board: Node): Promise<void> {
    return this.readRawWords(board);
  }

  element(node: Node, index: number): Node {
    const array = node as RogueNode;
    const { info, type } = array.definition;
    const definition = {
      ...array.definition,
      info: { ...info, length: undefined, address: undefined },
      type: { ...type!, valueType: { ...type!.valueType, length: undefined } },
    };
    const name = `${array.name}[${index}]`;
    const element = new RogueNode(name, array.parent, this, array.roguePath, { definition, pollIntervalMs: 0 });
    element.arrayElement = { array, index };
    return element;
  }

  close(): Promise<void> {
    for (const cancelWatch of this.watchCancels) cancelWatch();
    return this.connection.close();
  }

  private assertTreeWritable(): void {
    if (this.options.readOnly) throw new RefusedError('Refused: the tree was opened read-only.');
  }

  /**
   * Reports a server that is unreachable or blocked, or that restarted with a different child list for a loaded device.
   */
  private async checkServer(): Promise<Finding> {
    const finding = { path: this.root.path, name: 'Link', category: 'link' } as const;
    try {
      await this.connection.sendRequest({ path: this.root.roguePath, attribute: 'name' });
      const devices = this.catalog.listNodes().filter(({ info }) => info.kind === 'device');
      const results = await Promise.all(devices.map((device) => this.catalog.isUnchanged(device)));
      if (results.every(Boolean)) return { ...finding, severity: 'ok', message: '' };
      const message = `Rogue restarted with a different tree. ${TREE_CHANGED_HINT}`;
      return { path: finding.path, name: 'Tree', severity: 'warning', message };
    } catch (error) {
      const { kind, reason } = asScampError(error);
      return { ...finding, severity: kind === 'no-reply' ? 'warning' : 'error', message: reason };
    }
  }

  private async runCommand(
    command: RogueNode,
    argument: Value | undefined,
    options: ExecOptions,
  ): Promise<Value | undefined> {
    try {
      // The lock is released when the command is sent, so that later reads time out instead of waiting indefinitely.
      const { result } = await this.lock.enqueue(async () => {
        await this.catalog.assertUnchanged(command);
        await new EnableSnapshot(this.connection).assertEnabled(command);
        options.signal?.throwIfAborted();
        return { result: callCommand(this.connection, command, argument, options) };
      });
      return await result;
    } catch (error) {
      if (options.signal?.aborted) throw error;
      throw asScampError(error).withLocation({ path: command.path, link: this.options.url });
    }
  }
}

function createSocketFactory(url: string): SocketFactory {
  const { host, port } = parseHostAndPort(parseLinkUrl(url, []));
  if (port === 0xffff) throw new InputError(`Rogue's base port must be at most 65534; received ${port}.`);
  return (events) => openSockets(host, port, events);
}

/** Returns the root of a Rogue application's tree. `name` and `parent` attach the root to a rig. */
export async function connectToRogue(options: RogueOptions, name?: string, parent?: Node): Promise<Node> {
  const { url, clock = wallClock, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const connection = new RogueConnection(options.openSockets ?? createSocketFactory(url), clock, timeoutMs);
  const tree = new RogueTree(connection, clock, options);
  try {
    await connection.connect();
    const root = tree.createRoot(await fetchRootDefinition(connection), name, parent);
    if (!options.lazy) await loadNodes(root);
    return root;
  } catch (error) {
    if (options.keepGoing && parent) return tree.createRoot(UNREACHABLE_ROOT, name, parent);
    await tree.close();
    const { reason, path } = asScampError(error);
    throw new UnavailableError(reason, { path, link: url });
  }
}
