// The reads, writes and commands of Rogue's clients, with their permission checks, logging and updates.
import { InputError, UnavailableError } from '../../../base/errors.ts';
import { runWithConfirmer } from '../../../model/confirmation.ts';
import type { Assignment, Node, NodeReading } from '../../../model/node.ts';
import { isReadable, isWritable } from '../../../model/uses.ts';
import type { Value, ValueType } from '../../../model/value.ts';
import type { Client } from '../../rpc/access-policy.ts';
import { type WriteEntry, runLoggedOperation } from '../../rpc/write-log.ts';
import { isPollable } from './poll-selection.ts';
import type { Publisher } from './publisher.ts';
import { formatPythonValue, fromPythonValue } from './python-values.ts';
import type { ServedNode, ServedTree } from './served-node.ts';
import type { Sample } from './variable-value.ts';
import type { WriteList } from './write-list.ts';

export interface TypedSample extends Sample {
  readonly type: ValueType;
}

/** Converts Rogue's `index` argument. Its default, -1, selects the whole value and gives undefined. */
export function parseIndex({ node, valueType: { length } }: ServedNode, index: unknown = -1n): number | undefined {
  if (index === -1n) return undefined;
  if (typeof index === 'bigint' && index >= 0 && index < (length ?? 0)) return Number(index);
  const range = length === undefined ? '-1, since it is not an array' : `an integer from -1 to ${length - 1}`;
  throw new InputError(`The index of ${node.path} must be ${range}; received ${formatPythonValue(index)}.`);
}

/** Returns the node's value. Throws if the read failed, or if the node has no cached value. */
export function requireValue({ node }: ServedNode, { value, error }: Sample): Value {
  if (error) throw error;
  if (value !== undefined) return value;
  throw isReadable(node) ? new UnavailableError(`${node.path} has not been read yet.`) : node.createUsageError('get');
}

const getElement = (array: Node, index: number): Node => (array.parent ?? array).node(`${array.name}[${index}]`);

/** As in Rogue, a list that is shorter than the array is written from `index`, or else from element 0. */
function createAssignments(node: Node, input: unknown, index: number | undefined): Assignment[] {
  const { length } = node.info;
  if (length === undefined || !Array.isArray(input))
    return [[index === undefined ? node : getElement(node, index), input]];
  if (!index && (input.length >= length || input.length === 0)) return [[node, input]];
  const firstIndex = index ?? 0;
  if (input.length === 0 || firstIndex + input.length > length)
    throw new InputError(
      `${node.path} takes 1 to ${length - firstIndex} values at index ${firstIndex}; received ${input.length}.`,
    );
  return input.map((element, offset) => [getElement(node, firstIndex + offset), element]);
}

export class NodeAccess {
  readonly tree: ServedTree;
  readonly writeList: WriteList;
  readonly publisher: Publisher;
  private readonly log: (entry: WriteEntry) => void;

  constructor(tree: ServedTree, writeList: WriteList, publisher: Publisher, log: (entry: WriteEntry) => void) {
    this.tree = tree;
    this.writeList = writeList;
    this.publisher = publisher;
    this.log = log;
  }

  /**
   * Reads a value or one element. With `prefersCache`, the hardware is still read unless that has a side effect or is
   * impossible, since nothing else keeps the cache current.
   */
  async readSample(
    client: Client,
    served: ServedNode,
    index: number | undefined,
    prefersCache: boolean,
  ): Promise<TypedSample> {
    const { node, valueType: type } = served;
    const { readChanges } = node.info;
    if (readChanges && index !== undefined)
      return this.readSample(client, this.tree.getServedNode(getElement(node, index)), undefined, prefersCache);
    let reading = node.last;
    if (!prefersCache || (isReadable(node) && !readChanges)) {
      if (readChanges) this.writeList.assertAllowed(client, node);
      [reading] = await node.tree.read(served.readList);
      this.publisher.selection.markAccessed(node);
      if (isReadable(node)) this.publisher.publishSample(node, reading);
    }
    const { value, error } = reading;
    if (index === undefined) return { type, value, error };
    return { type: { ...type, length: undefined }, value: typeof value === 'object' ? value[index] : value, error };
  }

  async writeValue(client: Client, { node }: ServedNode, value: unknown, index: number | undefined): Promise<void> {
    const description = `${node.path}${index === undefined ? '' : `[${index}]`}=${formatPythonValue(value)}`;
    await this.runGuardedOperation(client, 'set', description, async () => {
      if (!isWritable(node)) throw node.createUsageError('set');
      const assignments = createAssignments(node, fromPythonValue(value), index);
      for (const [target] of assignments) this.writeList.assertAllowed(client, target);
      await node.tree.write(assignments, false);
    });
    this.publisher.selection.markAccessed(node);
    const [reading] = isPollable(node) ? await node.tree.read([node]) : [node.last];
    this.publisher.publishSample(node, reading, true);
  }

  /** As in Rogue, a command that takes no argument ignores one, which PyDM's buttons always send. */
  async runCommand(client: Client, served: ServedNode, value: unknown = null): Promise<Value | undefined> {
    const { node, parent = served } = served;
    if (this.tree.isReadDevice(served)) return void (await this.readDevice(parent.node));
    const { argument } = node.info;
    const isOmitted = !argument || value === null || (value === '' && argument.optional && argument.type !== 'string');
    const description = isOmitted ? node.path : `${node.path} ${formatPythonValue(value)}`;
    return this.runGuardedOperation(client, 'exec', description, () => {
      this.writeList.assertAllowed(client, node);
      return node.exec(isOmitted ? undefined : fromPythonValue(value));
    });
  }

  private async readDevice(device: Node): Promise<void> {
    const readings: NodeReading[] = await device.readAll();
    this.publisher.publishReadings(readings);
    const error = readings.find((reading) => reading.error)?.error;
    if (error) throw error;
  }

  private runGuardedOperation<T>(
    client: Client,
    op: WriteEntry['op'],
    what: string,
    operation: () => Promise<T>,
  ): Promise<T> {
    const confirmer = this.writeList.createConfirmer(client, this.tree.root.node);
    return runLoggedOperation(this.log, { who: `${client.name} (Rogue)`, op, what }, () =>
      runWithConfirmer(confirmer, [], operation),
    );
  }
}
