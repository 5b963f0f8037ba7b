// Builds the descriptions, traces and probe results that introspect.py would report, for tests that run without Python.
import { Catalog } from '../../tools/import/software/catalog.ts';
import { traceNode } from '../../tools/import/software/trace.ts';

const VARIABLE_DEFAULTS = {
  class: 'Variable',
  description: '',
  groups: [],
  mode: 'RW',
  disp: '{}',
  units: null,
  enum: null,
  minimum: null,
  maximum: null,
  default: null,
  isCommand: false,
};

export const encodeInteger = (value) => ({ int: `${value}` });

export const describeLink = (name, keys) => ({ ...VARIABLE_DEFAULTS, kind: 'link', name, mode: 'RO', ...keys });
export const describeLocal = (name, keys) => ({ ...VARIABLE_DEFAULTS, kind: 'local', name, ...keys });
export const describeRemote = (name, offset, keys) => ({
  ...VARIABLE_DEFAULTS,
  kind: 'remote',
  name,
  offset,
  bitOffset: [0],
  bitSize: [32],
  base: ['UInt'],
  numValues: 0,
  ...keys,
});
export const describeDevice = (name, nodes, keys) => ({
  kind: 'device',
  class: 'Block',
  name,
  description: '',
  groups: [],
  offset: 0,
  memory: null,
  isEnabled: true,
  overrides: [],
  nodes,
  ...keys,
});

export const createConstantTerm = (value) => ['constant', typeof value === 'bigint' ? encodeInteger(value) : value];
export const createVariableTerm = (path, index = -1, readId = 0) => ['variable', path, index, readId];

export const createReadEvent = (path, isCached = false) => ({ op: 'read', path, index: -1, isCached });
export const createBranchEvent = (term, isTaken) => ({ op: 'branch', term, isTaken });
export const createReturnEvent = (term = ['constant', null]) => ({ op: 'return', term, printsValue: false });
/** `value` is a traced term or a constant. */
export const createWriteEvent = (path, value, op = 'write') => ({
  op,
  path,
  index: -1,
  term: Array.isArray(value) ? value : createConstantTerm(value),
});

export const createWriteOperation = (address, word, op = 'write') => ({ op, link: 0, address, word });

/** Returns the decision tree of the traced `paths`. */
export const createTree = (...paths) => traceNode({ sendRequest: async () => ({ paths }) }, 'Node', 'get');

/** Returns the catalog of a device that has the map nodes `fields` and the software nodes `descriptions`. */
export function createCatalog(fields, ...descriptions) {
  const registers = Object.entries(fields).map(([name, { offset }]) => describeRemote(name, offset));
  return new Catalog(describeDevice('Top', [...registers, ...descriptions]), { nodes: { ...fields } });
}

/** `behaviors` has `{ paths, probe(request) }` or `{ reason }` by "ACTION PATH". The session records each probed path. */
export function createMockSession(behaviors) {
  const probedPaths = [];
  const sendRequest = async (op, request) => {
    const { probe, ...trace } = behaviors[`${request.action} ${request.path}`];
    if (op === 'trace') return trace;
    probedPaths.push(request.path);
    return { operations: [], ...probe(request) };
  };
  return { sendRequest, probedPaths };
}
