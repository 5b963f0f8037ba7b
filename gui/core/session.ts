import { Blocks } from '../../devices/daq/diagnostics/blocks.ts';
import { RefusedError } from '../../tree/base/errors.ts';
import { type Confirmer, runWithConfirmer } from '../../tree/model/confirmation.ts';
import type { Node } from '../../tree/model/index.ts';
import { type LoadDepth, loadNodes } from '../../tree/model/loading.ts';
import type { Registration } from '../../tree/registry/entry-table.ts';
import type { PanelEntry } from '../../tree/registry/registry.ts';
import type { Block } from '../../tree/sequence/action.ts';
import { type Dialog, type PromptOptions, createPicker, createPrompt, createConfirmation } from '../widgets/dialogs.ts';
import type { Style } from '../widgets/text.ts';
import { LiveValues } from './live-values.ts';
import { Pins } from './pins.ts';
import { StatusWatcher } from './status-watcher.ts';
import type { Display } from './terminal.ts';
import { WriteLog } from './write-log.ts';

const LOADING_MESSAGE = 'Loading nodes from the server...';
const LOADING_MESSAGE_DELAY_MS = 200;

export interface GuiOptions {
  readonly pinFile: string;
  readonly readOnly?: boolean;
  /** True if the boards are opened by this process rather than by a server. */
  readonly ownsTree?: boolean;
  /** If true, destructive commands run without confirmation. */
  readonly yes?: boolean;
  /** The panels that plugins registered. */
  readonly panels?: readonly Registration<PanelEntry>[];
  readonly compileSequences: (names: readonly string[], parameters: Record<string, string>) => Promise<Block>;
}

/** The state that devGui's screens share. */
export class Session {
  readonly root: Node;
  readonly display: Display;
  readonly options: GuiOptions;
  readonly blocks: Blocks;
  readonly live: LiveValues;
  readonly statusWatcher: StatusWatcher;
  readonly pins: Pins;
  readonly log = new WriteLog();
  readonly requestRedraw: () => void;
  dialog: Dialog | undefined;
  message: { readonly text: string; readonly style: Style } | undefined;
  /** Callback that selects a node on the tree screen. Assigned by App. */
  revealNode = (_node: Node): void => {};
  private readonly tasks = new Map<AbortController, Promise<unknown>>();
  private readonly closed = Promise.withResolvers<never>();

  constructor(root: Node, display: Display, options: GuiOptions, requestRedraw: () => void) {
    this.root = root;
    this.display = display;
    this.options = options;
    this.requestRedraw = requestRedraw;
    this.blocks = new Blocks(root);
    this.live = new LiveValues(root, requestRedraw);
    this.statusWatcher = new StatusWatcher(root, requestRedraw);
    this.pins = new Pins(root, options.pinFile);
    this.closed.promise.catch(() => {});
    if (root.tree.isLazy) void this.pins.loadPinnedNodes().then(requestRedraw);
  }

  /** Loads nodes of a lazy tree, and displays a message meanwhile. Rejects if devGui closes first. */
  async loadNodes(from: Node, paths: readonly string[] = [''], depth: LoadDepth = 'descendants'): Promise<void> {
    const cancelMessage = this.root.tree.clock.host.after(LOADING_MESSAGE_DELAY_MS, () =>
      this.showMessage(LOADING_MESSAGE, 'dim'),
    );
    try {
      await Promise.race([loadNodes(from, paths, depth), this.closed.promise]);
    } finally {
      cancelMessage();
      if (this.message?.text === LOADING_MESSAGE) this.message = undefined;
    }
  }

  /** Calls `action` when `node` is loaded to `depth`: synchronously, unless the tree is lazy. */
  runWhenLoaded(node: Node, depth: LoadDepth, action: () => void): void {
    if (node.tree.isLazy) this.startTask(() => this.loadNodes(node, [''], depth).then(action));
    else action();
  }

  showMessage(text: string, style: Style = 'plain'): void {
    this.message = { text, style };
    this.requestRedraw();
  }

  /** Starts `operation` in the background, and displays its result or its error. */
  startTask(operation: (signal: AbortSignal) => Promise<string | void>): void {
    const controller = new AbortController();
    const task = operation(controller.signal)
      .then(
        (text) => text && this.showMessage(text, 'good'),
        (error) => this.showMessage((error as Error).message, 'error'),
      )
      .finally(() => {
        this.tasks.delete(controller);
        this.requestRedraw();
      });
    this.tasks.set(controller, task);
  }

  abortTasks(reason: Error): void {
    for (const controller of this.tasks.keys()) controller.abort(reason);
  }

  /** Stops polling, aborts the running tasks, and rejects each open dialog. */
  close(): void {
    const reason = new RefusedError('devGui was closed.');
    this.abortTasks(reason);
    this.closed.reject(reason);
    this.live.stopPolling();
    this.statusWatcher.stopPolling();
  }

  /** Resolves when the running tasks have ended, including the `finally` steps of their sequences. */
  async waitForTasks(): Promise<void> {
    await Promise.all(this.tasks.values());
  }

  promptText(label: string, options: PromptOptions = {}): Promise<string | undefined> {
    return this.openDialog((onClose) => createPrompt(label, options, onClose));
  }

  promptChoice(label: string, choices: readonly string[], initialChoice?: string): Promise<string | undefined> {
    return this.openDialog((onClose) => createPicker(label, choices, initialChoice, onClose));
  }

  promptConfirmation(text: string, details: readonly string[] = []): Promise<boolean> {
    return this.openDialog((onClose) => createConfirmation(text, details, onClose));
  }

  /** Prompts for each node that needs a confirmation. Returns false if the user declines one. */
  async confirmNodes(nodes: readonly Node[]): Promise<boolean> {
    for (const node of this.options.yes ? [] : new Set(nodes)) {
      const consequence = await node.confirmation();
      if (consequence && !(await this.promptConfirmation(`${node.path}: ${consequence}`))) return false;
    }
    return true;
  }

  /** Prompts before `operation` uses a node with `confirm` that is not in `confirmedNodes`. */
  runWithConfirmation<T>(confirmedNodes: readonly Node[], operation: () => Promise<T>): Promise<T> {
    const confirmAccess: Confirmer = async ({ path, loss }) => {
      if (!(await this.promptConfirmation(`${path}: ${loss}`))) throw new RefusedError(`Stopped before ${path}.`);
    };
    return this.options.yes ? operation() : runWithConfirmer(confirmAccess, confirmedNodes, operation);
  }

  private openDialog<T>(createDialog: (onClose: (result: T) => void) => Dialog): Promise<T> {
    return new Promise((resolve, reject) => {
      this.closed.promise.catch(reject);
      const previousDialog = this.dialog;
      this.dialog = createDialog((result) => {
        this.dialog = previousDialog;
        resolve(result);
      });
      this.requestRedraw();
    });
  }
}
