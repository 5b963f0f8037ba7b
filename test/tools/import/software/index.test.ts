import t from 'tap';
import { translateSoftwareNodes } from '../../../../tools/import/software/index.ts';
import {
  createMockSession,
  createReadEvent,
  createReturnEvent,
  createVariableTerm,
  createWriteEvent,
  createWriteOperation,
  describeDevice,
  describeLink,
  describeLocal,
  describeRemote,
  encodeInteger,
} from '../../../support/traced-class.ts';

async function translateNodes(descriptions, behaviors, nodes = {}) {
  const session = createMockSession(behaviors);
  const omissions = await translateSoftwareNodes(session, { node: describeDevice('Top', descriptions) }, { nodes });
  return { nodes, omissions, probedPaths: new Set(session.probedPaths) };
}

t.test('a dependency is translated before the node that uses it', async (t) => {
  const behaviors = {
    'get Copy': {
      paths: [[createReadEvent('Gain'), createReturnEvent(createVariableTerm('Gain'))]],
      probe: () => ({ value: 2 }),
    },
  };
  const { nodes } = await translateNodes([describeLink('Copy'), describeLocal('Gain', { default: 2 })], behaviors);
  t.has(nodes, { Copy: { expression: 'Gain' }, Gain: { initial: 2 } });

  const { omissions } = await translateNodes(
    [describeLink('Copy'), describeLocal('Gain', { hasSetter: true })],
    behaviors,
  );
  t.strictSame(omissions, [
    { path: 'Gain', reason: 'its setter is Python code' },
    { path: 'Copy', reason: 'it uses Gain, which is omitted' },
  ]);
});

t.test('a command that reboots gets confirm, and one that differs from pyrogue is omitted', async (t) => {
  const createBehavior = (path) => ({
    paths: [[createWriteEvent(path, 1n, 'post'), createReturnEvent()]],
    probe: () => ({ operations: [createWriteOperation(0, 1, 'post')] }),
  });
  const commands = ['FpgaReload', 'Clear'].map((name, index) =>
    describeRemote(name, 4 * index, { isCommand: true, bitSize: [1] }),
  );
  const { nodes, omissions } = await translateNodes(commands, {
    'exec FpgaReload': createBehavior('FpgaReload'),
    'exec Clear': createBehavior('Clear'),
  });
  t.strictSame(Object.keys(nodes), ['FpgaReload']);
  t.match(nodes.FpgaReload.confirm, /reloads the firmware/);
  t.match(omissions, [{ path: 'Clear', reason: /does not match/ }]);
});

t.test('instances of a class are probed once, unless their traces differ', async (t) => {
  const masks = { A: 1, B: 1, C: 5 };
  const devices = Object.keys(masks).map((name) =>
    describeDevice(name, [describeRemote('Raw', 0), describeLink('Bits')]),
  );
  const behaviors = Object.entries(masks).map(([name, mask]) => [
    `get ${name}.Bits`,
    {
      paths: [[createReturnEvent(['&', createVariableTerm(`${name}.Raw`), ['constant', encodeInteger(mask)]])]],
      probe: ({ memory }) => ({ value: encodeInteger(memory.fill[0] & mask) }),
    },
  ]);
  const nodes = Object.fromEntries(devices.map(({ name }) => [name, { nodes: { Raw: { offset: 0 } } }]));
  const { omissions, probedPaths } = await translateNodes(devices, Object.fromEntries(behaviors), nodes);
  t.strictSame([omissions, [...probedPaths]], [[], ['A.Bits', 'C.Bits']]);
  t.has(nodes.B.nodes.Bits, { offset: 0, bits: 1 });
});

t.test('a command may set a read-only local variable, if it also writes a register', async (t) => {
  const setState = createWriteEvent('State', true);
  const descriptions = [
    describeRemote('Raw', 0),
    describeLocal('State', { default: false, mode: 'RO' }),
    ...['Start', 'Request'].map((name) => describeLocal(name, { isCommand: true })),
  ];
  const behaviors = {
    'exec Start': {
      paths: [[createWriteEvent('Raw', 1n), setState, createReturnEvent()]],
      probe: () => ({ operations: [createWriteOperation(0, 1)], locals: { State: true } }),
    },
    'exec Request': { paths: [[setState, createReturnEvent()]] },
  };
  const { nodes, omissions } = await translateNodes(descriptions, behaviors, { Raw: { offset: 0 } });
  t.strictSame(nodes.Start.steps, [{ Raw: 1 }, { State: true }]);
  t.equal(nodes.State.config, false);
  t.strictSame(omissions, [{ path: 'Request', reason: 'it writes no register' }]);
});

t.test('links to the elements of one packed array are probed once', async (t) => {
  const names = ['Item[0]', 'Item[1]'];
  const behaviors = names.map((name, index) => [
    `get ${name}`,
    {
      paths: [[createReturnEvent(createVariableTerm('Table', index))]],
      probe: ({ memory }) => ({ value: encodeInteger(memory.fill[0]) }),
    },
  ]);
  const descriptions = [describeRemote('Table', 0), ...names.map((name) => describeLink(name))];
  const { nodes, probedPaths } = await translateNodes(descriptions, Object.fromEntries(behaviors), {
    Table: { offset: 0, length: 2 },
  });
  t.strictSame([nodes['Item[1]'].expression, [...probedPaths]], ['Table[1]', ['Item[0]']]);
});
