import t from 'tap';
import { Verifier, isEqualValue } from '../../../../tools/import/software/verify.ts';
import {
  createCatalog,
  createMockSession,
  createWriteOperation,
  describeLink,
  describeLocal,
  encodeInteger,
} from '../../../support/traced-class.ts';

/** Verifies `node` against `probes`, which are pyrogue's behavior by action. */
function verifyNode(node, probes) {
  const description = describeLink('Node', { mode: node.write ? 'RW' : 'RO' });
  const catalog = createCatalog({ Raw: { offset: 0 } }, description, describeLocal('Count'));
  catalog.devices[0].map.nodes.Count = { initial: 0, type: 'int' };
  const session = createMockSession(
    Object.fromEntries(Object.entries(probes).map(([action, probe]) => [`${action} Node`, { probe }])),
  );
  return new Verifier(session, catalog).verifyTranslation(
    { device: catalog.devices[0], name: 'Node' },
    { nodes: { Node: node }, uses: ['Raw', 'Count'] },
  );
}
const getHalf = ({ memory }) => ({ value: memory.fill[0] / 2 });

t.test('integers are compared exactly, and floats within the tolerance', async (t) => {
  t.equal(isEqualValue({}, 2n ** 60n, 2n ** 60n + 1n), false);
  t.equal(isEqualValue({}, 1 + 1e-13, 1), true);
  t.equal(isEqualValue({}, 1 + 1e-11, 1), false);
  t.equal(isEqualValue({}, NaN, NaN), true);
  t.equal(isEqualValue({}, 1, Infinity), false);
  t.equal(isEqualValue({}, '1', 1n), false);
  t.equal(isEqualValue({ enum: { 1: 'On' } }, 'On', 1n), true);
  t.equal(isEqualValue({ enum: { 1: 'On' } }, 'On', 2n), false);
});

t.test('a getter must match on every fill, and in its errors', async (t) => {
  await t.resolves(verifyNode({ expression: 'Raw / 2' }, { get: getHalf }));
  await t.rejects(
    verifyNode({ expression: '(Raw & 0x7fffffff) / 2' }, { get: getHalf }),
    /pyrogue reads 2147483647.5, and scamp 1073741823.5/,
  );
  await t.rejects(verifyNode({ expression: '1 / Raw' }, { get: getHalf }), /scamp fails where pyrogue does not/);
  await t.rejects(
    verifyNode({ expression: 'Raw' }, { get: () => ({ exception: 'KeyError' }) }),
    /pyrogue raises KeyError/,
  );
});

t.test('a setter that rounds does not match one that truncates', async (t) => {
  const probes = {
    get: getHalf,
    set: ({ argument }) => ({ operations: [createWriteOperation(0, Math.trunc(argument.float * 2))] }),
  };
  await t.resolves(verifyNode({ expression: 'Raw / 2', write: { Raw: 'int(value * 2)' } }, probes));
  await t.rejects(
    verifyNode({ expression: 'Raw / 2', write: { Raw: 'round(value * 2)' } }, probes),
    /operation 1 is write/,
  );
});

t.test('a command must make the same writes and sleeps in the same order', async (t) => {
  const probes = { exec: () => ({ operations: [createWriteOperation(0, 1), { op: 'sleep', seconds: 0.5 }] }) };
  await t.resolves(verifyNode({ steps: [{ Raw: 1 }, { sleep: 500 }] }, probes));
  await t.rejects(
    verifyNode({ steps: [{ sleep: 500 }, { Raw: 1 }] }, probes),
    /operation 1 is write 0x1 at 0x0 in pyrogue, and sleep 0.5 s in scamp/,
  );
  await t.rejects(verifyNode({ steps: [{ Raw: 1 }] }, probes), /operation 2 is sleep 0.5 s in pyrogue, and absent/);
  await t.rejects(
    verifyNode({ steps: [{ Raw: 1 }, { sleep: 500 }, { Raw: 0 }] }, probes),
    /operation 3 is absent in pyrogue/,
  );
});

t.test('a command must leave the same values in local variables, for each argument', async (t) => {
  const node = { argument: { type: 'int' }, steps: [{ Count: { expression: 'argument' } }] };
  await t.resolves(verifyNode(node, { exec: ({ argument }) => ({ locals: { Count: argument } }) }));
  await t.rejects(
    verifyNode(node, { exec: () => ({ locals: { Count: encodeInteger(0) } }) }),
    /final value of Count differs/,
  );
});
