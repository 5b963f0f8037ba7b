import type { Definition, DeviceDefinition } from './definition.ts';

/**
 * Replaces each child device of `parent`. `key` is the child's key in `nodes`, which has no array index. Returns `parent`
 * itself if no child changes, so that the fields of a large map are not copied.
 */
export function mapChildDevices<D extends DeviceDefinition>(
  parent: D,
  replaceDevice: (device: DeviceDefinition, key: string) => DeviceDefinition,
): D {
  const replacements: Record<string, Definition | Definition[]> = Object.create(null);
  for (const key in parent.nodes) {
    const member = parent.nodes[key];
    if (!('kind' in member)) {
      const elements = member.map((element) => (element.kind === 'device' ? replaceDevice(element, key) : element));
      if (elements.some((element, index) => element !== member[index])) replacements[key] = elements;
    } else if (member.kind === 'device') {
      const device = replaceDevice(member, key);
      if (device !== member) replacements[key] = device;
    }
  }
  if (Object.keys(replacements).length === 0) return parent;
  return { ...parent, nodes: Object.assign(Object.create(null), parent.nodes, replacements) };
}
