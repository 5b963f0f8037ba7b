import { LinkStatus } from '../../tree/transport/link.ts';

/** A link to unstructured memory. `log` records each bus call. A board on it does not count as emulated. */
export function createMemoryLink(initial = {}, { maxWords = 1024, depth = 1 } = {}) {
  const words = new Map(Object.entries(initial).map(([address, word]) => [Number(address), Number(word)]));
  const link = {
    words,
    log: [],
    /** Runs before each call, and may throw or return a promise. */
    before: (): unknown => undefined,
    status: new LinkStatus(),
    close: async () => {},
    getWrites: () => link.log.filter(([op]) => op !== 'read').map(([, ...rest]) => rest),
    getReads: () => link.log.filter(([op]) => op === 'read').map(([, ...rest]) => rest),
    bus: {
      maxWords,
      depth,
      read: (address, count) =>
        logAndRun(['read', address, count], () =>
          Uint32Array.from({ length: count }, (_, index) => words.get(address + 4 * index) ?? 0),
        ),
      write: (address, data, posted) =>
        logAndRun([posted ? 'post' : 'write', address, ...data], () =>
          data.forEach((word, index) => words.set(address + 4 * index, word)),
        ),
    },
  };
  const logAndRun = (entry, operation) => {
    link.log.push(entry);
    const delay = link.before(...entry);
    return delay instanceof Promise ? delay.then(operation) : operation();
  };
  return link;
}
