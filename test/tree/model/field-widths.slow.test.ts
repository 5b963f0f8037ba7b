// Each field type works at each width that a map accepts, and a map rejects the other widths.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import t from 'tap';
import { bool, choice, counter, device, fixed, float, int, loadConfig, open, saveConfig, text, uint } from 'scamp';
import { Registers } from '../../../tree/emulation/registers.ts';
import { getCountDelta, isSaturated } from '../../../tree/model/rate.ts';
import { createMemoryLink } from '../../support/memory.ts';
import { forAll } from '../../support/seeded.ts';

const MAX_BITS = 65_536;
const directory = t.testdir();
const configFile = join(directory, 'config.yml');

function writeMap(nodes): string {
  const file = join(directory, 'map.yml');
  writeFileSync(file, JSON.stringify({ name: 'Board', nodes }));
  return file;
}

const BUILDERS = { uint, int, bool, fixed, float, string: text };

function createMap(language, { type, strideBits, ...rest }) {
  if (language === 'YAML') return writeMap({ Field: { offset: 0, type, strideBits, ...rest } });
  const options = { ...rest, stride: strideBits };
  return device('', { Field: type === 'enum' ? choice(0, '', rest.enum, options) : BUILDERS[type](0, '', options) });
}

const EDGE_WIDTHS = [1, 31, 32, 33, 52, 53, 54, 63, 64, 65, 1023, 1024, MAX_BITS];
const generateWidths = (maxBits) =>
  fc.oneof(
    fc.constantFrom(...EDGE_WIDTHS.filter((bits) => bits <= maxBits)),
    fc.integer({ min: 1, max: Math.min(maxBits, 130) }),
  );
const getMask = (bits) => (1n << BigInt(bits)) - 1n;
const toInteger = (bits, integer) => (bits > 53 ? integer : Number(integer));
/** All ones, the top bit alone, and a repeated random pattern. */
const generateRawValues = (bits) =>
  fc.oneof(
    fc.constantFrom(getMask(bits), 1n << BigInt(bits - 1)),
    fc.bigInt(0n, getMask(67)).map((pattern) => BigInt.asUintN(bits, (pattern * getMask(bits + 67)) / getMask(67))),
  );
const bytesToRaw = (bytes) => Array.from<number>(bytes).reduceRight((raw, byte) => (raw << 8n) | BigInt(byte), 0n);

/** For each type: its options, and values with the raw bits that they must have. */
const generateIntegerCases = (type, interpret) =>
  generateWidths(MAX_BITS).map((bits) => ({
    options: { type, bits },
    elements: generateRawValues(bits).map((raw) => ({ raw, value: toInteger(bits, interpret(bits, raw)) })),
  }));
const TYPES = {
  uint: generateIntegerCases('uint', (bits, raw) => BigInt.asUintN(bits, raw)),
  int: generateIntegerCases('int', (bits, raw) => BigInt.asIntN(bits, raw)),
  bool: generateWidths(MAX_BITS).map((bits) => ({
    options: { type: 'bool', bits },
    elements: fc.boolean().map((value) => ({ raw: BigInt(value), value })),
  })),
  enum: generateWidths(MAX_BITS).map((bits) => {
    const maxCode = getMask(Math.min(bits, 53));
    return {
      options: { type: 'enum', bits, enum: { 0: 'First', [Number(maxCode)]: 'Last' } },
      elements: fc.constantFrom({ raw: 0n, value: 'First' }, { raw: maxCode, value: 'Last' }),
    };
  }),
  fixed: fc.tuple(generateWidths(53), fc.nat(53), fc.boolean()).map(([bits, fraction, signed]) => ({
    options: { type: 'fixed', bits, fraction, signed },
    elements: generateRawValues(bits).map((raw) => ({
      raw,
      value: Number(signed ? BigInt.asIntN(bits, raw) : raw) / 2 ** fraction,
    })),
  })),
  float: fc.constantFrom(32, 64).map((bits) => ({
    options: { type: 'float', bits },
    elements: (bits === 32 ? fc.float : fc.double)({ noNaN: true, noDefaultInfinity: true }).map((value) => ({
      raw: bytesToRaw(new Uint8Array((bits === 32 ? Float32Array.of(value) : Float64Array.of(value)).buffer)),
      value,
    })),
  })),
  string: generateWidths(MAX_BITS).map((width) => {
    const byteCount = Math.ceil(width / 8);
    const fitting = fc.constantFrom('', 'x', 'µ', 'a'.repeat(byteCount), '7'.repeat(byteCount));
    return {
      options: { type: 'string', bits: 8 * byteCount },
      elements: fitting
        .filter((value) => Buffer.byteLength(value) <= byteCount)
        .map((value) => ({ raw: bytesToRaw(Buffer.from(value)), value })),
    };
  }),
};

