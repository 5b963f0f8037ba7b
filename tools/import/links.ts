// Converts an application's memory links to the map's `reach`, its devices' `link` keys and the URL of the map.
import type { DeviceLink } from '../../tree/transport/link.ts';
import type { ClassDescription, DeviceDescription } from './description.ts';
import { type Endpoint, formatEndpointUrl, identifyEndpoint } from './link-endpoints.ts';
import type { MapDocument, MapNode, Omission } from './map-node.ts';

export interface LinkConversion {
  /** The value for `--link`. Undefined for a Device class, and for a transport that scamp does not support. */
  readonly url?: string;
  /** Name of the transport of the map's default address space. Set only if scamp does not support it. */
  readonly unsupportedTransport?: string;
  /** The nodes that were removed from the map, because their address space cannot be reached. */
  readonly omissions: readonly Omission[];
}

/** The location of a device: the index of its memory link, if it has one, and its address on that link. */
interface Location {
  readonly linkIndex?: number;
  readonly address: number;
}

const listChildDevices = ({ nodes }: DeviceDescription): DeviceDescription[] =>
  nodes.filter((node) => node.kind === 'device');

const listLinkIndexes = (device: DeviceDescription): number[] => [
  ...(typeof device.memory === 'number' ? [device.memory] : []),
  ...listChildDevices(device).flatMap(listLinkIndexes),
];

/**
 * Returns the index of the map's default link. The priority order is the top device's link, the first card link, then
 * the first supported link.
 */
export function selectMapLink({ node, links }: ClassDescription): number | undefined {
  if (typeof node.memory === 'number') return node.memory;
  const indexes = listLinkIndexes(node);
  const getEndpointKind = (index: number): Endpoint['kind'] => identifyEndpoint(links, index).kind;
  return (
    indexes.find((index) => getEndpointKind(index) === 'card' || getEndpointKind(index) === 'tcp+mem') ??
    indexes.find((index) => getEndpointKind(index) !== 'unsupported') ??
    indexes[0]
  );
}

/** Returns the `link` key of a device on `endpoint`: relative to `base` if they share a card or host, or else a URL. */
function createDeviceLink(endpoint: Endpoint, base: Endpoint): DeviceLink | undefined {
  if (endpoint.kind === 'lane' && 'device' in base && base.device === endpoint.device) {
    const { lane, vc } = endpoint;
    return base.kind === 'lane' && base.lane === lane ? { vc } : { lane, vc };
  }
  if ('host' in endpoint && 'host' in base && base.kind === endpoint.kind && base.host === endpoint.host) {
    const { port } = endpoint;
    if (endpoint.kind !== 'udp' || base.kind !== 'udp') return { port };
    if (endpoint.packetizer === base.packetizer) return { ...(port !== base.port && { port }), dest: endpoint.dest };
  }
  return formatEndpointUrl(endpoint);
}

/**
 * Sets `reach` and the `link` keys of `map`, whose nodes have Rogue's names and offsets. A device whose address space
 * cannot be reached moves to its parent's `omitted`.
 */
export function convertLinks(description: ClassDescription, map: MapDocument): LinkConversion {
  const mapLinkIndex = selectMapLink(description);
  if (mapLinkIndex === undefined) return { omissions: [] };
  const base = identifyEndpoint(description.links, mapLinkIndex);
  const url = formatEndpointUrl(base);
  const omissions: Omission[] = [];

  /** Assigns `node` to the link at `linkIndex`. On failure, returns the reason to omit the device. */
  function assignDeviceLink(node: MapNode, linkIndex: number, parent: Location): string | undefined {
    const endpoint = identifyEndpoint(description.links, linkIndex);
    if (linkIndex !== mapLinkIndex && !(url && url === formatEndpointUrl(endpoint))) {
      node.link = createDeviceLink(endpoint, base);
      if (node.link) return undefined;
      const transport = endpoint.kind === 'unsupported' ? endpoint.transport : 'an unknown transport';
      return `its registers are accessed through ${transport}, which scamp does not support`;
    }
    // In Rogue, the offset of a device that has a memBase is an address on that link.
    const offset = (node.offset ?? 0) - parent.address;
    if ((parent.linkIndex ?? mapLinkIndex) !== mapLinkIndex || offset < 0)
      return "it is on the map's link, but outside the address range of its parent";
    if (parent.address > 0) node.offset = offset;
    return undefined;
  }

  function visitDevice(device: DeviceDescription, parent: MapNode, location: Location, prefix: string): void {
    for (const child of device.nodes) {
      const { name } = child;
      const node = parent.nodes && Object.hasOwn(parent.nodes, name) ? parent.nodes[name] : undefined;
      if (!node) continue;
      const linkIndex = child.kind === 'device' && typeof child.memory === 'number' ? child.memory : undefined;
      let reason = linkIndex === undefined ? undefined : assignDeviceLink(node, linkIndex, location);
      if (child.kind === 'remote' && location.linkIndex === undefined) reason = 'its device has no memBase';
      if (reason) {
        delete parent.nodes![name];
        parent.omitted = { ...parent.omitted, [name]: reason };
        omissions.push({ path: prefix + name, reason });
      } else if (child.kind === 'device') {
        // A proxy's bus is reached through the map's link if no ancestor has a memBase.
        const inheritedIndex = location.linkIndex ?? (child.memory === null ? undefined : mapLinkIndex);
        const address = child.offset + (linkIndex === undefined ? location.address : 0);
        visitDevice(child, node, { linkIndex: linkIndex ?? inheritedIndex, address }, `${prefix}${name}.`);
      }
    }
  }

  const { memory } = description.node;
  visitDevice(description.node, map, { linkIndex: typeof memory === 'number' ? memory : undefined, address: 0 }, '');
  if (url) map.reach = base.kind === 'card' || base.kind === 'tcp+mem' ? 'card' : 'srp';
  return { url, unsupportedTransport: base.kind === 'unsupported' ? base.transport : undefined, omissions };
}
