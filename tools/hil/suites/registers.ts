// Tests generated from a register map. They write only the fields that it declares safe.
import { readNodesOrThrow, listSettings } from '../../../tree/config/index.ts';
import { getValueWidth } from '../../../tree/model/bit-order.ts';
import { type BitField, extractRaw } from '../../../tree/model/codec.ts';
import type { Node } from '../../../tree/model/index.ts';
import type { Bench, BenchBoard } from '../bench.ts';
import { type Checks, AssertionFailure } from '../../../devices/regression/checks.ts';
import {
  decodeRaw,
  getValidValues,
  isField,
  isSafeSetting,
  isStaticField,
  listWordAddresses,
  preserveFields,
  areAllFieldsZero,
  verifyBlockIsConnected,
  writeAndVerifyField,
} from '../../../devices/regression/safe-fields.ts';
import { type Test, addTitlePrefix } from '../../../devices/regression/test.ts';

/** Sets the field to both extremes and to a seeded pattern, and checks that `others` do not change. */
async function verifyWriteIsolation(check: Checks, field: Node, others: readonly Node[], seed: number): Promise<void> {
  const pattern = BigInt(Math.imul(seed + field.info.address!, 0x9e37_79b1) >>> 0);
  for (const value of getValidValues(field, [0n, -1n, pattern])) {
    await check.assertUnchanged(others, `after a write of ${field.path}`, () => field.set(value));
  }
}

/** Each iteration sets a field to all ones or all zeros from one bit of its index, so every pair differs at least once. */
async function verifyNoAddressAliasing(check: Checks, safe: readonly Node[], others: readonly Node[]): Promise<void> {
  for (let iteration = 0; iteration < 2 * Math.log2(safe.length + 1); iteration++) {
    const assignments = safe.flatMap((field, index) =>
      getValidValues(field, [-BigInt(((index >> (iteration >> 1)) ^ iteration) & 1)]).map(
        (value) => [field, value] as const,
      ),
    );
    check.signal?.throwIfAborted();
    // The first two iterations already write both extremes to every safe field.
    await check.assertUnchanged(iteration < 2 ? others : [], 'after writes to other addresses', () =>
      check.root.setAll(assignments),
    );
    const readings = await readNodesOrThrow(
      check.root,
      assignments.map(([field]) => field),
    );
    assignments.forEach(([field, value], index) =>
      check.assertSameValue(field, readings[index].value!, value, 'after writes to other addresses'),
    );
  }
}

function createRegisterTests({ node: board, identity }: BenchBoard, { seed, options, absent, scale }: Bench): Test[] {
  const nodes = absent.filterPresentNodes(board.find('**')).filter(({ info }) => !info.unavailable);
  const fields = absent.filterPresentNodes(board.values().filter(isField));
  const settings = absent.filterPresentNodes(listSettings(board).filter(isStaticField));
  const safe = nodes.filter(isSafeSetting);
  const strobes = nodes.filter(({ info }) => info.safe && info.effect === 'strobe');
  const fieldsWithResetValue = fields.filter(
    (node) => isStaticField(node) && node.info.reset !== undefined && (options.fresh || node.info.access === 'ro'),
  );
  const skip = safe.length === 0 && 'the map declares no field safe';
  const isSafe = new Set(safe);
  const settingsByWord = new Map<number, Node[]>();
  for (const setting of safe.length > 0 ? settings : []) {
    for (const address of listWordAddresses(setting)) settingsByWord.getOrInsert(address, []).push(setting);
  }
  const listSameWordFields = (field: Node): Node[] =>
    [...new Set(listWordAddresses(field).flatMap((address) => settingsByWord.get(address) ?? []))].filter(
      (other) => other !== field,
    );
  const forEachSafeField = (operation: (check: Checks, field: Node) => Promise<void>) => async (check: Checks) => {
    for (const field of safe) await preserveFields(check, [field], () => operation(check, field));
  };
  const tests: Test[] = [
    {
      name: 'every register answers',
      async run() {
        // Only a board with a version block is certain to have a non-zero register.
        if ((await areAllFieldsZero(board, fields)) && identity)
          throw new AssertionFailure(board.path || board.name, 'a non-zero register', `0 in all ${fields.length}`);
      },
    },
    {
      name: 'registers have their reset values',
      skip: fieldsWithResetValue.length === 0 && 'the map declares no reset value for a constant field',
      async run(check) {
        for (const { node, value } of await readNodesOrThrow(board, fieldsWithResetValue))
          check.assertSameValue(node, value!, decodeRaw(node, BigInt(node.info.reset!)));
      },
    },
    {
      name: 'no bit is stuck (walking ones and zeros)',
      skip,
      run: forEachSafeField(async (check, field) => {
        for (const value of getValidValues(field, scale.getBitPatterns(getValueWidth(field.info)!)))
          await writeAndVerifyField(check, field, value);
      }),
    },
    {
      name: 'a write leaves its neighbours undisturbed',
      skip,
      run: forEachSafeField((check, field) => verifyWriteIsolation(check, field, listSameWordFields(field), seed)),
    },
    {
      name: 'no address is an alias of another',
      skip,
      run: (check) =>
        preserveFields(check, safe, () =>
          verifyNoAddressAliasing(
            check,
            safe,
            settings.filter((other) => !isSafe.has(other)),
          ),
        ),
    },
    {
      name: 'strobes read 0',
      skip: strobes.length === 0 && 'the map declares no strobe safe',
      async run(check) {
        for (const strobe of strobes) {
          await verifyBlockIsConnected(check, strobe.parent!);
          await (strobe.info.kind === 'command' ? strobe.exec() : strobe.set(1));
          const raw = extractRaw(strobe.info as BitField, Uint32Array.from(await strobe.words()), strobe.info.bit!);
          if (raw) throw new AssertionFailure(strobe.path, '0 after the strobe was written', String(raw));
        }
      },
    },
  ];
  // These entries are always skipped, so that the report lists the blocks and fields that the tests above exclude.
  const absentTests = absent
    .findBlocksUnder(board)
    .filter((block) => block !== board)
    .map((block): Test => ({ ...tests[0], name: addTitlePrefix(block, tests[0].name), nodes: [block] }));
  return [...tests.map((test) => ({ ...test, name: addTitlePrefix(board, test.name), board })), ...absentTests];
}

export const createRegisterSuite = (bench: Bench): Test[] =>
  bench.boards.flatMap((board) => createRegisterTests(board, bench));
