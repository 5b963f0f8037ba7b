import t from 'tap';
import { assertExpansionWithinLimits } from '../../../../tree/protocol/pickle/expansion.ts';
import {
  decodePickle,
  encodePickle,
  NdArray,
  PyGlobal,
  PyObject,
  PyTuple,
} from '../../../../tree/protocol/pickle/index.ts';
import { DEFAULT_LIMITS } from '../../../../tree/protocol/pickle/limits.ts';
import { assemblePickle } from '../../../support/pickles.ts';

const shared = [new Uint8Array(10), new NdArray('u1', [2], [1n, 2n]), new Map([['key', new Set([2n ** 127n])]])];
const value = [shared, new PyTuple([new PyObject(new PyGlobal('m', 'C'), [], shared)])];

for (const [name, limit] of Object.entries({ maxItems: 22, maxBytes: 60, maxDepth: 6 })) {
  t.test(`each reference to a shared value counts toward ${name}`, async (t) => {
    const checkValue = (maximum) =>
      assertExpansionWithinLimits(value, new Set([shared]), { ...DEFAULT_LIMITS, [name]: maximum });
    t.doesNotThrow(() => checkValue(limit));
    t.throws(() => checkValue(limit - 1), { kind: 'input', message: `limit of ${limit - 1} ` });
  });
}

t.test('a message that expands exponentially is rejected', async (t) => {
  let list = [];
  for (let level = 0; level < 60; level++) list = [list, list];
  t.throws(() => decodePickle(encodePickle(list)), /4194304 values when its memo references are expanded/);
});

t.test('nesting without marks is limited', async (t) => {
  t.throws(() => decodePickle(assemblePickle(`NONE ${'TUPLE1 '.repeat(20_000)}`)), /100 levels of nesting/);
});

t.test('at most 4096 cyclic references are accepted', async (t) => {
  const decodeCycles = (count) =>
    decodePickle(assemblePickle(`EMPTY_LIST MEMOIZE MARK ${'BINGET 00 '.repeat(count)} APPENDS`));
  t.equal(decodeCycles(4096).length, 4096);
  t.throws(() => decodeCycles(4097), /4096 cyclic references/);
});

t.test('a complete graph, which has factorially many paths, is rejected', async (t) => {
  const lists = Array.from({ length: 15 }, () => []);
  for (const list of lists) list.push(...lists);
  t.throws(() => decodePickle(encodePickle(lists)), /cyclic references/);
});
