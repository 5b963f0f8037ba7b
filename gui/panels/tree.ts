import type { Cancel } from '../../tree/base/clock.ts';
import type { Node, Value } from '../../tree/model/index.ts';
import { isSameValue } from '../../tree/model/value.ts';
import { isPollable } from '../core/live-values.ts';
import { type Row, type Rows, type Screen, createNodeRow, createTextRow } from '../core/rows.ts';
import { Search } from '../core/search.ts';
import type { Session } from '../core/session.ts';

/** Polling interval of the change filter. It is long because each poll reads every value of the tree. */
const CHANGE_POLL_MS = 2000;

interface Filter {
  readonly kind: 'errors' | 'changes' | 'search';
  readonly description: string;
  readonly getNodes: () => readonly Node[];
  readonly cancel?: Cancel;
}

export class TreeScreen implements Screen {
  readonly title = 'Tree';
  readonly keyHints = 'e errors  c changed  a hidden';
  private readonly session: Session;
  private readonly moveCursor: (index: number) => void;
  private search: Search;
  private readonly expandedNodes = new Set<Node>();
  private isSearchComplete: boolean;
  private includesHidden = false;
  /** The nodes that are listed while there is no filter. */
  private outline: Node[];
  private filter: Filter | undefined;

  constructor(session: Session, moveCursor: (index: number) => void) {
    this.session = session;
    this.moveCursor = moveCursor;
    this.search = new Search(session.root);
    this.isSearchComplete = !session.root.tree.isLazy;
    this.outline = this.listExpandedDescendants(session.root);
    this.loadExpandedDevice(session.root);
  }

  get needsStatus(): boolean {
    return this.filter?.kind === 'errors';
  }

  getRows(width: number): Rows {
    const { filter } = this;
    const nodes = filter?.getNodes() ?? this.outline;
    const countNote =
      filter?.kind === 'search' && !this.isSearchComplete ? ' so far (the tree is not fully loaded)' : '';
    const titleRows = filter
      ? [createTextRow([`Only ${filter.description}: ${nodes.length}${countNote}. Esc clears the filter.`, 'warning'])]
      : [];
    return {
      length: titleRows.length + nodes.length,
      at: (index) => {
        const node = nodes[index - titleRows.length];
        return node ? this.createRow(node, width) : titleRows[index];
      },
    };
  }

  handleKey(name: string, node: Node | undefined): boolean {
    const filterKind = this.filter?.kind;
    if (name === 'e') this.setFilter(filterKind === 'errors' ? undefined : this.createErrorFilter());
    else if (name === 'c') this.toggleChangeFilter();
    else if (name === 'ESCAPE' && filterKind) this.revealNode(node);
    else if (name === 'a') this.toggleHidden(node);
    else if ((name === 'RIGHT' || name === 'l') && node) this.setExpanded(node, true);
    else if ((name === 'LEFT' || name === 'h') && node)
      this.setExpanded(this.expandedNodes.has(node) || !node.parent?.parent ? node : node.parent, false);
    else return false;
    return true;
  }

  applyQueryFilter(query: string): void {
    if (!query) return this.clearFilter();
    let search: Search | undefined;
    let matches: Node[] = [];
    const getNodes = (): Node[] => {
      if (search !== this.search) matches = this.search.findNodes(query);
      search = this.search;
      return matches;
    };
    getNodes();
    return this.setFilter({ kind: 'search', description: `matches of "${query}"`, getNodes });
  }

  /** Loads all nodes of a lazy tree in the background. The search filter is marked as incomplete until then. */
  loadSearchIndex(): void {
    const { root } = this.session;
    if (this.isSearchComplete) return;
    this.search = new Search(root);
    this.session.runWhenLoaded(root, 'descendants', () => {
      this.search = new Search(root);
      this.isSearchComplete = true;
    });
  }

  /** Clears the filter, expands the ancestors of `node`, and selects it. */
  revealNode(node: Node | undefined): void {
    this.clearFilter();
    for (let current = node; current?.parent; current = current.parent) {
      this.expandedNodes.add(current.parent);
      if (current.info.hidden) this.includesHidden = true;
      this.loadExpandedDevice(current.parent, node);
    }
    this.outline = this.listExpandedDescendants(this.session.root);
    this.moveCursor(
      Math.max(
        0,
        this.outline.findIndex((listed) => listed === node),
      ),
    );
  }

