// The fixed table of the methods and properties that a request's `attr` may name.
import { InputError } from '../../../base/errors.ts';
import { quoteString, suggestName } from '../../../base/text.ts';
import { coerce } from '../../../model/coerce.ts';
import type { Value, ValueType } from '../../../model/value.ts';
import { PyOrderedDict } from '../../../protocol/pickle/index.ts';
import type { Client } from '../../rpc/access-policy.ts';
import { type NodeAccess, type TypedSample, parseIndex, requireValue } from './node-access.ts';
import { createNodeRecord, getGroups } from './node-record.ts';
import { getProperties } from './properties.ts';
import { formatPythonValue, fromPythonValue, toPythonResult, toPythonValue } from './python-values.ts';
import { type Request, bindArguments } from './request.ts';
import type { ServedNode } from './served-node.ts';
import { createVariableValue, formatDisp, getAlarmState } from './variable-value.ts';

interface Call {
  readonly access: NodeAccess;
  readonly client: Client;
  readonly served: ServedNode;
  readonly args: Readonly<Record<string, unknown>>;
}

interface Member {
  /** The names of a method's positional parameters. Undefined for a property. */
  readonly parameters?: readonly string[];
  /** The names of a method's keyword-only parameters. */
  readonly keywords?: readonly string[];
  readonly evaluate: (call: Call) => unknown;
}

const isFalse = (flag: unknown): boolean => flag === false || flag === 0n;

const readSample = ({ access, client, served, args }: Call, prefersCache = isFalse(args.read)): Promise<TypedSample> =>
  access.readSample(client, served, parseIndex(served, args.index), prefersCache);

async function readValue(call: Call, prefersCache?: boolean): Promise<unknown> {
  const sample = await readSample(call, prefersCache);
  return toPythonValue(sample.type, requireValue(call.served, sample));
}

async function readText(call: Call, prefersCache?: boolean): Promise<string> {
  const sample = await readSample(call, prefersCache);
  return formatDisp(sample.type, requireValue(call.served, sample));
}

/** With `read=False` a failure is reported as an alarm, since an exception would abort the creation of a PyDM screen. */
async function readVariableValue(call: Call): Promise<unknown> {
  const sample = await readSample(call);
  if (sample.error && !isFalse(call.args.read)) throw sample.error;
  return createVariableValue(call.served, sample, sample.type);
}

async function writeValue({ access, client, served, args }: Call, value: unknown = null): Promise<null> {
  if (isFalse(args.write)) throw new InputError('write=False is not supported: this server does not stage values.');
  await access.writeValue(client, served, value, parseIndex(served, args.index));
  return null;
}

const runCommand = async ({ access, client, served, args }: Call): Promise<unknown> =>
  toPythonResult(await access.runCommand(client, served, args.arg));

