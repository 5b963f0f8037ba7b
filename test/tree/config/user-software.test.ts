import t from 'tap';
import { getSoftwareKeys } from '../../../tree/config/user-software.ts';
import { openNodes, parseNodes } from '../../support/expressions.ts';

t.test('a field is not a software node', async (t) => {
  t.equal(getSoftwareKeys({ offset: 0 }), undefined);
});

for (const [node, type, initial] of [
  ['{ initial: 0 }', 'float', 0],
  ['{ initial: False }', 'bool', false],
  ["{ initial: '' }", 'string', ''],
  ['{ initial: 007, type: string }', 'string', '007'],
  ['{ initial: 0xffffffffffffffff, type: uint, bits: 64 }', 'uint', 2n ** 64n - 1n],
  ['{ initial: 1, enum: { 0: Slow, 1: Fast } }', 'enum', 'Fast'],
]) {
  t.test(`the local variable ${node} has the type ${type}`, async (t) => {
    t.hasStrict(parseNodes(`V: ${node}`).nodes.V, { type, initial });
  });
}

t.test('each element of a device array stores its local variables', async (t) => {
  const { root } = await openNodes(t, ['D: { count: 2, stride: 4, nodes: { V: { initial: 1, max: 5 } } }']);
  await root.D[0].V.set(5);
  await t.rejects(root.D[0].V.set(6), /received 6/);
  t.strictSame([await root.D[0].V.get(), await root.D[1].V.get()], [5, 1]);
});

t.test('an invalid local variable is rejected at load', async (t) => {
  t.throws(() => parseNodes('V: { initial: 6, max: 5 }'), /:3:17: The initial value of V/);
  t.throws(() => parseNodes('V: { initial: 6, access: ro, config: true }'), /"config" requires access rw/);
});
