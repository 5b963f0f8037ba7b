import t from 'tap';
import { AbsentBlocks } from '../../../devices/regression/absent-blocks.ts';
import { Checks } from '../../../devices/regression/checks.ts';
import {
  decodeRaw,
  getValidValues,
  isSafeSetting,
  isStaticField,
  preserveFields,
  verifyBlockIsConnected,
  writeAndVerifyField,
} from '../../../devices/regression/safe-fields.ts';
import { Skipped } from '../../../devices/regression/test.ts';
import { open } from '../../../tools/api/open.ts';
import { alarm, counter, device, int, strobe, uint } from '../../../tree/model/index.ts';
import { captureError } from '../../support/trees.ts';

class UnconnectedModel {
  constructor(board) {
    board.getBlock().setValueProvider('Safe', () => 0);
  }
}

async function createChecks(t, nodes, { Model, readOnly } = {}) {
  const board = {
    type: 'a',
    rootName: 'A',
    reach: 'card',
    map: device('A', nodes),
    model: Model && { load: async () => Model },
  };
  const root = await open({ board, sim: true, readOnly });
  t.after(() => root.close());
  return new Checks({ root, absent: new AbsentBlocks(root) });
}

const Safe = uint(0, 'Safe', { safe: true, format: 'd' });

t.test('fields are classified by their declarations', async (t) => {
  const { root } = await createChecks(t, {
    Safe,
    Unsafe: uint(4, 'Unsafe'),
    Constant: uint(8, 'Constant', { safe: true, access: 'ro' }),
    Volatile: uint(12, 'Volatile', { safe: true, volatile: true }),
    Count: counter(16, 'Count'),
    Alarm: alarm(20, 'Alarm', { bit: 0 }),
    Fire: strobe(24, 'Fire', { safe: true }),
  });
  const listNames = (predicate) => root.children.filter(predicate).map(({ name }) => name);
  t.strictSame(listNames(isStaticField), ['Safe', 'Unsafe', 'Constant']);
  t.strictSame(listNames(isSafeSetting), ['Safe']);
});

t.test('raw bits decode to the type of the field', async (t) => {
  const { root } = await createChecks(t, {
    Signed: int(0, 'Signed'),
    Word: uint(4, 'Word'),
    Wide: uint(8, 'Wide', { bits: 64 }),
  });
  t.equal(decodeRaw(root.Signed, 0xffff_ffffn), -1);
  t.equal(decodeRaw(root.Word, 1n), 1);
  t.equal(decodeRaw(root.Wide, 2n ** 63n + 1n), 2n ** 63n + 1n);
});

t.test('patterns are truncated to the field, and invalid ones are omitted', async (t) => {
  const { root } = await createChecks(t, {
    Byte: uint(0, 'Byte', { bits: 8 }),
    Limited: uint(4, 'Limited', { bits: 8, max: 9 }),
  });
  t.strictSame(getValidValues(root.Byte, [-1n, 0x101n]), [0xff, 1]);
  t.strictSame(getValidValues(root.Limited, [9n, 10n]), [9]);
});

t.test('preserveFields restores the values after a failure', async (t) => {
  const check = await createChecks(t, { Safe });
  const field = check.root.Safe;
  await field.set(3);
  await t.rejects(
    preserveFields(check, [field], () => field.set(4).then(() => Promise.reject(new Error('Failed')))),
    /Failed/,
  );
  t.equal(await field.get(), 3);
});

t.test('writeAndVerifyField reports the values of a read-back mismatch', async (t) => {
  const check = await createChecks(t, { Safe }, { Model: UnconnectedModel });
  t.hasStrict(await captureError(writeAndVerifyField(check, check.root.Safe, 5)), { expected: '5', seen: '0' });
});

t.test('a block with a non-zero register is connected, with no write', async (t) => {
  const check = await createChecks(t, { Safe, Id: uint(4, 'Id', { reset: 1 }) }, { readOnly: true });
  await t.resolves(verifyBlockIsConnected(check, check.root));
});

t.test('a block that stores a value is connected, and the value is restored', async (t) => {
  const check = await createChecks(t, { Safe });
  await verifyBlockIsConnected(check, check.root);
  t.equal(await check.root.Safe.get(), 0);
});

t.test('a block that stores nothing fails', async (t) => {
  const check = await createChecks(t, { Safe }, { Model: UnconnectedModel });
  await t.rejects(verifyBlockIsConnected(check, check.root), /in a block that reads only zeros/);
});

t.test('the test is skipped if a block of zeros cannot be written', async (t) => {
  for (const check of [
    await createChecks(t, { Unsafe: uint(0, 'Unsafe') }),
    await createChecks(t, { Safe }, { readOnly: true }),
  ])
    t.type(await captureError(verifyBlockIsConnected(check, check.root)), Skipped);
});

t.test('raw bits decode to every element of a packed array', async (t) => {
  const { root } = await createChecks(t, { Bytes: uint(0, 'Bytes', { bits: 8, length: 3 }) });
  t.strictSame(decodeRaw(root.Bytes, 5n), [5, 5, 5]);
});

t.test('writeAndVerifyField fails if the write is refused, even if the field has the value', async (t) => {
  const check = await createChecks(t, { Safe }, { readOnly: true });
  await t.rejects(writeAndVerifyField(check, check.root.Safe, 0), { kind: 'refused' });
});

t.test('the test is skipped if the safe field rejects both non-zero patterns', async (t) => {
  const check = await createChecks(t, { Safe: uint(0, 'Safe', { safe: true, max: 0 }) });
  await t.rejects(verifyBlockIsConnected(check, check.root), { message: /^A reads only zeros/ });
});
