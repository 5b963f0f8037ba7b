import { RefusedError } from '../tree/base/errors.ts';
import { formatOrigin, getOrigin } from '../tree/model/boards.ts';
import type { Node, Role } from '../tree/model/index.ts';
import { activateNode } from './core/actions.ts';
import { openCommandLine } from './core/command-line.ts';
import { Cursor } from './core/cursor.ts';
import { DETAIL_LINES, DetailPane } from './core/detail-pane.ts';
import { type Row, type Rows, type Screen, createPlotRows } from './core/rows.ts';
import { type GuiOptions, Session } from './core/session.ts';
import type { Display, InputHandler } from './core/terminal.ts';
import { createEncoderScreen } from './panels/encoder.ts';
import { createGroupsScreen } from './panels/groups.ts';
import { helpScreen } from './panels/help.ts';
import { createLanesScreen } from './panels/lanes.ts';
import { createLogScreen } from './panels/log.ts';
import { createOverviewScreen } from './panels/overview.ts';
import { createPluginScreen } from './panels/plugin.ts';
import { createRunScreen } from './panels/run.ts';
import { TreeScreen } from './panels/tree.ts';
import { type Line, type Span, wrapText } from './widgets/text.ts';

const HEADER_LINES = 2;
const TAB_ROW = 1;
/** Number of lines reserved for the header, the detail pane and a one-line footer. */
const RESERVED_LINES = HEADER_LINES + DETAIL_LINES + 1;
const MIN_LINES_FOR_DETAIL = 16;
/** Redraw requests within this interval are coalesced. */
const REDRAW_MS = 20;

/** Panel definitions. A panel has a tab only if the tree contains a device with one of its `roles`. */
const ROLE_PANELS: readonly { roles: readonly Role[]; createScreen: (session: Session) => Screen }[] = [
  { roles: ['quadrature-counter'], createScreen: createEncoderScreen },
  { roles: ['pgp-link'], createScreen: createLanesScreen },
  { roles: ['xpm', 'xpm-mini'], createScreen: createGroupsScreen },
];

interface Layout {
  readonly rows: Rows;
  readonly bodyHeight: number;
  readonly selectedRow: Row | undefined;
  readonly footerTop: number;
}

/** Lays out the display, and dispatches keys and clicks. */
export class App implements InputHandler {
  readonly session: Session;
  private readonly quitRequest = Promise.withResolvers<void>();
  private readonly treeScreen: TreeScreen;
  private readonly screens: Screen[];
  private readonly cursors = new Map<Screen, Cursor>();
  private readonly detailPane: DetailPane;
  private screen: Screen;
  private screenBeforeHelp: Screen;
  private isPlotVisible = false;
  private redrawTimer: NodeJS.Timeout | undefined;
  private isClosed = false;
  /** The layout of the last frame. */
  private layout: Layout = { rows: [], bodyHeight: 1, selectedRow: undefined, footerTop: 0 };

  constructor(root: Node, display: Display, options: GuiOptions) {
    const session = new Session(root, display, options, () => {
      this.redrawTimer ??= setTimeout(() => this.drawFrame(), REDRAW_MS);
    });
    this.session = session;
    this.treeScreen = new TreeScreen(session, (index) =>
      this.getCursor(this.treeScreen).selectRow(index, Math.min(this.layout.bodyHeight, display.rows - RESERVED_LINES)),
    );
    session.revealNode = (node) => {
      this.screen = this.treeScreen;
      this.treeScreen.revealNode(node);
    };
    const panels = ROLE_PANELS.filter(({ roles }) => roles.some((role) => session.blocks.getDevices(role).length > 0));
    this.screens = [
      createOverviewScreen(session),
      this.treeScreen,
      ...panels.map(({ createScreen }) => createScreen(session)),
      createRunScreen(session),
      createLogScreen(session),
      ...(options.panels ?? []).flatMap((panel) => createPluginScreen(session, panel) ?? []),
    ];
    this.screen = this.screens[0];
    this.screenBeforeHelp = this.screen;
    this.detailPane = new DetailPane(session);
  }

  readonly requestQuit = (): void => this.quitRequest.resolve();

