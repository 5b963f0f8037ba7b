// Selects the nodes to poll. The protocol has no subscription by path, so the selection follows the clients' requests.
import type { Cancel, Clock } from '../../../base/clock.ts';
import { InputError } from '../../../base/errors.ts';
import type { Node } from '../../../model/node.ts';
import { isReadable } from '../../../model/uses.ts';
import type { SelectionFile } from './selection-file.ts';
import type { ServedTree } from './served-node.ts';

export const MAX_POLLED_NODES = 4096;
const SAVE_DELAY_MS = 1000;
/** The time after startup during which a subscriber may be a client of the previous server. */
const RECONNECTION_WINDOW_MS = 10_000;

export const isPollable = (node: Node): boolean =>
  isReadable(node) && !node.info.readChanges && !node.info.viaProxy && node.info.unavailable === undefined;

const isPollableInBulk = (node: Node): boolean => isPollable(node) && !node.info.indirect && node.info.bulk !== false;

type SelectionStore = Pick<SelectionFile, 'readSelection' | 'writeSelection'>;

export class PollSelection {
  /** Incremented when the result of `listNodes` or `listDisplayedNodes` may change. */
  revision = 0;
  /** The saved paths that name no node of this tree. */
  readonly removedPaths: string[] = [];
  private readonly tree: ServedTree;
  private readonly clock: Clock;
  /** The nodes that clients have accessed, least recent first. */
  private readonly accessedNodes = new Set<Node>();
  /** The children of the devices that clients have listed. They use the capacity that `accessedNodes` leaves. */
  private readonly listedNodes = new Set<Node>();
  private store: SelectionStore | undefined;
  /** `suspect`: the saved selection is incomplete. `fallback`: a client of the previous server may also be connected. */
  private state: 'complete' | 'suspect' | 'fallback' = 'complete';
  /** The update port accepts subscribers before the port number, and so the saved selection, is known. */
  private hasSubscribed = false;
  private cancelSave: Cancel | undefined;
  private cancelWindow: Cancel | undefined;

  constructor(tree: ServedTree, clock: Clock) {
    this.tree = tree;
    this.clock = clock;
  }

  /** Adds the selection of the previous server, and saves each later change in `store`. */
  restoreSelection(store: SelectionStore): void {
    const saved = store.readSelection();
    for (const path of saved.accessedPaths) this.restorePath(this.accessedNodes, path);
    for (const path of saved.listedPaths) this.restorePath(this.listedNodes, path);
    this.store = store;
    this.revision++;
    // A file that cannot be written may lack the previous server's changes.
    if (store.writeSelection(saved) && saved.isComplete) return;
    this.state = this.hasSubscribed ? 'fallback' : 'suspect';
    if (this.hasSubscribed) return;
    this.cancelWindow = this.clock.after(RECONNECTION_WINDOW_MS, () => this.markComplete(), { background: true });
  }

  /** Selects the whole tree if the subscriber may display values that the saved selection lacks. */
  markSubscribed(): void {
    this.hasSubscribed = true;
    if (this.state !== 'suspect') return;
    this.cancelWindow?.();
    this.state = 'fallback';
    this.revision++;
  }

  /** Selects `node`. Past MAX_POLLED_NODES, it replaces the least recently accessed node. */
  markAccessed(node: Node): void {
    if (this.accessedNodes.delete(node)) return void this.accessedNodes.add(node);
    if (!isPollable(node) || this.tree.isStandardNode(node)) return;
    addBounded(this.accessedNodes, node);
    this.recordChange();
  }

  /** Selects the values in `device`, since VirtualClient adds a listener to a child without a further request. */
  markListed(device: Node): void {
    for (const child of device.children.filter(isPollableInBulk)) {
      const isNew = !this.listedNodes.delete(child);
      addBounded(this.listedNodes, child);
      if (isNew) this.recordChange();
    }
  }

  /** Returns the nodes to poll: at most MAX_POLLED_NODES, in order of priority. */
  listNodes(): Node[] {
    const fallbackNodes = this.state === 'fallback' ? this.tree.root.node.values().filter(isPollableInBulk) : [];
    const candidates = new Set([...this.accessedNodes, ...[...this.listedNodes].reverse(), ...fallbackNodes]);
    return [...candidates].filter(isPollable).slice(0, MAX_POLLED_NODES);
  }

  /** Returns the nodes whose updates a client may expect, including those that `listNodes` omits. */
  listDisplayedNodes(): Set<Node> {
    const fallbackNodes =
      this.state === 'fallback' ? this.tree.root.node.find('**', { everywhere: true }).filter(isPollable) : [];
    return new Set([...this.accessedNodes, ...this.listedNodes, ...fallbackNodes]);
  }

  /** Saves any pending change, and cancels the timers. */
  close(): void {
    this.cancelWindow?.();
    if (this.cancelSave) this.savePendingChanges();
    this.store = undefined;
  }

  private restorePath(nodes: Set<Node>, path: string): void {
    try {
      const { node } = this.tree.resolvePath(path);
      if (isReadable(node)) return addBounded(nodes, node);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
    this.removedPaths.push(path);
  }

  private markComplete(): void {
    this.state = 'complete';
    this.savePendingChanges();
  }

  /** Marks the file as incomplete until the delayed save, so that a crash in between causes the fallback. */
  private recordChange(): void {
    this.revision++;
    if (!this.store || this.cancelSave) return;
    this.saveSelection(false);
    this.cancelSave = this.clock.after(SAVE_DELAY_MS, () => this.savePendingChanges(), { background: true });
  }

  private savePendingChanges(): void {
    this.cancelSave?.();
    this.cancelSave = undefined;
    this.saveSelection(this.state === 'complete');
  }

  private saveSelection(isComplete: boolean): void {
    const listPaths = (nodes: Set<Node>): string[] => Array.from(nodes, (node) => this.tree.getServedNode(node).path);
    const accessedPaths = listPaths(this.accessedNodes);
    this.store?.writeSelection({ accessedPaths, listedPaths: listPaths(this.listedNodes), isComplete });
  }
}

function addBounded(nodes: Set<Node>, node: Node): void {
  nodes.add(node);
  if (nodes.size <= MAX_POLLED_NODES) return;
  const [oldestNode] = nodes;
  nodes.delete(oldestNode);
}
