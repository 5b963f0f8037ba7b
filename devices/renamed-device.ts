import { type Definition, type DeviceDefinition, derived, device } from '../tree/model/index.ts';
import type { Value } from '../tree/model/value.ts';

function forwardMember(member: Definition, path: string): Definition {
  if (member.kind === 'device') return createRenamedDevice(member, `../${path}`);
  if (member.kind === 'command' || member.kind === 'unlinked')
    throw new TypeError(`${path} is a command or an expression, which cannot be forwarded.`);
  const { type, bits, enum: labels, units, format } = member;
  const isSetting = member.kind === 'field' && member.access === 'rw';
  const write = isSetting ? (value: Value) => ({ [`../${path}`]: value }) : undefined;
  const options = { type, bits, enum: labels, units, format, write };
  return derived(member.description, [`../${path}`], (value: Value) => value, options);
}

/**
 * Creates an alias device with the name used by later upstream versions, so that their configuration files load. Its
 * values forward to those of `block` at `path`, relative to the parent. Wildcards and saved files omit it.
 */
export function createRenamedDevice(block: DeviceDefinition, path: string): DeviceDefinition {
  const members = Object.entries(block.nodes).map(([name, member]) => [
    name,
    'kind' in member
      ? forwardMember(member, `${path}.${name}`)
      : member.map((element, index) => forwardMember(element, `${path}.${name}[${index}]`)),
  ]);
  const description = `Alias in later upstream versions for ${path.replaceAll('../', '')}`;
  const { upstreamOnly, longerInRogue } = block;
  return device(description, Object.fromEntries(members), {
    hidden: true,
    indirect: true,
    upstreamOnly,
    longerInRogue,
  });
}
