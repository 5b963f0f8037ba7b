// A disabled Rogue device returns cached values, and drops writes and commands, without an error.
import { DisabledError } from '../../../base/errors.ts';
import { escapeControlCharacters } from '../../../base/text.ts';
import type { RogueConnection } from './connection.ts';
import type { RogueNode } from './nodes.ts';

const CAUSES = new Map<unknown, string>([
  [false, 'Set its "enable" to True.'],
  ['parent', 'Enable its parent.'],
  ['deps', 'Its enable dependencies are false.'],
]);

export function createDisabledError(devicePath: string, state: unknown): DisabledError {
  const name = escapeControlCharacters(devicePath.slice(devicePath.indexOf('.') + 1));
  return new DisabledError(`The device ${name} is disabled in Rogue. ${CAUSES.get(state)}`);
}

/** Caches the result of `enable.value()` for each device. Create a new snapshot to read the current state. */
export class EnableSnapshot {
  private readonly connection: RogueConnection;
  private readonly states = new Map<string, Promise<unknown>>();

  constructor(connection: RogueConnection) {
    this.connection = connection;
  }

  /** Throws a DisabledError if Rogue would not access the hardware for `node`. */
  async assertEnabled({ definition }: RogueNode): Promise<void> {
    const assertDeviceEnabled = async (devicePath: string): Promise<void> => {
      const state = await this.getState(devicePath);
      if (CAUSES.has(state)) throw createDisabledError(devicePath, state);
    };
    await Promise.all((definition.devicePaths ?? []).map(assertDeviceEnabled));
  }

  getState(devicePath: string): Promise<unknown> {
    return this.states.getOrInsertComputed(devicePath, () =>
      this.connection.sendRequest({ path: `${devicePath}.enable`, attribute: 'value' }),
    );
  }
}
