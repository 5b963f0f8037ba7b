import { convertCallbackError } from '../../base/callbacks.ts';
import type { Cancel } from '../../base/clock.ts';
import { InputError, RefusedError, UnavailableError } from '../../base/errors.ts';
import { formatHexWord, quoteString } from '../../base/text.ts';
import { type Confirmer, runWithConfirmer } from '../../model/confirmation.ts';
import type { Node, NodeReading } from '../../model/node.ts';
import { parseRawWrite, parseWordRange } from '../../model/raw-words.ts';
import type { Client } from './access-policy.ts';
import { type Reply, type Request, type WireReading, packValue, packError, unpackValue } from './messages.ts';
import { type WriteEntry, runLoggedOperation } from './write-log.ts';

export const SESSION_LIMITS = { watches: 256, pending: 4096, minPeriodMs: 10, maxPeriodMs: 2 ** 31 - 1 } as const;

interface Watch {
  readonly cancel: Cancel;
  /** True if the client has acknowledged the last readings. While false, new readings replace the pending readings. */
  isReady: boolean;
  readonly pendingReadings: Map<number, NodeReading>;
}

const packReading = ({ value, timeMs, error }: NodeReading): WireReading =>
  [packValue(value ?? null), Number.isNaN(timeMs) ? null : timeMs, ...(error ? [packError(error)] : [])] as WireReading;

/** The server-side state of one connection. */
export class Session {
  idleTicks = 0;
  private readonly root: Node;
  private readonly sendReply: (reply: Reply) => void;
  private readonly log: (entry: WriteEntry) => void;
  private readonly watches = new Map<number, Watch>();
  private readonly commands = new Map<number, AbortController>();
  /** The resolver of each pending confirmation, indexed by request id. */
  private readonly pendingConfirmations = new Map<number, (isAccepted: boolean) => void>();
  /** The nodes of the previous request. */
  private previousNodes: readonly Node[] = [];
  private hasEnded = false;
  private pendingCount = 0;
  private isNew = true;

  constructor(root: Node, sendReply: (reply: Reply) => void, log: (entry: WriteEntry) => void) {
    this.root = root;
    this.sendReply = sendReply;
    this.log = log;
  }

  async handleRequest(request: Request, client: Client): Promise<void> {
    const { id, op } = request;
    this.idleTicks = 0;
    if (op === 'next' || op === 'cancel') return op === 'next' ? this.sendReadings(id) : this.cancelRequest(id);
    if (op === 'answer') return this.pendingConfirmations.get(id)?.(request.isAccepted === true);
    try {
      if (++this.pendingCount > SESSION_LIMITS.pending)
        throw new UnavailableError(`A client can have at most ${SESSION_LIMITS.pending} requests pending.`);
      const runRequest = (): Promise<unknown> => this.performRequest(request, client);
      const result = await (request.canConfirm
        ? runWithConfirmer(this.createConfirmer(id), [], runRequest)
        : runRequest());
      if (op !== 'watch') this.sendReply({ id, result: result ?? null });
    } catch (error) {
      this.sendReply({ id, error: packError(convertCallbackError('The server', error)) });
    } finally {
      this.pendingCount--;
    }
  }

  /** Ends the session, and aborts its running commands as Ctrl-C would. */
  end(): void {
    this.hasEnded = true;
    for (const id of [...this.watches.keys(), ...this.commands.keys(), ...this.pendingConfirmations.keys()])
      this.cancelRequest(id);
  }

  private createConfirmer(id: number): Confirmer {
    return async (question) => {
      const response = Promise.withResolvers<boolean>();
      this.pendingConfirmations.set(id, response.resolve);
      this.sendReply({ id, question });
      const isAccepted = !this.hasEnded && (await response.promise);
      this.pendingConfirmations.delete(id);
      if (!isAccepted) throw new RefusedError(`${question.path} was not confirmed.`);
    };
  }

  /** Returns the previous array if it has the same paths, since the tree caches its read plan by array identity. */
  private resolvePaths(paths: readonly string[]): readonly Node[] {
    const { previousNodes } = this;
    if (paths.length !== previousNodes.length || paths.some((path, index) => path !== previousNodes[index].path))
      this.previousNodes = paths.map((path) => this.root.node(path));
    return this.previousNodes;
  }

