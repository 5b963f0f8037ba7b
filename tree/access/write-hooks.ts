import { asScampError } from '../base/errors.ts';
import { decode } from '../model/codec.ts';
import type { Node } from '../model/node.ts';
import type { Value } from '../model/value.ts';
import type { FieldNode } from './field-node.ts';
import { runAsAuxiliaryAccess } from './trace.ts';
import type { WordChange } from './word-change.ts';

/** Reads a field without acquiring the board's lock. The caller holds that lock, so `get` would deadlock. */
async function readField(node: Node): Promise<Value> {
  const field = node as FieldNode;
  try {
    return await runAsAuxiliaryAccess(() => field.readWithLockHeld());
  } catch (error) {
    throw field.addLocation(asScampError(error));
  }
}

async function runEachHook(changes: readonly WordChange[]): Promise<void> {
  for (const { fields, bits } of changes) {
    for (const field of fields) {
      if (!field.beforeWrite) continue;
      const value = decode(field.definition, Uint32Array.of(bits), 0);
      await field.beforeWrite(field.device.createContext(), { value, readField });
    }
  }
}

/** Runs the write hooks of `changes`. Returns undefined if there are none, so that most writes allocate no promise. */
export function runWriteHooks(changes: readonly WordChange[]): Promise<void> | undefined {
  return changes.some(({ fields }) => fields.some((field) => field.beforeWrite)) ? runEachHook(changes) : undefined;
}
