// Restores the run settings that clients changed through a server, and saves each later change.
import { isDeepStrictEqual } from 'node:util';
import { listLocalSettings } from '../../devices/daq/settings.ts';
import { LocalTree } from '../../tree/access/local-tree.ts';
import type { VariableNode } from '../../tree/access/software-nodes.ts';
import { getClientName, isTransientWrite } from '../../tree/base/call-context.ts';
import type { Cancel } from '../../tree/base/clock.ts';
import { InputError, UnavailableError, asScampError } from '../../tree/base/errors.ts';
import { describeHolder, tryHostLock } from '../../tree/base/host-lock.ts';
import { escapeControlCharacters } from '../../tree/base/text.ts';
import type { Node, Value } from '../../tree/model/index.ts';
import { packValue, unpackValue } from '../../tree/server/rpc/messages.ts';
import { type ServerTarget, selectSettingsFile } from './server-identity.ts';
import type { SavedSetting, SavedSettings, SettingsFile } from './settings-file.ts';

/** The run number applies to one run, so it is not saved. */
const RUN_NUMBER_PATH = 'Recorder.NextRun';

type Report = (message: string) => void;

const getPackedDefault = (node: VariableNode): unknown => packValue(node.definition.initial);

/** Returns the value to restore. Throws an InputError if `saved` is stale. */
function checkSavedSetting(node: VariableNode, saved: SavedSetting): Value {
  const currentDefault = getPackedDefault(node);
  if (isDeepStrictEqual(saved.default, currentDefault)) return node.check(unpackValue(saved.value));
  throw new InputError(
    `The rig's value changed from ${JSON.stringify(saved.default)} to ${JSON.stringify(currentDefault)}, and takes precedence.`,
  );
}

class SettingsStore {
  private readonly file: SettingsFile;
  private readonly nodesByPath: ReadonlyMap<string, VariableNode>;
  private readonly settings: SavedSettings = new Map();
  /** True if `settings` has a change that the file lacks. */
  private isDirty = false;

  constructor(file: SettingsFile, nodes: readonly VariableNode[]) {
    this.file = file;
    this.nodesByPath = new Map(nodes.map((node) => [node.path, node]));
  }

  /** Restores each valid setting. Returns false if any content of the file was rejected. */
  async restoreSettings(report: Report): Promise<boolean> {
    let savedSettings: SavedSettings;
    try {
      savedSettings = this.file.readSettings();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      report(`Cannot restore the settings in ${this.file.path}. ${error.message} The rig's defaults apply.`);
      return false;
    }
    for (const [path, saved] of savedSettings) {
      const change = `${path} = ${JSON.stringify(saved.value)}, set by ${saved.client} at ${saved.time}`;
      try {
        const node = this.nodesByPath.get(path);
        if (!node) throw new InputError('The rig has no such setting.');
        await node.storeValue(checkSavedSetting(node, saved));
        this.settings.set(path, saved);
        report(`Restored ${change} (rig default: ${JSON.stringify(saved.default)}).`);
      } catch (error) {
        report(`Discarded ${change}. ${asScampError(error).message}`);
      }
    }
    if (this.settings.size > 0)
      report("`scamp exec RunControl.RestoreDefaults --server URL` applies the rig's defaults.");
    return this.settings.size === savedSettings.size;
  }

  /** Backs up the file, and rewrites it with only the restored settings. */
  removeRejectedContent(report: Report): void {
    report(`The previous settings file is kept as ${this.file.createBackup()}.`);
    this.file.writeSettings(this.settings);
  }

  /** Saves the settings among `storedNodes` with one file write. Throws an UnavailableError if it fails. */
  saveSettings(storedNodes: readonly VariableNode[]): void {
    const nodes = storedNodes.filter((node) => this.nodesByPath.get(node.path) === node);
    if (nodes.length === 0 || isTransientWrite()) return;
    for (const node of nodes) this.updateSetting(node);
    if (!this.isDirty) return;
    try {
      this.file.writeSettings(this.settings);
    } catch (error) {
      throw new UnavailableError(
        `The change is in effect, but was not saved, and will be lost when the server restarts. ${asScampError(error).message}`,
      );
    }
    this.isDirty = false;
  }

  private updateSetting(node: VariableNode): void {
    const value = packValue(node.last.value);
    const defaultValue = getPackedDefault(node);
    if (isDeepStrictEqual(value, this.settings.get(node.path)?.value ?? defaultValue)) return;
    this.isDirty = true;
    const author = { client: getClientName() ?? 'a client', time: new Date().toISOString() };
    if (isDeepStrictEqual(value, defaultValue)) this.settings.delete(node.path);
    else this.settings.set(node.path, { value, default: defaultValue, ...author });
  }
}

/**
 * Restores the saved settings of `root` without a register write and, unless `readOnly` is set, saves each later
 * change. Returns the function that stops saving and releases the file.
 */
export async function persistSettings(
  root: Node,
  options: ServerTarget & { readonly readOnly?: boolean },
  print: Report,
): Promise<Cancel> {
  const tree = root.child('RunControl')?.tree;
  if (!(tree instanceof LocalTree)) return () => {};
  const report: Report = (message) => print(escapeControlCharacters(message));
  const file = selectSettingsFile(options, await tree.root.boards());
  const nodes = listLocalSettings(tree.root).filter(({ path }) => path !== RUN_NUMBER_PATH);
  const store = new SettingsStore(file, nodes);
  if (options.readOnly) {
    await store.restoreSettings(report);
    return () => {};
  }
  const lockKey = `settings ${file.path}`;
  const releaseLock = await tryHostLock(lockKey);
  if (!releaseLock) {
    report(
      `Settings are neither restored nor saved: ${file.path} is in use by ${await describeHolder(lockKey)}. ` +
        'Give each server its own port with --listen.',
    );
    return () => {};
  }
  using cleanup = new DisposableStack();
  cleanup.defer(releaseLock);
  if (!(await store.restoreSettings(report))) store.removeRejectedContent(report);
  report(`Changed settings are saved in ${file.path}.`);
  tree.onVariablesStored = (storedNodes) => store.saveSettings(storedNodes);
  cleanup.defer(() => (tree.onVariablesStored = undefined));
  const resources = cleanup.move();
  return () => resources.dispose();
}
