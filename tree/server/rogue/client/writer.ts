import { BusError, InputError, type ScampError, SeveralErrors, asScampError } from '../../../base/errors.ts';
import { createRejectedBatchError } from '../../../model/uses.ts';
import type { Value } from '../../../model/value.ts';
import type { Catalog } from './catalog.ts';
import type { RogueConnection } from './connection.ts';
import { EnableSnapshot, createDisabledError } from './enables.ts';
import type { RogueNode } from './nodes.ts';
import { convertToPython } from './values.ts';

export type Write = readonly [node: RogueNode, value: Value];

/** Converts the inputs of a batch. Throws one error that lists every invalid type, range, label and access mode. */
export function checkInputs(assignments: readonly (readonly [RogueNode, unknown])[]): Write[] {
  const errors: ScampError[] = [];
  const writes = assignments.flatMap(([node, input]): Write[] => {
    try {
      return [[node, node.check(input)]];
    } catch (error) {
      errors.push(asScampError(error));
      return [];
    }
  });
  if (errors.length > 0) throw createRejectedBatchError(errors, assignments.length);
  return writes;
}

/** Appends `outcome` to an error after which Rogue may still have executed the request. */
export function appendUnknownOutcome(error: ScampError, outcome: string): ScampError {
  if (error.kind !== 'no-reply' && error.kind !== 'link-lost') return error;
  const ErrorClass = error.constructor as new (reason: string) => ScampError;
  return new ErrorClass(`${error.reason} ${outcome}`);
}

/** Writes batches of validated values. */
export class Writer {
  private readonly connection: RogueConnection;
  private readonly catalog: Catalog;
  private readonly url: string;

  constructor(connection: RogueConnection, catalog: Catalog, url: string) {
    this.connection = connection;
    this.catalog = catalog;
    this.url = url;
  }

  /** Checks the batch against the server's state, and writes nothing. */
  async checkWrites(writes: readonly Write[]): Promise<void> {
    const enables = new EnableSnapshot(this.connection);
    const assignedEnables = new Map<string, Value>();
    const checks = writes.map(([node, value]) => {
      const check = this.checkWrite([node, value], enables, new Map(assignedEnables));
      if (node.info.isDeviceEnable) assignedEnables.set(node.roguePath.slice(0, -'.enable'.length), value);
      return check.then(
        () => [],
        (error) => this.locateError(node, error),
      );
    });
    const errors = (await Promise.all(checks)).flat();
    const linkError = errors.find(({ kind }) => kind === 'link-lost' || kind === 'no-reply');
    if (errors.length > 0) throw createRejectedBatchError(linkError ? [linkError] : errors, writes.length);
  }

  /** Sends one write at a time, so that no write follows a failed one. */
  async sendWrites(writes: readonly Write[], onWritten: (write: Write) => void): Promise<void> {
    for (const [index, write] of writes.entries()) {
      try {
        await this.sendWrite(write);
        onWritten(write);
      } catch (error) {
        const failure = this.locateError(write[0], error);
        if (writes.length === 1) throw failure;
        throw new SeveralErrors([failure], `${index} of ${writes.length} values were written before this failure.`);
      }
    }
  }

  private async sendWrite([node, value]: Write): Promise<void> {
    const { roguePath: path, arrayElement } = node;
    const type = node.definition.type!;
    const kwargs = arrayElement && { index: BigInt(arrayElement.index) };
    const request = {
      path,
      attribute: type.isOpaque ? 'setDisp' : 'set',
      args: [convertToPython(type, value)],
      kwargs,
    };
    // The enable check is queued after the write, to detect a device that another client disabled after `checkWrites`.
    await Promise.all([
      this.connection.sendRequest(request),
      new EnableSnapshot(this.connection).assertEnabled(node),
    ]).catch((error) => {
      throw appendUnknownOutcome(asScampError(error), 'The write may or may not take effect, and is not resent.');
    });
  }

  /**
   * Validates one write. `assignedEnables` has the `enable` values that precede the write in its batch, by device path.
   */
  private async checkWrite(
    [node, value]: Write,
    enables: EnableSnapshot,
    assignedEnables: ReadonlyMap<string, Value>,
  ): Promise<void> {
    await this.catalog.assertUnchanged(node);
    for (const devicePath of node.definition.devicePaths ?? [])
      await this.assertEnabledAfterAssignments(devicePath, enables, assignedEnables);
    if (!node.definition.type!.isOpaque) return;
    await this.connection
      .sendRequest({ path: node.roguePath, attribute: 'parseDisp', args: [value] })
      .catch((error) => {
        throw error instanceof BusError ? new InputError(error.reason) : error;
      });
  }

  private async assertEnabledAfterAssignments(
    devicePath: string,
    enables: EnableSnapshot,
    assignedEnables: ReadonlyMap<string, Value>,
  ): Promise<void> {
    const parentPath = devicePath.slice(0, Math.max(0, devicePath.lastIndexOf('.')));
    const assignedEnable = assignedEnables.get(devicePath);
    if (assignedEnable === false) throw createDisabledError(devicePath, false);
    const state = await enables.getState(devicePath);
    if (state === 'deps' || (state === false && !assignedEnable)) throw createDisabledError(devicePath, state);
    if (parentPath) await this.assertEnabledAfterAssignments(parentPath, enables, assignedEnables);
  }

  private locateError({ path }: RogueNode, error: unknown): ScampError {
    return asScampError(error).withLocation({ path, link: this.url });
  }
}
