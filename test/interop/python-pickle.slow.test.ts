import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import * as fc from 'fast-check';
import t from 'tap';
import { decodePickle, encodePickle, PyGlobal, PyObject } from '../../tree/protocol/pickle/index.ts';
import { needsRogue, projectDirectory, roguePython } from '../support/paths.ts';
import { describeValue, graphValues, ndArrays, nestedValues } from '../support/pickles.ts';
import { SEED } from '../support/seeded.ts';

const needsPython = { skip: spawnSync('python3', ['--version']).status !== 0 && 'python3 is not installed' };
const SAMPLE_COUNT = Number(process.env.SCAMP_PICKLE_SAMPLES ?? 200);

const decodeHex = (hex) => decodePickle(Buffer.from(hex, 'hex'));
const runPython = (python, args, input?) => execFileSync(python, args, { input, encoding: 'utf8', maxBuffer: 2 ** 30 });

/** Asserts that Python loads each sample as an equal value, and that Python's pickles of that value decode to the sample. */
async function assertPythonAgrees(t, python, arbitrary) {
  const values = await fc.sample(arbitrary, { seed: SEED, numRuns: SAMPLE_COUNT });
  const input = JSON.stringify(values.map((value) => encodePickle(value).toString('hex')));
  const results = JSON.parse(runPython(python, [join(projectDirectory, 'test/interop/python_pickle.py')], input));
  const mismatches = values.flatMap((value, index) => {
    const { description, pickles, scalars } = results[index];
    const expected = describeValue(value);
    return [
      { source: 'loads', actual: description, expected },
      ...pickles.map((source) => ({ source, actual: describeValue(decodeHex(source)), expected })),
      ...scalars.map((source) => ({
        source,
        actual: describeValue(decodeHex(source)),
        expected: describeValue(value.values[0]),
      })),
    ].filter((comparison) => JSON.stringify(comparison.actual) !== JSON.stringify(comparison.expected));
  });
  t.strictSame(mismatches.slice(0, 3), []);
}

t.test('nested values agree with Python in both directions', needsPython, async (t) =>
  assertPythonAgrees(t, 'python3', nestedValues),
);

t.test('shared and cyclic references agree with Python in both directions', needsPython, async (t) =>
  assertPythonAgrees(t, 'python3', graphValues),
);

t.test('arrays and scalars agree with numpy in each byte order and memory layout', needsRogue, async (t) =>
  assertPythonAgrees(t, roguePython, ndArrays),
);

const IMPORTS = 'import collections, datetime, decimal, fractions, http, pathlib, pickle, re, sys, uuid';

/** Asserts that each of `expressions` decodes to an opaque object whose encoding Python loads with the same repr. */
function assertOpaqueRoundTrip(t, python, imports, expressions) {
  const list = `[${expressions.join(', ')}]`;
  const objects = decodeHex(runPython(python, ['-c', `${imports}; print(pickle.dumps(${list}, 5).hex(), end="")`]));
  t.strictSame(
    expressions.filter((_, index) => !(objects[index] instanceof PyObject)),
    [],
  );
  const program = `${imports}; print(pickle.loads(sys.stdin.buffer.read()), ${list}, sep="\\0", end="")`;
  const reprs = runPython(python, ['-c', program], encodePickle(objects)).split('\0');
  t.equal(reprs[0], reprs[1]);
}

t.test("objects of Python's standard library stay opaque and lose no data", needsPython, async (t) =>
  assertOpaqueRoundTrip(t, 'python3', IMPORTS, [
    'ValueError("bad", 3)',
    '1+2j',
    'range(1, 9, 2)',
    'collections.deque([1, 2], 5)',
    'collections.defaultdict(list, a=[1])',
    'datetime.datetime(2027, 1, 8, tzinfo=datetime.timezone.utc)',
    'decimal.Decimal("1.5")',
    'fractions.Fraction(1, 3)',
    'http.HTTPStatus.OK',
    'pathlib.PurePosixPath("/a")',
    're.compile("a+")',
    'uuid.UUID(int=5)',
  ]),
);

t.test('numpy arrays of other dtypes stay opaque and lose no data', needsRogue, async (t) =>
  assertOpaqueRoundTrip(t, roguePython, 'import numpy, pickle, sys', [
    'numpy.array([1j])',
    'numpy.array(["ab", "c"])',
    'numpy.array([None, 1], object)',
    'numpy.zeros(2, "u4,f8")',
    'numpy.complex64(1j)',
  ]),
);

t.test('a call that would run a program is returned as data', needsPython, async (t) => {
  const program =
    'import os, pickle\nclass A:\n  def __reduce__(self): return os.system, ("exit 1",)\nprint(pickle.dumps(A(), 4).hex(), end="")';
  t.strictSame(
    decodeHex(runPython('python3', ['-c', program])),
    new PyObject(new PyGlobal('posix', 'system'), ['exit 1']),
  );
});
