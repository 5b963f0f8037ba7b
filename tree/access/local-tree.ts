import type { Cancel, Clock } from '../base/clock.ts';
import { InputError, LinkLostError, asScampError } from '../base/errors.ts';
import type { MaybePromise } from '../base/maybe-promise.ts';
import { guardOperation } from '../model/confirmation.ts';
import type { BoardReport, Finding } from '../model/info.ts';
import type { Assignment, ExecOptions, Node, NodeReading, Tree } from '../model/node.ts';
import { type WordRange, assertAddressSpaceRoot } from '../model/raw-words.ts';
import { checkArgument, isReadable } from '../model/uses.ts';
import type { Value } from '../model/value.ts';
import type { Board } from './board.ts';
import { DeferredChecks } from './deferred-checks.ts';
import { DeviceNode, type MountedDefinition } from './device-node.ts';
import { FieldNode } from './field-node.ts';
import { HealthPlan } from './health.ts';
import { addHookCommands } from './hooks.ts';
import type { LocalNode } from './local-node.ts';
import { Lock } from '../base/lock.ts';
import { Poller } from './poller.ts';
import { readRawWords } from './raw-read.ts';
import { RawWrite } from './raw-write.ts';
import { ReadPlan } from './read.ts';
import { CommandNode, type VariableNode } from './software-nodes.ts';
import type { Space } from './space.ts';
import { writeAssignments } from './write.ts';

const MIN_POLL_PERIOD_MS = 1;

/** A Tree of boards and software devices that runs in this process. */
export class LocalTree implements Tree {
  readonly clock: Clock;
  readonly root: DeviceNode;
  readonly spacesByBoard = new Map<Board, Space>();
  readonly bankedBoards = new Set<Board>();
  readonly closeCallbacks: (() => MaybePromise<void>)[] = [];
  /** The reference checks that run when the tree is complete, or after a node is linked on first use. */
  readonly deferredChecks = new DeferredChecks();
  /** Orders the operations on values that belong to no board. */
  readonly softwareLock = new Lock();
  /** Called once per write batch with the variables that it stored, even if a later step failed. Its error fails the write. */
  onVariablesStored: ((nodes: readonly VariableNode[]) => void) | undefined;
  private readonly allBoards: Board[];
  private readonly afterClose: () => void;
  private readonly readPlans = new WeakMap<readonly Node[], ReadPlan>();
  private readonly healthPlans = new Map<Node, HealthPlan>();
  private readonly pollers = new Map<Board | undefined, Map<number, Poller>>();
  private readonly runningOperations = new Set<Promise<unknown>>();
  private abortController: AbortController | undefined;
  private closed: Promise<void> | undefined;

  constructor(name: string, definition: MountedDefinition, clock: Clock, afterClose = (): void => {}) {
    this.clock = clock;
    this.afterClose = afterClose;
    this.root = new DeviceNode(name, undefined, this, definition);
    this.allBoards = [...this.spacesByBoard.keys()];
    const boardRoots = this.root.listDevices().filter(({ definition }) => definition.board && !definition.link);
    new Set([...boardRoots, this.root]).forEach(addHookCommands);
    this.deferredChecks.runChecks();
  }

  /** Abort signal that fires when the tree begins to close. */
  get closing(): AbortSignal {
    return (this.abortController ??= new AbortController()).signal;
  }

  listLocks(): Lock[] {
    return [this.softwareLock, ...this.allBoards.map(({ lock }) => lock)];
  }

  /**
   * Reads `nodes` in bulk. The ReadPlan is cached by array identity, so the caller must not mutate `nodes` afterwards.
   */
  read(nodes: readonly Node[]): Promise<NodeReading[]> {
    return this.readPlans.getOrInsertComputed(nodes, () => new ReadPlan(nodes as LocalNode[])).read(this.clock);
  }

  write(assignments: readonly Assignment[], dryRun: boolean): Promise<void> {
    return guardOperation(
      () => (dryRun ? [] : assignments.map(([node]) => node)),
      () => this.trackOperation(writeAssignments(assignments, this, dryRun)),
    );
  }

