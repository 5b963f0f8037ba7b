// Rogue's update stream: the heartbeat, and the changes of the polled nodes.
import { createFailureReporter } from '../../../base/callbacks.ts';
import type { Cancel, Clock } from '../../../base/clock.ts';
import type { MaybePromise } from '../../../base/maybe-promise.ts';
import { UnavailableError } from '../../../base/errors.ts';
import type { Node, NodeReading } from '../../../model/node.ts';
import { isSameValue } from '../../../model/value.ts';
import { encodePickle } from '../../../protocol/pickle/index.ts';
import type { PollSelection } from './poll-selection.ts';
import type { ServedNode, ServedTree } from './served-node.ts';
import { type Sample, createRemovedValue, createVariableValue } from './variable-value.ts';

const POLL_PERIOD_MS = 1000;

/** Sends one message. Returns a promise if no more may be sent until it resolves. */
type SendMessage = (message: Uint8Array) => MaybePromise<void>;
type Updates = Map<ServedNode, Sample>;

const encodeUpdates = (updates: Updates): Uint8Array =>
  encodePickle(new Map(Array.from(updates, ([served, sample]) => [served.path, createVariableValue(served, sample)])));

/** One connection. While its socket is full, it keeps only the latest update of each node. */
class Subscriber {
  private readonly sendMessage: SendMessage;
  private backlog: Updates | undefined;

  constructor(sendMessage: SendMessage) {
    this.sendMessage = sendMessage;
  }

  sendUpdates(updates: Updates, message: Uint8Array): void {
    if (this.backlog) return updates.forEach((sample, served) => this.backlog?.set(served, sample));
    const drained = this.sendMessage(message);
    if (!drained) return;
    const backlog: Updates = (this.backlog = new Map());
    void drained.then(() => {
      this.backlog = undefined;
      if (backlog.size > 0) this.sendUpdates(backlog, encodeUpdates(backlog));
    });
  }
}

export class Publisher {
  readonly selection: PollSelection;
  private readonly tree: ServedTree;
  private readonly standardNodes: Node;
  private readonly clock: Clock;
  private readonly subscribers = new Set<Subscriber>();
  private readonly publishedSamples = new Map<Node, Sample>();
  private readonly reportFailure = createFailureReporter("Rogue's heartbeat");
  private pendingUpdates: Updates = new Map();
  private watchedNodes: readonly Node[] = [];
  /** The revision of `selection` that `watchedNodes` reflects. */
  private appliedRevision: number | undefined;
  private cancelWatch: Cancel | undefined;
  private cancelTimer: Cancel | undefined;

  constructor(tree: ServedTree, standardNodes: Node, selection: PollSelection) {
    this.selection = selection;
    this.tree = tree;
    this.standardNodes = standardNodes;
    this.clock = standardNodes.tree.clock.host;
  }

  /** Adds a subscriber, which receives every polled value at the next poll. Returns a function that removes it. */
  addSubscriber(sendMessage: SendMessage): Cancel {
    const subscriber = new Subscriber(sendMessage);
    this.subscribers.add(subscriber);
    this.publishedSamples.clear();
    this.selection.markSubscribed();
    this.appliedRevision = undefined;
    // One message for each path, since an exception in a client's listener discards the rest of its message.
    for (const path of this.selection.removedPaths)
      void sendMessage(encodePickle(new Map([[path, createRemovedValue()]])));
    if (this.subscribers.size === 1) this.runPeriodicUpdate();
    return () => {
      if (this.subscribers.delete(subscriber) && this.subscribers.size === 0) this.stop();
    };
  }

  /** Publishes the sample if it differs from the node's last published sample, or if `isForced`. */
  publishSample(node: Node, sample: Sample, isForced = false): void {
    if (this.subscribers.size === 0) return;
    const previous = this.publishedSamples.get(node);
    if (!isForced && previous && isSameValue(previous.value, sample.value) && !previous.error === !sample.error) return;
    this.publishedSamples.set(node, sample);
    if (this.pendingUpdates.size === 0) queueMicrotask(() => this.flushUpdates());
    this.pendingUpdates.set(this.tree.getServedNode(node), sample);
  }

  readonly publishReadings = (readings: readonly NodeReading[]): void => {
    for (const reading of readings) this.publishSample(reading.node, reading);
  };

  stop(): void {
    this.subscribers.clear();
    this.cancelTimer?.();
    this.cancelWatch?.();
    this.cancelWatch = undefined;
    this.watchedNodes = [];
  }

  private flushUpdates(): void {
    const updates = this.pendingUpdates;
    this.pendingUpdates = new Map();
    const message = encodeUpdates(updates);
    for (const subscriber of this.subscribers) subscriber.sendUpdates(updates, message);
  }

  private runPeriodicUpdate(): void {
    this.cancelTimer = this.clock.after(POLL_PERIOD_MS, () => this.runPeriodicUpdate(), { background: true });
    this.publishStandardNodes().catch(this.reportFailure);
  }

  /** Publishes the heartbeat, which depends on no board, and applies `PollEn` and the current selection of nodes. */
  private async publishStandardNodes(): Promise<void> {
    const readings = await this.standardNodes.readAll();
    if (this.subscribers.size === 0) return;
    for (const reading of readings) {
      const { node } = reading;
      if (this.tree.getServedNode(node).node === node) this.publishSample(node, reading, node.name === 'Time');
    }
    if (this.standardNodes.node('PollEn').last.value === false) {
      this.watchNodes([]);
      this.appliedRevision = undefined;
    } else if (this.appliedRevision !== this.selection.revision) {
      this.appliedRevision = this.selection.revision;
      this.watchNodes(this.selection.listNodes());
    }
  }

  /** Replaces the polled nodes. Any other node that a client may display is published as stale. */
  private watchNodes(nodes: readonly Node[]): void {
    const error = new UnavailableError('The value is not polled.');
    for (const node of this.selection.listDisplayedNodes().union(new Set(this.watchedNodes)).difference(new Set(nodes)))
      this.publishSample(node, { value: node.last.value, error });
    const cancelPrevious = this.cancelWatch;
    this.watchedNodes = nodes;
    this.cancelWatch = this.tree.root.node.tree.watch(nodes, this.publishReadings, POLL_PERIOD_MS);
    cancelPrevious?.();
  }
}
