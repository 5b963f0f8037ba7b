// Builds the replies of introspect.py, so that the conversion is tested without Python.
export const encodeInteger = (value) => ({ int: String(value) });

const COMMON = { description: '', groups: [] };

export function describeVariable(name, options = {}) {
  const { bit = 0, bits = 32, base = 'UInt', ...overrides } = options;
  return {
    ...COMMON,
    kind: 'remote',
    name,
    class: 'RemoteVariable',
    mode: 'RW',
    disp: '{:#x}',
    units: null,
    isBulk: true,
    enum: null,
    minimum: null,
    maximum: null,
    default: null,
    isCommand: false,
    offset: 0,
    bitOffset: [bit].flat(),
    bitSize: [bits].flat(),
    base: [base],
    binPoint: 0,
    numValues: 0,
    valueBits: 0,
    valueStride: 0,
    isVerified: true,
    ...overrides,
  };
}

export const describeDevice = (name, nodes = [], overrides = {}) => ({
  ...COMMON,
  kind: 'device',
  name,
  class: name.replace(/\[.*/, ''),
  offset: 0,
  isEnabled: true,
  memory: null,
  overrides: [],
  nodes,
  ...overrides,
});

/** Describes a Device class named Top. */
export const describeClass = (nodes, overrides = {}) => ({
  isRoot: false,
  node: describeDevice('Top', nodes, { memory: 0, ...overrides }),
  links: [{ kind: 'board', args: [], peers: [] }],
});

/** Returns a deep copy without the keys whose value is undefined. */
export function removeUndefined(value) {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(removeUndefined);
  const entries = Object.entries(value).filter(([, member]) => member !== undefined);
  return Object.fromEntries(entries.map(([key, member]) => [key, removeUndefined(member)]));
}

/** Returns a probe's reply: pyrogue got `value` by reading `word` at `address`. */
export const createReadResult = (value, address, word) => ({
  value,
  operations: [{ op: 'read', link: 0, address, word }],
});