/** Converts a client's value or text as `set` would. A scalar is treated as one element of an array. */
function coerceInput({ node, valueType }: ServedNode, input: unknown = null): { type: ValueType; value: Value } {
  const value = fromPythonValue(input);
  const isList = Array.isArray(value) || (typeof value === 'string' && /[[,]/.test(value));
  const type = isList ? valueType : { ...valueType, length: undefined };
  return { type, value: coerce(type, value, node.path) };
}

function getNodeProperties({ access, client, served }: Omit<Call, 'args'>): Record<string, unknown> {
  return getProperties(served, access.writeList.allowsWrite(client, served.node));
}

async function readAllProperties(call: Call): Promise<unknown> {
  const { served } = call;
  const sample = await readSample(call, true);
  const value = sample.error ? undefined : sample.value;
  const { status, severity } = getAlarmState(served, sample);
  return new PyOrderedDict(
    Object.entries({
      name: served.node.name,
      path: served.path,
      value: value === undefined ? null : toPythonValue(sample.type, value),
      valueDisp: value === undefined ? '' : formatDisp(sample.type, value),
      ...getNodeProperties(call),
      alarmStatus: status,
      alarmSeverity: severity,
    }),
  );
}

function describeNode(call: Omit<Call, 'args'>): unknown {
  const members = [...getMembers(call.served)].filter(([name]) => !UNADVERTISED_MEMBERS.has(name));
  return createNodeRecord(call.served, {
    childNames: call.access.tree.listChildren(call.served).map(({ node }) => node.name),
    propertyNames: [
      ...Object.keys(getNodeProperties(call)),
      ...members.filter(([, { parameters }]) => !parameters).map(([name]) => name),
    ],
    methods: new Map(
      members.flatMap(([name, { parameters: args, keywords: kwargs = [] }]) =>
        args ? [[name, { args, kwargs }]] : [],
      ),
    ),
  });
}

function describeChildren(call: Call): unknown {
  const { access, served: parent } = call;
  access.publisher.selection.markListed(parent.node);
  return new PyOrderedDict(
    access.tree.listChildren(parent).map((served) => [served.node.name, describeNode({ ...call, served })]),
  );
}

function describeChild(call: Call): unknown {
  const { access, served: parent, args } = call;
  if (typeof args.path !== 'string')
    throw new InputError(`The argument of node must be a child's name; received ${formatPythonValue(args.path)}.`);
  return describeNode({ ...call, served: access.tree.getChild(parent, args.path) });
}

const NODE_MEMBERS: Record<string, Member> = {
  name: { evaluate: ({ served }) => served.node.name },
  path: { evaluate: ({ served }) => served.path },
  description: { evaluate: ({ served }) => served.node.info.description },
  groups: { evaluate: ({ served }) => getGroups(served) },
  isDevice: { evaluate: ({ served }) => served.node.info.kind === 'device' },
  isCommand: { evaluate: ({ served }) => served.node.info.kind === 'command' },
  isVariable: { evaluate: ({ served }) => !['device', 'command'].includes(served.node.info.kind) },
  nodes: { evaluate: describeChildren },
  node: { parameters: ['path'], evaluate: describeChild },
};

/** VirtualClient implements these members itself. */
const UNADVERTISED_MEMBERS = new Set([...Object.keys(NODE_MEMBERS), '__call__']);

// `verify`, `wait` and `check` are accepted and ignored: each access completes, and each write is verified.
const VARIABLE_MEMBERS: Record<string, Member> = {
  get: { parameters: [], keywords: ['read', 'index', 'wait', 'check'], evaluate: readValue },
  getDisp: { parameters: ['read', 'index'], evaluate: readText },
  value: { parameters: ['index'], evaluate: (call) => readValue(call, true) },
  valueDisp: { parameters: ['index'], evaluate: (call) => readText(call, true) },
  getVariableValue: { parameters: ['read', 'index'], evaluate: readVariableValue },
  set: {
    parameters: ['value'],
    keywords: ['write', 'index', 'verify', 'wait', 'check'],
    evaluate: (call) => writeValue(call, call.args.value),
  },
  post: { parameters: ['value'], keywords: ['index'], evaluate: (call) => writeValue(call, call.args.value) },
  setDisp: { parameters: ['sValue', 'write', 'index'], evaluate: (call) => writeValue(call, call.args.sValue) },
  genDisp: {
    parameters: ['value'],
    evaluate({ served, args }) {
      const { type, value } = coerceInput(served, args.value);
      return formatDisp(type, value);
    },
  },
  parseDisp: {
    parameters: ['sValue'],
    evaluate({ served, args }) {
      const { type, value } = coerceInput(served, args.sValue);
      return toPythonValue(type, value);
    },
  },
  properties: { evaluate: readAllProperties },
  alarmStatus: { evaluate: async (call) => getAlarmState(call.served, await readSample(call, true)).status },
  alarmSeverity: { evaluate: async (call) => getAlarmState(call.served, await readSample(call, true)).severity },
};

const COMMAND_MEMBERS: Record<string, Member> = {
  __call__: { parameters: ['arg'], evaluate: runCommand },
  call: { parameters: ['arg'], evaluate: runCommand },
  callDisp: { parameters: ['arg'], evaluate: async (call) => formatPythonValue(await runCommand(call)) },
};

/** Unlike other variables, Rogue's LinkVariable accepts positional arguments for `get`. */
const DERIVED_GET: Member = { parameters: ['read', 'index', 'check'], keywords: ['wait'], evaluate: readValue };
const VALUE_MEMBERS = new Map(Object.entries({ ...NODE_MEMBERS, ...VARIABLE_MEMBERS }));

const MEMBERS_BY_KIND = {
  device: new Map(Object.entries(NODE_MEMBERS)),
  field: VALUE_MEMBERS,
  variable: VALUE_MEMBERS,
  derived: new Map(VALUE_MEMBERS).set('get', DERIVED_GET),
  command: new Map(Object.entries({ ...NODE_MEMBERS, ...VARIABLE_MEMBERS, ...COMMAND_MEMBERS })),
};

function getMembers({ node: { info } }: ServedNode): ReadonlyMap<string, Member> {
  return MEMBERS_BY_KIND[info.kind];
}

/** Whether the request reads the `enable` that each Rogue device has, on a device that has no such child. */
function isImplicitEnableRead({ tree }: NodeAccess, { path, attr }: Request): boolean {
  if (!path.endsWith('.enable') || (attr !== 'value' && attr !== 'get')) return false;
  const { node } = tree.resolvePath(path.slice(0, path.lastIndexOf('.')));
  return node.info.kind === 'device' && !node.child('enable');
}

/** Returns the result of a request as a Python value, or a promise of it. Throws for an unknown path or `attr`. */
export function dispatchRequest(access: NodeAccess, client: Client, request: Request): unknown {
  const { path, attr } = request;
  if (path === '__ROOT__') return describeNode({ access, client, served: access.tree.root });
  // A disabled device needs no flag here, since each access to it raises an exception.
  if (isImplicitEnableRead(access, request)) return true;
  const served = access.tree.resolvePath(path);
  const members = getMembers(served);
  const member = members.get(attr);
  if (member)
    return member.evaluate({
      access,
      client,
      served,
      args: bindArguments(request, member.parameters ?? [], member.keywords),
    });
  const properties = getNodeProperties({ access, client, served });
  if (Object.hasOwn(properties, attr)) return properties[attr];
  if (Object.hasOwn(COMMAND_MEMBERS, attr)) throw served.node.createUsageError('exec');
  if (Object.hasOwn(VARIABLE_MEMBERS, attr)) throw served.node.createUsageError('get');
  const suggestion = suggestName(attr, [...members.keys(), ...Object.keys(properties)]);
  throw new InputError(`${served.path} has no attribute ${quoteString(attr)}. ${suggestion}`);
}
