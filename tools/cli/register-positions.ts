import { UnavailableError } from '../../tree/base/errors.ts';
import type { Node } from '../../tree/model/index.ts';

/** Throws if a field of `nodes` has no bit position, as in a Rogue application, so that no output silently omits it. */
export function assertRegisterPositions(nodes: readonly Node[], commandName: string): void {
  const field = nodes.find(({ info }) => info.kind === 'field' && info.bit === undefined);
  if (field) {
    throw new UnavailableError(
      `${commandName} requires a register map, and ${field.path} is accessed through Rogue. Create a map with \`scamp import pyrogue\`.`,
    );
  }
}
