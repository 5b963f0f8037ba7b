import t from 'tap';
import { translateCommand } from '../../../../tools/import/software/commands.ts';
import {
  createBranchEvent,
  createCatalog,
  createConstantTerm,
  createReadEvent,
  createReturnEvent,
  createTree,
  createVariableTerm,
  createWriteEvent,
  describeLocal,
  describeRemote,
  encodeInteger,
} from '../../../support/traced-class.ts';

const fields = {
  Raw: { offset: 0 },
  Mode: { offset: 4, type: 'enum', enum: { 0: '1', 1: 'Spare', 2: 'Spare' } },
  Fire: { offset: 8, kind: 'strobe' },
};
const localCommand = describeLocal('Run', { isCommand: true, default: encodeInteger(3), maximum: encodeInteger(9) });
const describeCommand = (bits, keys) => describeRemote('Run', 12, { isCommand: true, bitSize: [bits], ...keys });

/** Returns the nodes of the first candidate. A path that has no return event returns None. */
async function translatePaths(description, ...paths) {
  const catalog = createCatalog(fields, description);
  const tree = await createTree(
    ...paths.map((events) => (events.at(-1).op === 'return' ? events : [...events, createReturnEvent()])),
  );
  const [{ nodes }] = translateCommand(catalog, catalog.entries.get('Run'), tree);
  return JSON.parse(JSON.stringify(nodes));
}

t.test('constant writes to its own register make a command a field', async (t) => {
  const write = createWriteEvent('Run', 1n);
  const location = { offset: 12, bit: 0, bits: 1 };
  t.strictSame((await translatePaths(describeCommand(1), [write])).Run, { ...location, kind: 'strobe' });
  t.strictSame((await translatePaths(describeCommand(1), [write, createWriteEvent('Run', 0n)])).Run, {
    ...location,
    kind: 'pulse',
  });
  t.has((await translatePaths(describeCommand(32, { base: ['UIntBE'] }), [createWriteEvent('Run', 1n, 'post')])).Run, {
    kind: 'posted',
    value: 1,
    byteOrder: 'big',
  });
});

t.test('other writes to its own register use a hidden field', async (t) => {
  const { Run, RunRegister } = await translatePaths(describeCommand(8), [createWriteEvent('Run', ['argument'])]);
  t.strictSame(Run, { argument: { type: 'uint' }, steps: [{ RunRegister: { expression: 'argument' } }] });
  t.has(RunRegister, { hidden: true, offset: 12, bits: 8, kind: 'strobe' });
});

t.test('writes, sleeps and commands become steps in order', async (t) => {
  const { Run } = await translatePaths(localCommand, [
    createWriteEvent('Mode', 0n),
    createWriteEvent('Mode', 2n),
    { op: 'sleep', term: createConstantTerm(0.007) },
    createWriteEvent('Raw', true),
    createWriteEvent('Fire', null, 'exec'),
    createWriteEvent('Fire', 1n),
    createWriteEvent('Raw', ['argument']),
  ]);
  const fireStep = { exec: { path: 'Fire' } };
  t.strictSame(Run.steps, [
    { Mode: '1' },
    { Mode: { expression: '2' } },
    { sleep: 7 },
    { Raw: 1 },
    fireStep,
    fireStep,
    { Raw: { expression: 'argument' } },
  ]);
  t.strictSame(Run.argument, { type: 'int', max: 9, default: 3 });
});

t.test('a branch becomes a when step, followed by the steps that both outcomes share', async (t) => {
  const createPath = (isTaken, ...events) => [
    createReadEvent('Raw', true),
    createReadEvent('Mode', true),
    createBranchEvent(createVariableTerm('Raw'), isTaken),
    ...events,
    createWriteEvent('Raw', 2n),
  ];
  const { Run } = await translatePaths(localCommand, createPath(true), createPath(false, createWriteEvent('Raw', 1n)));
  t.strictSame(Run.steps, [
    { read: { path: 'Raw', as: 'read0' } },
    { when: { condition: '!(read0)', steps: [{ Raw: 1 }] } },
    { Raw: 2 },
  ]);
});

t.test('a command whose steps would do only a part of it is rejected', async (t) => {
  const write = createWriteEvent('Raw', 1n);
  const cases = [
    [[createReadEvent('Raw')], /writes no register/],
    [[write, { ...createReturnEvent(), printsValue: true }], /prints a value/],
    [[write, createReturnEvent(createConstantTerm(1n))], /returns a value/],
    [[write, { op: 'sleep', term: ['argument'] }], /sleep duration is not a constant/],
    [[createWriteEvent('Fire', 0n)], /register of the command Fire/],
  ];
  for (const [events, reason] of cases) await t.rejects(translatePaths(localCommand, events), reason);
});
