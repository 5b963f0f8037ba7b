// The nodes of Rogue's Root class that its clients and PyDM's System tab use.
import { buildTree } from '../../../access/index.ts';
import { InputError } from '../../../base/errors.ts';
import { saveConfig } from '../../../config/index.ts';
import { type CommandDefinition, HOOKS } from '../../../model/definition.ts';
import { command, device, local, variable } from '../../../model/index.ts';
import type { Node } from '../../../model/node.ts';
import type { WriteEntry } from '../../rpc/write-log.ts';

const MAX_LOG_ENTRIES = 100;
const MAX_LOG_MESSAGE_LENGTH = 1000;
const TEXT = { type: 'string' } as const;
const HIDDEN = { hidden: true } as const;

/** The most recent writes and commands, in the JSON format of Rogue's `SystemLog`. */
export class SystemLog {
  private entries: object[] = [];

  addEntry({ time, who, op, what, error }: WriteEntry): void {
    this.entries.push({
      created: Date.parse(time) / 1000,
      name: who,
      message: `${op} ${what.slice(0, MAX_LOG_MESSAGE_LENGTH)}`,
      exception: error?.slice(0, MAX_LOG_MESSAGE_LENGTH) ?? null,
      traceBack: error === undefined ? null : [],
      levelName: error === undefined ? 'INFO' : 'ERROR',
      levelNumber: error === undefined ? 20 : 40,
    });
    if (this.entries.length > MAX_LOG_ENTRIES) this.entries.shift();
  }

  clearEntries(): void {
    this.entries = [];
  }

  formatEntries(): string {
    return JSON.stringify(this.entries);
  }
}

function defineFileCommand(description: string, useFile: (file: string) => Promise<unknown>): CommandDefinition {
  const runCommand = async (_: unknown, file: string): Promise<void> => {
    if (file === '') throw new InputError('The file name must not be empty.');
    await useFile(file);
  };
  return command(description, runCommand, { ...HIDDEN, argument: { ...TEXT, description: 'A file on the server' } });
}

/** Builds the standard nodes as a separate tree, so that `root` is unchanged for its other clients. */
export function buildStandardNodes(
  root: Node,
  systemLog: SystemLog,
  version: string,
  loadConfig: (file: string) => Promise<void>,
): Promise<Node> {
  // The dispatcher runs the read commands, since it knows their device.
  const readCommand = command('Reads the values of the device, and publishes the changes', () => {}, HIDDEN);
  const hookCommands = Object.keys(HOOKS).map(
    (name) => [name, command(`Does nothing, since no device has a ${name} hook`, () => {}, HIDDEN)] as const,
  );
  const nodes = device('', {
    RogueVersion: variable('The version of the server', { ...TEXT, get: () => `scamp ${version}` }),
    Time: variable('Seconds since 1970. Published as the heartbeat', {
      ...HIDDEN,
      type: 'float',
      get: () => Date.now() / 1000,
    }),
    LocalTime: variable("The server's local time", {
      ...TEXT,
      get: () => new Date().toLocaleString('sv', { timeZoneName: 'short' }),
    }),
    PollEn: local('Enables the polls for the clients of this protocol', true),
    SystemLog: variable('The most recent writes and commands, as JSON', {
      ...HIDDEN,
      ...TEXT,
      get: () => systemLog.formatEntries(),
    }),
    ClearLog: command('Clears SystemLog', () => systemLog.clearEntries(), HIDDEN),
    LoadConfig: defineFileCommand('Loads the listed settings of configuration files', loadConfig),
    SaveConfig: defineFileCommand('Saves the settings to a new file', (file) => saveConfig(root, file)),
    SaveState: defineFileCommand('Saves all values to a new file', (file) => saveConfig(root, file, { state: true })),
    ReadAll: readCommand,
    ReadDevice: readCommand,
    ...Object.fromEntries(hookCommands),
  });
  return buildTree(root.name, nodes, root.tree.clock);
}
