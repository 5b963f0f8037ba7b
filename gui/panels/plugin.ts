import { InputError, asScampError } from '../../tree/base/errors.ts';
import type { Node } from '../../tree/model/index.ts';
import type { Registration } from '../../tree/registry/entry-table.ts';
import type { PanelEntry } from '../../tree/registry/registry.ts';
import { BLANK_ROW, type Screen, createHeading, createNodeRow } from '../core/rows.ts';
import type { Session } from '../core/session.ts';

/** Creates the screen of a plugin's panel: one section for each device with its role. Undefined if there is none. */
export function createPluginScreen(
  { live, blocks }: Session,
  { entry: { title, role, paths }, subject }: Registration<PanelEntry>,
): Screen | undefined {
  const findNodes = (device: Node): Node[] => {
    try {
      return [...new Set(paths.flatMap((path) => device.find(path)))];
    } catch (error) {
      throw new InputError(`${subject} has an invalid path: ${asScampError(error).message}`);
    }
  };
  const sections = blocks.getDevices(role).map((device) => ({ device, nodes: findNodes(device) }));
  if (sections.length === 0) return undefined;
  const getLabel = ({ path }: Node, device: Node): string =>
    ` ${path.startsWith(`${device.path}.`) ? path.slice(device.path.length + 1) : path}`;
  return {
    title,
    getRows: (width) =>
      sections.flatMap(({ device, nodes }) => [
        createHeading(device.path || device.name),
        ...nodes.map((node) => createNodeRow(live, node, getLabel(node, device), width)),
        BLANK_ROW,
      ]),
  };
}