  clearFilter(): void {
    this.setFilter(undefined);
  }

  /**
   * Toggles the display of hidden nodes. If the selected node becomes hidden, the selection moves to the parent of its
   * outermost hidden ancestor.
   */
  private toggleHidden(selectedNode: Node | undefined): void {
    this.includesHidden = !this.includesHidden;
    let visibleNode = selectedNode;
    for (let current = selectedNode; current; current = current.parent)
      if (current.info.hidden) visibleNode = current.parent;
    this.revealNode(visibleNode);
  }

  private setExpanded(node: Node, isExpanded: boolean): void {
    if (isExpanded && node.childNames.length > 0) {
      this.expandedNodes.add(node);
      this.loadExpandedDevice(node);
    } else this.expandedNodes.delete(node);
    this.revealNode(node);
  }

  /** Lists the children of `device` when they are loaded, and then selects `selectedNode` again, since its row moves. */
  private loadExpandedDevice(device: Node, selectedNode?: Node): void {
    if (!device.tree.isLazy || device.loadedChildren.length === device.childNames.length) return;
    this.session.runWhenLoaded(device, 'children', () => {
      this.outline = this.listExpandedDescendants(this.session.root);
      if (selectedNode && !this.filter) this.moveCursor(Math.max(0, this.outline.indexOf(selectedNode)));
    });
  }

  private toggleChangeFilter(): void {
    if (this.filter?.kind === 'changes') this.clearFilter();
    else this.session.runWhenLoaded(this.session.root, 'descendants', () => this.setFilter(this.createChangeFilter()));
  }

  private setFilter(filter: Filter | undefined): void {
    this.filter?.cancel?.();
    this.filter = filter;
    if (filter) this.moveCursor(0);
  }

  private listExpandedDescendants(device: Node): Node[] {
    return device.loadedChildren
      .filter(({ info }) => this.includesHidden || !info.hidden)
      .flatMap((child) => (this.expandedNodes.has(child) ? [child, ...this.listExpandedDescendants(child)] : child));
  }

  private createRow(node: Node, width: number): Row {
    const { live, pins, display } = this.session;
    const isExpanded = this.expandedNodes.has(node);
    const marker = node.childNames.length === 0 ? ' ' : (display.theme.ascii ? '+-' : '▸▾')[Number(isExpanded)];
    const label = this.filter ? node.path : `${'  '.repeat(node.path.split('.').length - 1)}${marker} ${node.name}`;
    const row = createNodeRow(live, node, label, width, pins.nodes.includes(node));
    if (node.info.kind !== 'device') return row;
    return { ...row, activate: () => this.setExpanded(node, !isExpanded || this.filter !== undefined) };
  }

  private createErrorFilter(): Filter {
    const { root, statusWatcher } = this.session;
    const getNodes = (): Node[] => [
      ...new Set(statusWatcher.status.problems.map(({ path, name }) => root.node(path).child(name) ?? root.node(path))),
    ];
    return { kind: 'errors', description: 'errors', getNodes };
  }

  /** Selects the values that have changed since the filter was created. */
  private createChangeFilter(): Filter {
    const { root, requestRedraw } = this.session;
    const initialValues = new Map<Node, Value | undefined>();
    const changedNodes = new Set<Node>();
    const polledNodes = root.values().filter(isPollable);
    let sortedNodes: Node[] = [];
    const cancel = root.watch(
      polledNodes,
      (readings) => {
        for (const { node, value } of readings.filter(({ error }) => !error)) {
          if (!isSameValue(initialValues.getOrInsert(node, value), value)) changedNodes.add(node);
        }
        sortedNodes = polledNodes.filter((node) => changedNodes.has(node));
        requestRedraw();
      },
      { periodMs: CHANGE_POLL_MS },
    );
    return { kind: 'changes', description: 'changed values', getNodes: () => sortedNodes, cancel };
  }
}