  async exec(command: Node, input: unknown, options: ExecOptions): Promise<Value | undefined> {
    const accessError = (command as LocalNode).getAccessError('exec');
    if (accessError) throw accessError;
    const argument = checkArgument(command, input);
    options.signal?.throwIfAborted();
    const runCommand = (): Promise<Value | void> =>
      this.trackOperation<Value | void>(
        command instanceof CommandNode ? command.runCommand(argument, options) : (command as FieldNode).runCommand(),
      );
    const result = await guardOperation(() => [command], runCommand);
    return command instanceof CommandNode ? (result as Value | undefined) : undefined;
  }

  watch(nodes: readonly Node[], listener: (readings: NodeReading[]) => void, periodMs: number): Cancel {
    if (this.closed) throw new LinkLostError('The tree was closed.');
    if (!(periodMs >= MIN_POLL_PERIOD_MS))
      throw new InputError(`periodMs must be at least ${MIN_POLL_PERIOD_MS}; received ${periodMs}.`);
    for (const node of nodes) if (!isReadable(node) || node.info.readChanges) throw node.createUsageError('poll');
    const byBoard = Map.groupBy(nodes, (node) => (node as LocalNode).device.board);
    const cancels = Array.from(byBoard, ([board, boardNodes]) =>
      this.getPoller(board, periodMs).addWatcher(boardNodes, listener),
    );
    return () => cancels.forEach((cancel) => cancel());
  }

  async health(node: Node): Promise<Finding[]> {
    const device = getDevice(node);
    return this.healthPlans.getOrInsertComputed(device, () => new HealthPlan(device)).runChecks();
  }

  /** Returns the reports of a node's board and its linked descendants, or all reports if it belongs to no board. */
  boards(node: Node): Promise<BoardReport[]> {
    const device = getDevice(node);
    const devices = node === device ? device.listDevices() : [device];
    const boards = device.board ? new Set(devices.map(({ board }) => board!)) : this.allBoards;
    return Promise.all(Array.from(boards, (board) => board.readReport()));
  }

  async words(node: Node): Promise<number[]> {
    if (!(node instanceof FieldNode)) return [];
    // The regression reads a safe strobe to check that it self-clears.
    const accessError = node.info.safe && node.info.effect === 'strobe' ? undefined : node.getAccessError('get');
    if (accessError) throw accessError;
    return node.readWords().catch((error) => Promise.reject(node.addLocation(asScampError(error))));
  }

  async readRawWords(board: Node, range: WordRange, allowsSideEffects: boolean): Promise<number[]> {
    assertAddressSpaceRoot(board);
    return readRawWords(board as DeviceNode, range, allowsSideEffects);
  }

  async writeRawWords(board: Node, address: number, words: readonly number[]): Promise<void> {
    assertAddressSpaceRoot(board);
    return this.trackOperation(new RawWrite(board as DeviceNode, address, words).execute());
  }

  element(array: Node, index: number): Node {
    if (array instanceof FieldNode) return array.createElement(index);
    throw new InputError(`${array.path} is a software array, whose elements cannot be accessed individually.`);
  }

  close(): Promise<void> {
    return (this.closed ??= this.shutDown());
  }

  /** Aborts running commands, and waits for their cleanup before it closes the links. */
  private async shutDown(): Promise<void> {
    for (const byPeriod of this.pollers.values()) for (const poller of byPeriod.values()) poller.stop();
    this.abortController?.abort(new LinkLostError('The tree was closed.'));
    await Promise.allSettled(this.runningOperations);
    const failures: unknown[] = [];
    const steps = [
      ...this.closeCallbacks.toReversed(),
      ...this.allBoards.map((board) => () => board.close()),
      this.afterClose,
    ];
    for (const step of steps) {
      try {
        await step();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }

  private trackOperation<T>(operation: Promise<T>): Promise<T> {
    this.runningOperations.add(operation);
    return operation.finally(() => this.runningOperations.delete(operation));
  }

  private getPoller(board: Board | undefined, periodMs: number): Poller {
    const byPeriod = this.pollers.getOrInsertComputed(board, () => new Map());
    return byPeriod.getOrInsertComputed(periodMs, () => new Poller(this, periodMs));
  }
}

const getDevice = (node: Node): DeviceNode => (node instanceof DeviceNode ? node : (node as LocalNode).device);
