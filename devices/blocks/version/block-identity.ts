// Gives a user's board the identity that its AxiVersion block reports.
import { forEachMember } from '../../../tree/model/definition.ts';
import type { BoardDefinition, DeviceDefinition } from '../../../tree/model/index.ts';
import { IDENTITY_FIELDS, createIdentityCheck } from './identity.ts';

const isVersionBlock = ({ role, nodes }: DeviceDefinition): boolean =>
  role === 'axi-version' && IDENTITY_FIELDS.every((name) => Object.hasOwn(nodes, name));

/** Returns the path of the shallowest version block on the board's own link that can be read without a write. */
function findVersionBlock(map: DeviceDefinition): string | undefined {
  const queue = [{ definition: map, path: '' }];
  for (const { definition, path } of queue) {
    if (path && isVersionBlock(definition)) return path;
    forEachMember(definition, (name, member) => {
      if (member.kind === 'device' && !member.via && !member.bank && !member.link)
        queue.push({ definition: member, path: path ? `${path}.${name}` : name });
    });
  }
  return undefined;
}

/** Returns `board` with an identity, if it has a version block and no identity of its own. Any image is accepted. */
export function addBlockIdentity(board: BoardDefinition): BoardDefinition {
  const path = board.identity ? undefined : findVersionBlock(board.map);
  return path ? { ...board, identity: createIdentityCheck(undefined, path) } : board;
}
