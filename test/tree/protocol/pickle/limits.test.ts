import t from 'tap';
import { decodePickle, encodePickle, NdArray } from '../../../../tree/protocol/pickle/index.ts';
import { measureScalar } from '../../../../tree/protocol/pickle/limits.ts';
import { assemblePickle } from '../../../support/pickles.ts';

const LONG_KEYS = ['a', 'b'].map((character) => character.repeat(16_384));

/** Each row has a limit, its smallest value that accepts the message, the message, and the error for a smaller value. */
const BOUNDARIES = [
  ['maxBytes', 4, assemblePickle('NONE'), /3 bytes\./],
  [
    'maxBytes',
    40,
    assemblePickle(`'0123456789' MEMOIZE ${'BINGET 00 POP '.repeat(4)}`),
    /39 bytes when its memo references are expanded/,
  ],
  ['maxItems', 3, assemblePickle('NONE POP NONE POP NONE'), /2 values\./],
  ['maxObjects', 3, encodePickle([[], new Uint8Array(), 'text']), /2 objects/],
  ['maxIntegerBytes', 9, encodePickle(2n ** 64n), /8 bytes in an integer/],
  [
    'maxKeyComparisons',
    3,
    encodePickle(
      new Map([
        [1n, null],
        [2.5, null],
        [3n, null],
        ['text', null],
      ]),
    ),
    /2 worst-case comparisons/,
  ],
  ['maxKeyComparisons', 1025, encodePickle(new Set(LONG_KEYS)), /1024 worst-case comparisons/],
];

for (const [name, limit, message, error] of BOUNDARIES) {
  t.test(`${name} of ${limit} accepts a message that ${limit - 1} rejects`, async (t) => {
    t.doesNotThrow(() => decodePickle(message, { [name]: limit }));
    t.throws(() => decodePickle(message, { [name]: limit - 1 }), { kind: 'input', message: error });
  });
}

t.test('open marks are rejected before the end of the message', async (t) => {
  t.throws(() => decodePickle(assemblePickle(`${'MARK '.repeat(201)} ff`)), /100 levels of nesting/);
});

t.test("an array's elements and an empty array's rows count as values", async (t) => {
  t.throws(
    () => decodePickle(encodePickle(new NdArray('u1', [200], Array(200).fill(0))), { maxItems: 199 }),
    /199 values\./,
  );
  t.throws(() => decodePickle(encodePickle(new NdArray('u1', [2 ** 30, 0], []))), /4194304 values\./);
});

t.test('only strings and integers wider than 64 bits have a size', async (t) => {
  t.strictSame(['abc', 2n ** 64n - 1n, 2n ** 64n, -(2n ** 127n), 1.5, null].map(measureScalar), [3, 0, 8, 16, 0, 0]);
});
