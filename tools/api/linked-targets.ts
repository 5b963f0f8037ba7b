// Resolves the address spaces of a map's devices that have a `link` to targets.
import { InputError, asScampError } from '../../tree/base/errors.ts';
import { quoteString, suggestName } from '../../tree/base/text.ts';
import { type AddressSpace, getLinkKey, listAddressSpaces } from '../../tree/model/address-spaces.ts';
import { getLinkIdentity, isSharedLink } from '../../tree/transport/link-identity.ts';
import { findUrlOption, getScheme } from '../../tree/transport/link-url.ts';
import type { BoardTarget, LinkedTarget } from './targets.ts';

function checkLinkOverrides({ name, links = {} }: BoardTarget, spaces: readonly AddressSpace[]): void {
  const names = spaces.map((space) => space.name);
  const unknown = Object.keys(links).find((key) => !names.includes(key));
  if (unknown === undefined) return;
  const hint = names.length > 0 ? suggestName(unknown, names) : 'No device of its map has a "link".';
  throw new InputError(`${name} has no address space ${quoteString(unknown)}. ${hint}`);
}

/** Marks each target whose link is already that of `parent` or of an earlier target as unavailable. */
async function rejectDuplicateLinks(parent: BoardTarget, targets: readonly LinkedTarget[]): Promise<void> {
  const ownersByIdentity = new Map<string, BoardTarget>();
  for (const target of [parent, ...targets].filter(({ url }) => isSharedLink(url))) {
    const owner = ownersByIdentity.getOrInsert(await getLinkIdentity(target.url, target.definition.reach), target);
    if (owner !== target)
      target.unavailableReason = `The device's link, ${target.url}, is already the link of ${owner.name || 'the map'}.`;
  }
}

/** Sets `parent.linkedTargets`. A target whose URL cannot be derived has an `unavailableReason` and an empty `url`. */
export async function resolveLinkedTargets(parent: BoardTarget): Promise<LinkedTarget[]> {
  const spaces = listAddressSpaces(parent.definition);
  checkLinkOverrides(parent, spaces);
  if (spaces.length === 0) return [];
  const { deriveLinkUrl, selectRecordedBoard } = await import('../../tree/transport/derived-link.ts');
  const { readOnly, exclusive, timeoutMs } = parent;
  const connections = (parent.connections = new Map());
  const targets = spaces.map(({ name, link, definition }): LinkedTarget => {
    const target = {
      name: parent.name ? `${parent.name}.${name}` : name,
      addressSpace: name,
      linkKey: getLinkKey(link),
      definition,
      readOnly,
      exclusive,
      timeoutMs,
      connections,
    };
    try {
      return { ...target, url: parent.links?.[name] ?? deriveLinkUrl(parent.url, link, name) };
    } catch (error) {
      return { ...target, url: '', unavailableReason: asScampError(error).reason };
    }
  });
  await rejectDuplicateLinks(parent, targets);
  // Without the option, a replay link would select a linked device's operations if the trace has no others.
  if (getScheme(parent.url) === 'replay' && findUrlOption(parent.url, 'board') === undefined)
    parent.url = selectRecordedBoard(parent.url, '');
  return (parent.linkedTargets = targets);
}
