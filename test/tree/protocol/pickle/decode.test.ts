import t from 'tap';
import { decodePickle } from '../../../../tree/protocol/pickle/decode.ts';
import { PyFrozenSet, PyGlobal, PyObject, PyOrderedDict, PyTuple } from '../../../../tree/protocol/pickle/values.ts';
import { assemblePickle } from '../../../support/pickles.ts';

const decodeSource = (source) => decodePickle(assemblePickle(source));
const GLOBAL = "'m' 'C' STACK_GLOBAL";
const callable = new PyGlobal('m', 'C');
const createObject = (members) => Object.assign(new PyObject(callable, []), members);

const VALUES = [
  ['FRAME 0200000000000000 NONE', null],
  ['BININT ffffffff', -1n],
  ['BININT2 ffff', 65535n],
  ['LONG1 00', 0n],
  ['LONG1 05 00000000ff', -(2n ** 32n)],
  ['LONG4 0d000000 ffffffffffffffffffffffff00', 2n ** 96n - 1n],
  ['BINFLOAT 3ff0000000000000', 1],
  ['BINUNICODE8 0100000000000000 61', 'a'],
  ['BINBYTES8 0100000000000000 61', Uint8Array.of(0x61)],
  ['BYTEARRAY8 0100000000000000 61', Uint8Array.of(0x61)],
  ["'builtins' 'bytearray' STACK_GLOBAL SHORT_BINBYTES 01 61 TUPLE1 REDUCE", Uint8Array.of(0x61)],
  ["'builtins' 'bytearray' STACK_GLOBAL EMPTY_TUPLE REDUCE", new Uint8Array()],
  [
    "'builtins' 'bytearray' STACK_GLOBAL BININT ffffff7f TUPLE1 REDUCE",
    new PyObject(new PyGlobal('builtins', 'bytearray'), [2n ** 31n - 1n]),
  ],
  ['NONE NEWTRUE NEWFALSE TUPLE3', new PyTuple([null, true, false])],
  ['EMPTY_LIST NONE APPEND MARK NEWTRUE APPENDS', [null, true]],
  ["EMPTY_DICT '__proto__' NONE SETITEM", new Map([['__proto__', null]])],
  ["MARK 'a' FROZENSET", new PyFrozenSet(['a'])],
  [
    "'collections' 'OrderedDict' STACK_GLOBAL EMPTY_TUPLE REDUCE 'a' NONE SETITEM EMPTY_DICT BUILD",
    new PyOrderedDict([['a', null]]),
  ],
  ["'a' MEMOIZE POP MARK NONE POP_MARK LONG_BINGET 00000000", 'a'],
  [`${GLOBAL} EMPTY_TUPLE NEWOBJ NONE BUILD`, new PyObject(callable, [], null, true)],
  [`${GLOBAL} EMPTY_TUPLE EMPTY_DICT NEWOBJ_EX`, createObject({ isNewObject: true, kwargs: new Map() })],
  [
    `${GLOBAL} EMPTY_TUPLE REDUCE NONE APPEND 'a' NONE SETITEM`,
    createObject({ listItems: [null], dictItems: new Map([['a', null]]) }),
  ],
  [
    `${GLOBAL} EMPTY_TUPLE REDUCE NONE TUPLE1 REDUCE`,
    new PyObject(new PyGlobal('operator', 'call'), [createObject({}), null]),
  ],
];

for (const [source, expected] of VALUES)
  t.test(`decodes ${source}`, async (t) => t.strictSame(decodeSource(source), expected));

const ERRORS = [
  ['', /STOP requires one value/],
  ['NONE NONE', /STOP requires one value/],
  ['MARK NONE', /no open MARK/],
  ['NONE STOP', /trailing data follows the STOP opcode/],
  ['NONE 63', /at byte 3: opcode 0x63 is not supported/],
  ['BINBYTES8 ffffffffffffffff', /truncated at 12 bytes/],
  ['FRAME 0300000000000000 NONE', /truncated/],
  ['NONE MARK POP', /stack underflow/],
  ['NONE TUPLE2', /stack underflow/],
  ['TUPLE', /there is no open MARK/],
  ['NONE MEMOIZE BINGET 01', /memo entry 1 is not defined/],
  ['NONE MEMOIZE MEMOIZE', /memo has more entries/],
  ['EMPTY_DICT NONE APPEND', /APPEND requires a list/],
  ['EMPTY_LIST NONE NONE SETITEM', /SETITEM requires a dict/],
  ['EMPTY_DICT MARK NONE SETITEMS', /key without a value/],
  ['MARK FROZENSET MARK ADDITEMS', /ADDITEMS requires a set/],
  ["'m' NONE STACK_GLOBAL", /requires two strings/],
  [`${GLOBAL} EMPTY_LIST REDUCE`, /must be a tuple/],
  ['NONE EMPTY_TUPLE REDUCE', /REDUCE requires a global/],
  ['NONE EMPTY_TUPLE NEWOBJ', /NEWOBJ requires a global/],
  [`${GLOBAL} EMPTY_TUPLE NONE NEWOBJ_EX`, /must be a dict/],
  ['EMPTY_DICT NONE BUILD', /BUILD requires an object/],
];

for (const [source, message] of ERRORS)
  t.test(`rejects "${source}"`, async (t) => t.throws(() => decodeSource(source), { kind: 'input', message }));

t.test('only protocols 4 and 5 are accepted', async (t) => {
  const decodeProtocol = (protocol) => decodePickle(Uint8Array.of(0x80, protocol, 0x4e, 0x2e));
  t.equal(decodeProtocol(5), null);
  t.throws(() => decodeProtocol(3), /must be 4 or 5; received 3/);
  t.throws(() => decodeProtocol(6), /received 6/);
  t.throws(() => decodePickle(Buffer.from('null\n')), /not a pickle/);
  t.throws(() => decodePickle(new Uint8Array()), /not a pickle/);
});

t.test('decoded bytes do not alias the message', async (t) => {
  const message = assemblePickle('SHORT_BINBYTES 01 61');
  const bytes = decodePickle(message);
  message.fill(0);
  t.strictSame(bytes, Uint8Array.of(0x61));
});