  waitForQuit(): Promise<void> {
    return this.quitRequest.promise;
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.redrawTimer);
    this.session.close();
    this.treeScreen.clearFilter();
  }

  handleKey(name: string, isCharacter: boolean): void {
    const { session } = this;
    if (name === 'CTRL_C') return this.requestQuit();
    session.message = undefined;
    if (session.dialog) session.dialog.handleKey(name, isCharacter);
    else if (!this.screen.handleKey?.(name, this.layout.selectedRow?.node)) {
      this.handleNavigationKey(name);
      this.handleActionKey(name);
    }
    return this.drawFrame();
  }

  handleClick(column: number, row: number): void {
    const { rows, bodyHeight, footerTop } = this.layout;
    const cursor = this.getCursor(this.screen);
    const index = cursor.topIndex + row - HEADER_LINES;
    if (this.session.dialog) this.session.dialog.handleClick?.(row - footerTop);
    else if (row === TAB_ROW) this.screen = this.findTabScreen(column) ?? this.screen;
    else if (row >= HEADER_LINES && row < HEADER_LINES + bodyHeight && index < rows.length) {
      // Command and value rows have no `activate`, so a click never writes.
      if (index === cursor.index) rows.at(index)?.activate?.();
      else cursor.index = index;
    }
    this.drawFrame();
  }

  handleResize(): void {
    this.drawFrame();
  }

  drawFrame(): void {
    const { session, screen } = this;
    const { display, live } = session;
    const { columns: width, rows: lineCount } = display;
    clearTimeout(this.redrawTimer);
    this.redrawTimer = undefined;
    if (this.isClosed) return;
    const cursor = this.getCursor(screen);
    const footer = this.renderFooter(width, lineCount);
    const rows = screen.getRows(width, lineCount - RESERVED_LINES);
    const selectedRow = cursor.clampSelection(rows, 0);
    const node = selectedRow?.node;
    const hasDetail = node && lineCount >= MIN_LINES_FOR_DETAIL && screen !== this.screens[0];
    const detailLines = hasDetail ? this.detailPane.render(node, width) : [];
    const hasPlot = this.isPlotVisible && node?.info.access;
    const plotRows = hasPlot ? createPlotRows(live, node, width, Math.floor(lineCount / 4), display.theme.ascii) : [];
    const bodyHeight = Math.max(0, lineCount - HEADER_LINES - footer.length - detailLines.length - plotRows.length);
    cursor.clampSelection(rows, bodyHeight);
    this.layout = { rows, bodyHeight, selectedRow, footerTop: lineCount - footer.length };
    const bodyRows = Array.from({ length: bodyHeight }, (_, offset) => rows.at(cursor.topIndex + offset));
    const visibleRows = [...bodyRows, ...plotRows];
    live.setVisibleNodes(
      visibleRows.flatMap((row) => row?.displayedNodes ?? []),
      screen.pollMs,
    );
    session.statusWatcher.isEnabled = !live.isPaused && screen.needsStatus === true;
    const selectedOffset = cursor.index - cursor.topIndex;
    const isHighlighted = selectedRow && selectedOffset >= 0 && selectedOffset < bodyHeight && !session.dialog;
    const lines = [
      ...this.renderHeader(width),
      ...visibleRows.map((row) => row?.render() ?? []),
      ...detailLines,
      ...footer,
    ];
    display.drawLines(lines.slice(-lineCount), isHighlighted ? HEADER_LINES + selectedOffset : undefined);
  }

  private getCursor(screen: Screen): Cursor {
    return this.cursors.getOrInsertComputed(screen, () => new Cursor());
  }

  private renderTabs(): Span[] {
    return this.screens.map((screen, index) => [
      ` ${index + 1} ${screen.title} `,
      screen === this.screen ? 'bar' : 'plain',
    ]);
  }

  private findTabScreen(column: number): Screen | undefined {
    let endColumn = 0;
    return this.screens[this.renderTabs().findIndex(([text]) => column < (endColumn += text.length))];
  }

  private renderHeader(width: number): Line[] {
    const { root, statusWatcher, options, live } = this.session;
    const { clock } = root.tree;
    const origin = clock.isSimulated
      ? `SIMULATED ${(1000 * clock.nowMs()).toFixed(1)} us`
      : formatOrigin(getOrigin(statusWatcher.status.boards));
    const flags = [origin, options.readOnly && 'READ-ONLY', live.isPaused && 'PAUSED']
      .filter(Boolean)
      .map((flag) => ` ${flag} `)
      .join('');
    return [
      [
        [` devGui  ${root.name}`.padEnd(width - flags.length), 'bar'],
        [flags, 'alert'],
      ],
      this.renderTabs(),
    ];
  }

  private renderFooter(width: number, height: number): Line[] {
    const { dialog, message } = this.session;
    if (dialog) return dialog.render(width, height);
    if (message)
      return wrapText(message.text, width)
        .slice(0, Math.max(1, height >> 2))
        .map((line) => [[line, message.style]]);
    const hints = ['? help', '/ search', ': command', 'Enter edit/run', this.screen.keyHints, 'q quit'];
    return [[[hints.filter(Boolean).join('  '), 'dim']]];
  }

  private handleNavigationKey(name: string): void {
    const { screens, screen } = this;
    const { rows, bodyHeight } = this.layout;
    const rowDelta = {
      UP: -1,
      k: -1,
      DOWN: 1,
      j: 1,
      PAGE_UP: -bodyHeight,
      PAGE_DOWN: bodyHeight,
      HOME: -rows.length,
      END: rows.length,
    }[name];
    const screenIndex = screens.indexOf(screen);
    if (rowDelta) this.getCursor(screen).moveSelection(rows, rowDelta, bodyHeight);
    else if (name === 'TAB') this.screen = screens[(screenIndex + 1) % screens.length];
    else if (name === 'SHIFT_TAB') this.screen = screens.at(screenIndex - 1) ?? screen;
    else this.screen = screens[Number(name) - 1] ?? screen;
  }

  private handleActionKey(name: string): void {
    const { session } = this;
    const { live } = session;
    const { node, activate } = this.layout.selectedRow ?? {};
    const globalActions: Partial<Record<string, () => unknown>> = {
      q: () => session.startTask(() => this.confirmQuit()),
      '?': () => this.toggleHelp(),
      ESCAPE: () => (this.screen === helpScreen ? this.toggleHelp() : session.abortTasks(new RefusedError('Stopped.'))),
      '/': () => session.startTask(() => this.openSearch()),
      ':': () => session.startTask((signal) => openCommandLine(session, signal)),
      x: () => {
        live.selectNextBase();
        session.showMessage(`Integer format: ${live.integerBase}`);
      },
      g: () => (this.isPlotVisible = !this.isPlotVisible),
      ' ': () => (live.isPaused = !live.isPaused),
      ENTER: activate,
    };
    const nodeActions: Partial<Record<string, (target: Node, signal: AbortSignal) => Promise<string | void>>> = {
      ENTER: (target, signal) => activateNode(session, target, signal),
      p: async (target) => session.pins.togglePin(target),
      z: async (target) => {
        if (!target.info.counter) throw new RefusedError(`${target.name} is not a counter.`);
        live.toggleBaseline(target);
      },
      r: async (target) => {
        if (target.tree.isLazy) await session.loadNodes(target);
        live.receiveReadings(await target.readAll());
      },
      y: async ({ path }) => {
        session.display.copyToClipboard(path);
        return `Copied ${path}`;
      },
    };
    const globalAction = globalActions[name];
    const nodeAction = nodeActions[name];
    if (globalAction) globalAction();
    else if (node && nodeAction) session.startTask((signal) => nodeAction(node, signal));
  }

  private toggleHelp(): void {
    if (this.screen === helpScreen) this.screen = this.screenBeforeHelp;
    else {
      this.screenBeforeHelp = this.screen;
      this.screen = helpScreen;
    }
  }

  private async openSearch(): Promise<void> {
    const { treeScreen, session } = this;
    this.screen = treeScreen;
    treeScreen.loadSearchIndex();
    const query = await session.promptText('/', { onChange: (text) => treeScreen.applyQueryFilter(text) });
    if (!query) treeScreen.clearFilter();
  }

  /** Quits, after a confirmation if this process controls an active run: exiting would end the run. */
  private async confirmQuit(): Promise<void> {
    const { session } = this;
    const state = session.options.ownsTree
      ? await session.blocks.findNodes('run-control', ['State']).at(0)?.get()
      : undefined;
    if (state !== 'running' || (await session.promptConfirmation('A run is active. Quitting will end the run.')))
      this.requestQuit();
  }
}
