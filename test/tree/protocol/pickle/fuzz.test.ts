import * as fc from 'fast-check';
import t from 'tap';
import { InputError } from '../../../../tree/base/errors.ts';
import { decodePickle, encodePickle } from '../../../../tree/protocol/pickle/index.ts';
import * as opcodes from '../../../../tree/protocol/pickle/opcodes.ts';
import { assemblePickle, graphValues, ndArrays, nestedValues } from '../../../support/pickles.ts';
import { createRandomIntegers, SEED } from '../../../support/seeded.ts';

const RUN_COUNT = Number(process.env.SCAMP_PICKLE_FUZZ_RUNS ?? 20_000);
const seed = Number(process.env.SCAMP_PICKLE_FUZZ_SEED ?? SEED);
const getRandomInteger = createRandomIntegers(seed);
const pickItem = (items) => items[getRandomInteger(items.length)];

/** Bounds that detect unbounded work on an input of at most MAX_INPUT_BYTES. They are far above the normal cost. */
const MAX_CPU_MICROSECONDS = 1_000_000;
const MAX_MEMORY_GROWTH_KIB = 512 * 1024;
const MAX_INPUT_BYTES = 8192;

const OPCODES = Object.values(opcodes);
const DTYPE = "'numpy' 'dtype' STACK_GLOBAL 'u2' TUPLE1 REDUCE BININT1 03 '>' TUPLE2 BUILD";

/** Messages with the opcodes and calls that Python emits and the encoder does not. */
const PYTHON_MESSAGES = [
  `'numpy._core.numeric' '_frombuffer' STACK_GLOBAL MARK BYTEARRAY8 0400000000000000 01020304 ${DTYPE} BININT1 02 BININT1 01 TUPLE2 'K' BININT1 01 BININT1 00 TUPLE2 TUPLE REDUCE`,
  `'numpy._core.multiarray' 'scalar' STACK_GLOBAL ${DTYPE} SHORT_BINBYTES 02 0102 TUPLE2 REDUCE`,
  "FRAME 0400000000000000 'm' MEMOIZE BINGET 00 STACK_GLOBAL MEMOIZE EMPTY_TUPLE EMPTY_DICT NEWOBJ_EX MEMOIZE BINGET 01 APPEND NONE BINGET 02 SETITEM",
  'EMPTY_LIST MEMOIZE BINGET 00 TUPLE2 MEMOIZE BINGET 01 TUPLE2 MEMOIZE LONG_BINGET 02000000 TUPLE2',
].map(assemblePickle);

const samples = await fc.sample(fc.oneof(nestedValues, graphValues, ndArrays), { seed, numRuns: 120 });
const corpus = [...samples.map((value) => encodePickle(value)), ...PYTHON_MESSAGES];

function pickSlice(bytes) {
  const start = getRandomInteger(bytes.length);
  return bytes.subarray(start, start + 1 + getRandomInteger(40));
}

/** Each function returns the bytes to insert in `message`. */
const INSERTIONS = [
  () => Buffer.alloc(0),
  () => Buffer.of(getRandomInteger(256)),
  () => Buffer.of(pickItem(OPCODES)),
  () => Buffer.of(opcodes.BINGET, getRandomInteger(4)),
  () => Buffer.alloc(pickItem([1, 4, 8]), pickItem([0, 0x7f, 0x80, 0xff])),
  () => pickSlice(pickItem(corpus)),
  () => pickItem(corpus).subarray(2, -1),
  (message) => Buffer.concat(Array(1 + getRandomInteger(120)).fill(pickSlice(message))),
];

function mutateMessage(message) {
  const start = getRandomInteger(message.length);
  const end = start + pickItem([0, 1, 1, getRandomInteger(16)]);
  return Buffer.concat([message.subarray(0, start), pickItem(INSERTIONS)(message), message.subarray(end)]).subarray(
    0,
    MAX_INPUT_BYTES,
  );
}

/** Returns whether `message` decodes. Throws if the decoder or the encoder of its value throws anything but an InputError. */
function tryMessage(message) {
  try {
    encodePickle(decodePickle(message));
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw new Error(`Unexpected error for the message ${message.toString('hex')}`, { cause: error });
  }
}

t.test('a mutated message decodes or throws an InputError, in bounded time and memory', async (t) => {
  const initialMemory = process.resourceUsage().maxRSS;
  let decodedCount = 0;
  let maxMicroseconds = 0;
  for (let run = 0; run < RUN_COUNT; run++) {
    let message = pickItem(corpus);
    for (let count = pickItem([1, 1, 2, 4]); count > 0; count--) message = mutateMessage(message);
    const start = process.threadCpuUsage();
    const isDecoded = tryMessage(message);
    const { user, system } = process.threadCpuUsage(start);
    maxMicroseconds = Math.max(maxMicroseconds, user + system);
    if (!isDecoded) continue;
    decodedCount++;
    // Valid mutants join the corpus, so that mutations accumulate.
    corpus[corpus.length < 5000 ? corpus.length : 1000 + getRandomInteger(4000)] = message;
  }
  const memoryGrowth = process.resourceUsage().maxRSS - initialMemory;
  t.ok(
    decodedCount > RUN_COUNT / 20 && decodedCount < RUN_COUNT / 2,
    `${decodedCount} of ${RUN_COUNT} messages decode`,
  );
  t.ok(maxMicroseconds < MAX_CPU_MICROSECONDS, `the maximum CPU time is ${maxMicroseconds} µs`);
  t.ok(memoryGrowth < MAX_MEMORY_GROWTH_KIB, `peak memory grows by ${memoryGrowth} KiB`);
});

t.test('every proper prefix of a message is rejected', async (t) => {
  const prefixes = PYTHON_MESSAGES.flatMap((message) =>
    Array.from(message, (_, length) => message.subarray(0, length)),
  );
  t.ok(PYTHON_MESSAGES.every(tryMessage));
  t.strictSame(prefixes.filter(tryMessage), []);
});
