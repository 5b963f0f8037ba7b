// Builds the `links` of an introspect.py reply.

/** Each stack is a list of `[kind, ...args]`, connected in order. `indexes` has the index of each stack's first link. */
export function createLinkGraph(...stacks) {
  const links = [];
  const indexes = stacks.map((stack) => {
    const first = links.length;
    for (const [position, [kind, ...args]] of stack.entries()) {
      const peers = [position - 1, position + 1].filter((peer) => stack[peer]).map((peer) => first + peer);
      links.push({ kind, args: args.map((arg) => (typeof arg === 'number' ? { int: String(arg) } : arg)), peers });
    }
    return first;
  });
  return { links, indexes };
}

export const createRssiStack = (host, port, dest, packetizer = 'CoreV2') => [
  ['protocols.srp.SrpV3'],
  ['application', dest],
  [`protocols.packetizer.${packetizer}`],
  ['application'],
  ['protocols.rssi.Client'],
  ['protocols.udp.Client', host, port],
];
