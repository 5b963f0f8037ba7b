import type { Clock } from '../../../base/clock.ts';
import { BusError, asScampError } from '../../../base/errors.ts';
import type { NodeReading } from '../../../model/node.ts';
import { isReadable } from '../../../model/uses.ts';
import type { Catalog } from './catalog.ts';
import type { RogueConnection } from './connection.ts';
import { EnableSnapshot } from './enables.ts';
import { type Fields, decodePublication, getObjectFields } from './messages.ts';
import type { RogueNode } from './nodes.ts';
import { convertFromPython } from './values.ts';

/** Maximum age of a published value that is used instead of a read, in multiples of Rogue's polling interval. */
const MAX_AGE_IN_POLL_INTERVALS = 1.5;

/** A VariableValue, with the time of its arrival. */
export interface Sample {
  readonly fields: Fields;
  readonly timeMs: number;
}

export interface ReadResult {
  readonly reading: NodeReading;
  /** The fields of Rogue's VariableValue. Undefined if the read failed. */
  readonly fields?: Fields;
}

/** Reads variables, and stores the updates that Rogue publishes. */
export class Reader {
  /** The latest update of each variable since the connection was made, by path without the root's name. */
  readonly publishedSamples = new Map<string, Sample>();
  private readonly connection: RogueConnection;
  private readonly catalog: Catalog;
  private readonly clock: Clock;
  private readonly url: string;

  constructor(connection: RogueConnection, catalog: Catalog, clock: Clock, url: string) {
    this.connection = connection;
    this.catalog = catalog;
    this.clock = clock;
    this.url = url;
    connection.status.onChange(() => this.publishedSamples.clear());
  }

  /** Starts decoding publications. Rogue publishes every update of its tree, so a single read does not decode them. */
  subscribeToUpdates(): void {
    this.connection.onPublication ??= (payload) => {
      const timeMs = this.clock.nowMs();
      for (const [path, fields] of decodePublication(payload)) this.publishedSamples.set(path, { fields, timeMs });
    };
  }

  /**
   * Reads `nodes` from the hardware. If `usesPublished` is true, the latest published value is used for a variable that
   * Rogue polls.
   */
  async readNodes(nodes: readonly RogueNode[], usesPublished: boolean): Promise<ReadResult[]> {
    // Each device is checked before and after the reads, since another client may change `enable` between requests.
    const enablesBefore = new EnableSnapshot(this.connection);
    const enablesAfter = new EnableSnapshot(this.connection);
    const isPolling = usesPublished && (await this.isRoguePolling(nodes));
    const outcomes = await Promise.allSettled(
      nodes.map(async (node) => {
        if (!isReadable(node)) throw node.createUsageError('get');
        await this.catalog.assertUnchanged(node);
        await enablesBefore.assertEnabled(node);
        return (isPolling ? this.findRecentSample(node) : undefined) ?? this.requestSample(node);
      }),
    );
    return Promise.all(
      nodes.map(async (node, index) => {
        try {
          const outcome = outcomes[index];
          if (outcome.status === 'rejected') throw outcome.reason;
          await enablesAfter.assertEnabled(node);
          const { fields, timeMs } = outcome.value;
          node.recordValue(convertFromPython(node.definition.type!, fields), timeMs);
          return { reading: node.last, fields };
        } catch (error) {
          return { reading: this.markNodeStale(node, error) };
        }
      }),
    );
  }

  markNodeStale(node: RogueNode, error: unknown): NodeReading {
    const failure = asScampError(error);
    node.recordFailure(failure.kind === 'input' ? failure : failure.withLocation({ path: node.path, link: this.url }));
    return node.last;
  }

  private async isRoguePolling(nodes: readonly RogueNode[]): Promise<boolean> {
    const polledNode = nodes.find(({ pollIntervalMs }) => pollIntervalMs > 0);
    if (!polledNode) return false;
    const request = { path: `${polledNode.roguePath.split('.')[0]}.PollEn`, attribute: 'value' };
    // A link failure is reported by the reads that follow.
    return (await this.connection.sendRequest(request).catch(asScampError)) === true;
  }

  private findRecentSample({ roguePath, pollIntervalMs, arrayElement, last }: RogueNode): Sample | undefined {
    const sample = arrayElement ? undefined : this.publishedSamples.get(roguePath.slice(roguePath.indexOf('.') + 1));
    if (!sample || sample.timeMs < last.timeMs) return undefined;
    return this.clock.nowMs() - sample.timeMs < MAX_AGE_IN_POLL_INTERVALS * pollIntervalMs ? sample : undefined;
  }

  private async requestSample({ roguePath, arrayElement }: RogueNode): Promise<Sample> {
    const kwargs = { read: true, ...(arrayElement && { index: BigInt(arrayElement.index) }) };
    const reply = await this.connection.sendRequest({ path: roguePath, attribute: 'getVariableValue', kwargs });
    const fields = getObjectFields(reply);
    if (!fields?.has('value')) throw new BusError("Rogue's reply to a read is not a VariableValue.");
    return { fields, timeMs: this.clock.nowMs() };
  }
}
