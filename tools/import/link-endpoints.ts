// Identifies the register endpoint of each memory link that introspect.py recorded.
import type { LinkDescription, PythonValue } from './description.ts';

const VIRTUAL_CHANNELS_PER_LANE = 256;

export type Endpoint =
  | { readonly kind: 'card'; readonly device: string }
  | { readonly kind: 'lane'; readonly device: string; readonly lane: number; readonly vc: number }
  | { readonly kind: 'tcp' | 'tcp+mem'; readonly host: string; readonly port: number }
  | {
      readonly kind: 'udp';
      readonly host: string;
      readonly port: number;
      readonly packetizer: number;
      readonly dest: number;
    }
  /** The memory that the importer attaches to a Device class. */
  | { readonly kind: 'unspecified' }
  | { readonly kind: 'unsupported'; readonly transport: string };

const TRANSPORTS_BY_KIND: Readonly<Record<string, string>> = {
  'protocols.srp.SrpV0': 'SRPv0',
  'hardware.MemMap': 'a /dev/mem mapping',
  'interfaces.memory.Emulate': "Rogue's memory emulator",
};

const decodeNumber = (value: PythonValue | undefined): number =>
  Number(typeof value === 'object' && value && 'int' in value ? value.int : value);

function getAddress({ args: [host, port] }: LinkDescription): { host: string; port: number } {
  return { host: host as string, port: decodeNumber(port) };
}

/**
 * Follows the peers of `start` through links of the given kinds, and returns those links, or undefined if one is
 * absent.
 */
function followPeers(
  links: readonly LinkDescription[],
  start: LinkDescription,
  kinds: readonly string[],
): LinkDescription[] | undefined {
  if (kinds.length === 0) return [];
  for (const peer of start.peers.map((index) => links[index])) {
    const rest = peer.kind.startsWith(kinds[0]) ? followPeers(links, peer, kinds.slice(1)) : undefined;
    if (rest) return [peer, ...rest];
  }
  return undefined;
}

function identifySrpEndpoint(links: readonly LinkDescription[], srp: LinkDescription): Endpoint {
  const [dma] = followPeers(links, srp, ['hardware.axi.AxiStreamDma']) ?? [];
  if (dma) {
    const destination = decodeNumber(dma.args[1]);
    const lane = Math.floor(destination / VIRTUAL_CHANNELS_PER_LANE);
    return { kind: 'lane', device: dma.args[0] as string, lane, vc: destination % VIRTUAL_CHANNELS_PER_LANE };
  }
  const [bridge] = followPeers(links, srp, ['interfaces.stream.TcpClient']) ?? [];
  if (bridge) return { kind: 'tcp', ...getAddress(bridge) };
  const rssiStack = [
    'application',
    'protocols.packetizer.Core',
    'application',
    'protocols.rssi.Client',
    'protocols.udp.Client',
  ];
  const layers = followPeers(links, srp, rssiStack);
  if (!layers) return { kind: 'unsupported', transport: 'SRPv3 over a stream other than DMA, TCP or packetized RSSI' };
  const [application, packetizer, , , udp] = layers;
  const dest = decodeNumber(application.args[0]);
  return { kind: 'udp', ...getAddress(udp), packetizer: packetizer.kind.endsWith('V2') ? 2 : 1, dest };
}

export function identifyEndpoint(links: readonly LinkDescription[], index: number): Endpoint {
  const link = links[index];
  switch (link.kind) {
    case 'board':
      return { kind: 'unspecified' };
    case 'hardware.axi.AxiMemMap':
      return { kind: 'card', device: link.args[0] as string };
    case 'interfaces.memory.TcpClient':
      return { kind: 'tcp+mem', ...getAddress(link) };
    case 'protocols.srp.SrpV3':
      return identifySrpEndpoint(links, link);
    default:
      return { kind: 'unsupported', transport: TRANSPORTS_BY_KIND[link.kind] ?? link.kind };
  }
}

/** Returns the link URL of `endpoint`, or undefined if it has none. */
export function formatEndpointUrl(endpoint: Endpoint): string | undefined {
  if (endpoint.kind === 'card') return `pcie:${endpoint.device}`;
  if (endpoint.kind === 'lane') return `pcie:${endpoint.device}?lane=${endpoint.lane}&vc=${endpoint.vc}`;
  if (!('host' in endpoint)) return undefined;
  const { kind, host, port } = endpoint;
  const query = kind === 'udp' ? `?packetizer=${endpoint.packetizer}&dest=${endpoint.dest}` : '';
  return `${kind}://${host.includes(':') ? `[${host}]` : host}:${port}${query}`;
}