type TypedValues = { options: { bits: number }; elements: fc.Arbitrary<unknown> };

const generatePositionedFields = (types: fc.Arbitrary<TypedValues>) =>
  fc
    .tuple(types, fc.nat(70), fc.constantFrom(undefined, undefined, 1, 3), fc.nat(70))
    .chain(([{ options, elements }, bit, length, gapBits]) =>
      fc.record({
        options: fc.constant({
          ...options,
          bit,
          length,
          strideBits: length && Math.min(MAX_BITS, options.bits + gapBits),
        }),
        elements: fc.array(elements, { minLength: length ?? 1, maxLength: length ?? 1 }),
      }),
    );

for (const [type, types] of Object.entries(TYPES)) {
  t.test(`a ${type} sets exactly its bits, and survives a read and a configuration file`, async (t) => {
    const check = async ({ options, elements }, language, background) => {
      const { bit, bits, length, strideBits = 0 } = options;
      const wordCount = Math.ceil((bit + elements.length * (strideBits || bits)) / 32) + 1;
      const link = createMemoryLink(
        Object.fromEntries(Array.from({ length: wordCount }, (_, index) => [4 * index, background])),
      );
      const readMemory = () =>
        BigInt(`0x${Buffer.from(Uint32Array.from(link.words.values()).buffer).reverse().toString('hex')}`);
      const expectedMemory = elements.reduce((memory, { raw }, index) => {
        const shift = BigInt(bit + index * strideBits);
        return (memory & ~(getMask(bits) << shift)) | (raw << shift);
      }, readMemory());
      const expectedValue = length ? elements.map(({ value }) => value) : elements[0].value;

      await using root = await open({ board: createMap(language, options), link });
      await root.node('Field').set(expectedValue);
      assert(readMemory() === expectedMemory, 'the bits after set');
      assert.deepEqual(await root.node('Field').get(), expectedValue);
      if (length) assert.equal(await root.node(`Field[${length - 1}]`).get(), expectedValue.at(-1));

      await saveConfig(root, configFile, { overwrite: true });
      for (const address of link.words.keys()) link.words.set(address, background);
      await loadConfig(root, configFile);
      assert(readMemory() === expectedMemory, 'the bits after loadConfig');
    };
    await t.resolves(
      forAll([generatePositionedFields(types), fc.constantFrom('YAML', 'TypeScript'), fc.nat(2 ** 32 - 1)], check, 40),
    );
  });

  t.test(`an emulated ${type} starts at the reset value of its YAML map`, async (t) => {
    const check = async ({ options, elements: [{ value }] }) => {
      const reset = Object.is(value, -0) ? '-0.0' : String(value);
      await using root = await open({ board: createMap('YAML', { ...options, reset }), sim: true });
      assert.deepEqual(await root.node('Field').get(), options.length ? Array(options.length).fill(value) : value);
    };
    await t.resolves(forAll([generatePositionedFields(types)], check, 15));
  });
}

