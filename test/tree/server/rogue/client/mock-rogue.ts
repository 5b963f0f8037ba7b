// A mock of Rogue's ZeroMQ server, with its traps: an unknown path replies None, and `set` checks neither mode nor enable.
import { VirtualClock } from '../../../../../tree/emulation/virtual-clock.ts';
import { PyGlobal, PyObject, decodePickle, encodePickle } from '../../../../../tree/protocol/pickle/index.ts';
import { connectToRogue } from '../../../../../tree/server/rogue/client/client.ts';

export const toMap = (object) => new Map(Object.entries(object));
export const createException = (text) => new PyObject(new PyGlobal('builtins', 'Exception'), [text]);
export const createVariableValue = (fields) =>
  new PyObject(new PyGlobal('pyrogue._Variable', 'VariableValue'), [], toMap(fields), true);

export const createVariable = (value, typeName, options = {}) => ({
  value,
  mode: 'RW',
  typeStr: typeName,
  nativeType: new PyGlobal('builtins', typeName),
  groups: [],
  description: '',
  dependencies: [],
  _bulkOpEn: true,
  ...options,
});

export const createRegister = (options = {}) =>
  createVariable(0n, 'int', { typeStr: 'UInt8', bitSize: [8n], valueBits: 8n, disp: '{:#x}', ...options });

export const createCommand = (run, options = {}) => ({ ...createVariable(0n, 'int'), run, arg: false, ...options });

export function createDevice(children, isEnabled = true) {
  const labels = new Map([
    [false, 'False'],
    [true, 'True'],
  ]);
  return { children: { enable: createVariable(isEnabled, 'bool', { groups: ['Enable'], enum: labels }), ...children } };
}

const createDefaultTree = () =>
  createDevice({
    PollEn: createVariable(true, 'bool'),
    Board: createDevice({
      Scratch: createRegister(),
      Status: createRegister({ mode: 'RO' }),
      Fifo: createRegister({ mode: 'RO', bulkEn: false, _bulkOpEn: false }),
      FifoAlias: createVariable(0n, 'int', { mode: 'RO', dependencies: ['Top.Board.Fifo'] }),
      SpareAlias: createVariable(0n, 'int', { _bulkOpEn: false, dependencies: ['Top.Spare.Scratch'] }),
      Heat: createRegister({ mode: 'RO', disp: '{}', units: 'C', hasAlarm: true, pollInterval: 1n }),
      Table: createRegister({ typeStr: 'uint32(2,)', value: [1n, 2n] }),
      Options: createVariable(new Map(), 'dict', { valueDisp: '{}' }),
      Increment: createCommand((argument) => (argument ?? 0n) + 1n, { arg: true }),
      Reset: createCommand(() => null),
    }),
    Spare: createDevice(
      { Scratch: createRegister(), Reset: createCommand(() => null), Inner: createDevice({ Gain: createRegister() }) },
      false,
    ),
  });

export class MockRogue {
  requests = [];
  isUp = true;
  /** The attribute whose next request blocks the request thread until `resume`. */
  blockedAttribute;
  private events;
  private backlog;

  constructor(root = createDefaultTree()) {
    this.root = root;
  }

  openSockets = (events) => {
    this.events = this.isUp ? events : undefined;
    queueMicrotask(() => (this.isUp ? events.onReady() : events.onClose('connection refused')));
    return {
      sendRequest: (id, payload) => this.receiveRequest(id, decodePickle(payload)),
      close: () => (this.events = undefined),
    };
  };

  findNode(path) {
    const [rootName, ...names] = path.split('.');
    return rootName === 'Top' ? names.reduce((node, name) => node?.children?.[name], this.root) : undefined;
  }

  listPaths(attribute) {
    return this.requests.filter((request) => request.attr === attribute).map(({ path }) => path);
  }

  publishValues(fieldsByPath) {
    const entries = Object.entries(fieldsByPath).map(([path, fields]) => [path, createVariableValue(fields)]);
    this.events?.onPublication(encodePickle(new Map(entries)));
  }

  resumeRequests() {
    const { backlog } = this;
    this.backlog = undefined;
    this.blockedAttribute = undefined;
    for (const sendReply of backlog) sendReply();
  }

  stopServer() {
    this.isUp = false;
    this.backlog = undefined;
    this.events?.onClose('the peer closed the connection');
  }

  private receiveRequest(id, fields) {
    const request = Object.fromEntries(fields);
    const { events } = this;
    this.requests.push(request);
    if (request.attr === this.blockedAttribute) this.backlog ??= [];
    const sendReply = () => {
      const reply = encodePickle(this.handleRequest(request));
      queueMicrotask(() => events.onReply(id, reply));
    };
    if (this.backlog) this.backlog.push(sendReply);
    else sendReply();
  }

  /** The `enable` of a device whose ancestor is disabled is `parent`. */
  private getCachedValue(path) {
    const { value } = this.findNode(path);
    const parentPath = /^(.+)\.[^.]+\.enable$/.exec(path)?.[1];
    return value && parentPath && this.getCachedValue(`${parentPath}.enable`) !== true ? 'parent' : value;
  }

  private createRecord(path) {
    const { children = {}, run, groups = [] } = this.findNode(path);
    const record = {
      name: path.split('.').at(-1),
      path,
      groups,
      bases: [run ? "<class 'pyrogue._Command.BaseCommand'>" : "<class 'pyrogue._Node.Node'>"],
      nodes: new Map(Object.keys(children).map((name) => [name, null])),
    };
    return new PyObject(new PyGlobal('pyrogue.interfaces._Virtual', 'VirtualFactory'), [toMap(record)]);
  }

  private handleRequest({ path, attr, args: { items: args }, kwargs }) {
    if (path === '__ROOT__') return this.createRecord('Top');
    const node = this.findNode(path);
    if (!node) return null;
    if (node.errors?.[attr]) return createException(node.errors[attr]);
    const index = kwargs.get('index');
    const assignValue = () => {
      if (index === undefined) node.value = args[0];
      else node.value[index] = args[0];
      return null;
    };
    const handlers = {
      name: () => 'Top',
      isVariable: () => !node.children && !node.run,
      node: () => this.createRecord(`${path}.${args[0]}`),
      properties: () => toMap({ ...node, run: null, errors: null }),
      dependencies: () => node.dependencies.map((dependency) => this.createRecord(dependency)),
      getVariableValue: () =>
        createVariableValue({ ...node, errors: null, value: index === undefined ? node.value : node.value[index] }),
      value: () => this.getCachedValue(path),
      parseDisp: () => null,
      set: assignValue,
      setDisp: assignValue,
      __call__: () => node.run(args[0]),
    };
    return handlers[attr] ? handlers[attr]() : (node[attr] ?? createException(`No attribute ${attr}`));
  }
}

/** Connects to a mock on a manual clock. The requests of the connection phase are cleared. */
export async function attachToMock(t, options = {}, rogue = new MockRogue()) {
  const clock = new VirtualClock('manual');
  const root = await connectToRogue({ url: 'rogue://mock:1', clock, openSockets: rogue.openSockets, ...options });
  t.teardown(() => root.close());
  rogue.requests.length = 0;
  return { root, rogue, clock };
}

/** Advances `clock` while the mock publishes its heartbeat each second. */
export async function advanceWithHeartbeat({ clock, rogue }, seconds) {
  for (let second = 0; second < seconds; second++) {
    await clock.advance(1000);
    rogue.publishValues({ 'Top.Time': { value: second } });
  }
}

export const captureError = (promise) =>
  promise.then(
    () => undefined,
    (error) => error,
  );