  private async performRequest(request: Request, client: Client): Promise<unknown> {
    const { root } = this;
    const { id, op, paths = [], values = [], dryRun = false, periodMs } = request;
    if (!Array.isArray(paths) || !paths.every((path) => typeof path === 'string') || !Array.isArray(values)) {
      throw new InputError('"paths" must be an array of strings, and "values" an array.');
    }
    const nodes = this.resolvePaths(paths);
    const [node = root] = nodes;
    switch (op) {
      case 'ping': {
        const { isNew } = this;
        this.isNew = false;
        return { nowMs: root.tree.clock.nowMs(), isNew };
      }
      case 'time':
        await root.tree.clock.synchronize();
        return root.tree.clock.nowNs();
      case 'read':
        // Reading a FIFO consumes its data.
        if (nodes.some(({ info }) => info.readChanges)) assertWriteAccess(client);
        return (await root.tree.read(nodes)).map(packReading);
      case 'write': {
        const assignments = nodes.map((target, index) => [target, unpackValue(values[index])] as const);
        const description = assignments.map(([{ path }, value]) => `${path}=${String(value)}`).join(' ');
        return dryRun
          ? root.tree.write(assignments, true)
          : this.runWriteOperation(client, 'set', description, () => root.tree.write(assignments, false));
      }
      case 'exec':
        return this.runCommand(id, node, values.length > 0 ? unpackValue(values[0]) : undefined, client);
      case 'watch':
        return this.startWatch(
          id,
          nodes,
          Math.max(SESSION_LIMITS.minPeriodMs, Math.min(SESSION_LIMITS.maxPeriodMs, Math.round(Number(periodMs)))),
        );
      case 'health':
        return node.health();
      case 'boards':
        return (await node.boards()).map((board) => ({ ...board, readOnly: board.readOnly || !client.mayWrite }));
      case 'words':
        if (node.info.readChanges) assertWriteAccess(client);
        return node.words();
      case 'peek': {
        const range = parseWordRange(request.address, request.count);
        return node.tree.readRawWords(node, range, client.mayWrite && request.allowsSideEffects !== false);
      }
      case 'poke': {
        const { address, words } = parseRawWrite(request.address, values);
        const description = [node.path, ...[address, ...words].map(formatHexWord)].join(' ').trim();
        return this.runWriteOperation(client, 'poke', description, () => node.tree.writeRawWords(node, address, words));
      }
      default:
        throw new InputError(`Unknown operation ${quoteString(op)}.`);
    }
  }

  private runWriteOperation<T>(
    client: Client,
    op: WriteEntry['op'],
    description: string,
    operation: () => Promise<T>,
  ): Promise<T> {
    return runLoggedOperation(this.log, { who: client.name, op, what: description }, () => {
      assertWriteAccess(client);
      return operation();
    });
  }

  private async runCommand(id: number, command: Node, argument: unknown, client: Client): Promise<unknown> {
    const controller = new AbortController();
    const options = {
      signal: controller.signal,
      report: (report: string, reportKind?: 'progress') => this.sendReply({ id, report, reportKind }),
    };
    this.commands.set(id, controller);
    const description = argument === undefined ? command.path : `${command.path} ${String(argument as string)}`;
    return packValue(
      await this.runWriteOperation(client, 'exec', description, () => command.exec(argument, options)).finally(() =>
        this.commands.delete(id),
      ),
    );
  }

  private startWatch(id: number, nodes: readonly Node[], periodMs: number): void {
    this.cancelRequest(id);
    if (this.watches.size >= SESSION_LIMITS.watches)
      throw new UnavailableError(`A client can have at most ${SESSION_LIMITS.watches} watches.`);
    const indexes = new Map(nodes.map((node, index) => [node, index]));
    const onReadings = (readings: NodeReading[]): void => {
      for (const reading of readings) watch.pendingReadings.set(indexes.get(reading.node)!, reading);
      if (watch.isReady) this.sendReadings(id);
    };
    const watch: Watch = {
      cancel: this.root.tree.watch(nodes, onReadings, periodMs),
      isReady: true,
      pendingReadings: new Map(),
    };
    this.watches.set(id, watch);
  }

  private sendReadings(id: number): void {
    const watch = this.watches.get(id);
    if (!watch) return;
    watch.isReady = watch.pendingReadings.size === 0;
    if (watch.isReady) return;
    this.sendReply({
      id,
      readings: Array.from(watch.pendingReadings, ([index, reading]) => [index, packReading(reading)]),
    });
    watch.pendingReadings.clear();
  }

  private cancelRequest(id: number): void {
    this.watches.get(id)?.cancel();
    this.watches.delete(id);
    this.pendingConfirmations.get(id)?.(false);
    this.commands.get(id)?.abort(new RefusedError('The client canceled the command.'));
  }
}

function assertWriteAccess({ name, mayWrite }: Client): void {
  if (!mayWrite) throw new RefusedError(`Refused: ${name} may only read this server.`);
}