t.test('an integer rejects the first value beyond each limit, and the error abbreviates the range', async (t) => {
  const check = async (bits, type) => {
    await using root = await open({ board: createMap('TypeScript', { type, bits } as never), sim: true });
    const min = type === 'int' ? -(1n << BigInt(bits - 1)) : 0n;
    for (const value of [min - 1n, min + (1n << BigInt(bits))]) {
      await assert.rejects(root.node('Field').set(value), {
        kind: 'input',
        message: /from .{1,50} to .{1,50}; received/,
      });
    }
  };
  await t.resolves(forAll([generateWidths(MAX_BITS), fc.constantFrom('uint', 'int')], check, 60));
});

t.test('a scaled value reads and sets an integer of up to 1023 bits', async (t) => {
  const check = async (bits) => {
    const board = writeMap({ Raw: { offset: 0, bit: 3, bits }, Scaled: { from: 'Raw', scale: 0.25 } });
    await using root = await open({ board, sim: true });
    await root.node('Scaled').set(2 ** (bits - 3));
    assert.equal(await root.node('Raw').get(), toInteger(bits, 1n << BigInt(bits - 1)));
    assert.equal(await root.node('Scaled').get(), 2 ** (bits - 3));
  };
  await t.resolves(forAll([generateWidths(1023)], check, 40));
  const tooWide = writeMap({ Raw: { offset: 0, bits: 1024 }, Scaled: { from: 'Raw', scale: 2 } });
  await t.rejects(open({ board: tooWide, sim: true }), /at most 1023 bits; Raw has 1024/);
});

t.test('a counter of any width wraps and saturates at its maximum', async (t) => {
  const check = (bits) => {
    const top = getMask(bits);
    const convert = (integer) => toInteger(bits, integer);
    const wrapping = { kind: 'field', description: '', counter: 'wraps', bits } as const;
    assert.equal(getCountDelta(wrapping, convert(top - 1n), convert(1n)), 3);
    assert.equal(getCountDelta(wrapping, convert(2n), convert(1n)), undefined);
    const saturating = { ...wrapping, counter: 'saturates' } as const;
    assert.equal(isSaturated(saturating, convert(top)), true);
    assert.equal(isSaturated(saturating, convert(top - 1n)), false);
    const field = new Registers(device('', { Count: counter(0, '', { bits, saturates: true }) }))
      .getBlock()
      .getField('Count');
    field.put(top + 2n);
    assert.equal(field.getValue(), convert(top));
  };
  await t.resolves(forAll([generateWidths(MAX_BITS).filter((bits) => bits > 2)], check));
});

t.test('an array of error counters is a finding only while an element is not 0', async (t) => {
  const link = createMemoryLink();
  await using root = await open({
    board: writeMap({ Errors: { offset: 0, bits: 60, length: 2, kind: 'errorCounter' } }),
    link,
  });
  t.equal((await root.health())[0].severity, 'ok');
  link.words.set(8, 1);
  t.equal((await root.health())[0].severity, 'warning');
});

for (const [options, expectedMessage] of [
  [{ type: 'uint', bits: 0 }, /bits/],
  [{ type: 'uint', bits: MAX_BITS + 1 }, /65536/],
  [{ type: 'float', bits: 16 }, /Field of type float must have 32 or 64 bits; received 16/],
  [{ type: 'string', bits: 12 }, /a multiple of 8 bits; received 12/],
  [{ type: 'fixed', bits: 54, fraction: 4 }, /at most 53 bits; received 54/],
  [{ type: 'enum', bits: 2, enum: { 4: 'Four' } }, /codes are 0 to 3; received 4/],
  [{ type: 'enum', bits: 64, enum: { [2 ** 53]: 'Inexact' } }, /codes are 0 to 9007199254740991/],
  [{ type: 'uint', bits: 8, max: 256 }, /The max of Field must be/],
  [{ type: 'uint', bits: 8, length: 2, strideBits: 7 }, /at least 8 bits; received 7/],
  [{ type: 'uint', bits: MAX_BITS, length: 2000 }, /at most 4000000 words/],
] as const) {
  for (const language of ['YAML', 'TypeScript']) {
    t.test(`a ${language} map rejects ${JSON.stringify(options)}`, (t) =>
      t.rejects(async () => open({ board: createMap(language, options as never), sim: true }), expectedMessage),
    );
  }
}
