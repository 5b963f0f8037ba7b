// Compares expressions with Python's own results. Binary operators are not parenthesized, so precedence is compared too.
import { spawnSync } from 'node:child_process';
import * as fc from 'fast-check';
import t from 'tap';
import { InputError } from '../../../tree/base/errors.ts';
import { evaluateText } from '../../support/expressions.ts';
import { SEED } from '../../support/seeded.ts';

const PYTHON_PROGRAM = `
import json, sys, warnings
from math import ceil, exp, floor, isfinite as isFinite, log, log2, log10, sqrt
warnings.simplefilter('ignore')
true, false = True, False
def floorDiv(a, b): return a // b
def describe(text):
    try: value = eval(text)
    except (ArithmeticError, TypeError, ValueError): return ['error', '']
    return ['error', ''] if type(value) is complex else [type(value).__name__, str(value)]
print(json.dumps([describe(text) for text in json.load(sys.stdin)]))
`;
const skip = spawnSync('python3', ['--version']).status === 0 ? false : 'python3 is not installed';
const SAMPLE_COUNT = Number(process.env.SCAMP_EXPRESSION_SAMPLES ?? 1000);

const PARSERS = {
  int: BigInt,
  float: (text) => Number(text.replace('inf', 'Infinity')),
  bool: (text) => text === 'True',
  str: String,
  error: () => undefined,
};

function evaluateOrUndefined(text) {
  try {
    return evaluateText(text);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function listMismatches(texts, relativeTolerance = 0) {
  const input = JSON.stringify(texts.map((text) => text.replaceAll('&&', 'and').replaceAll('||', 'or')));
  const { stdout } = spawnSync('python3', ['-c', PYTHON_PROGRAM], { input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  const results = JSON.parse(stdout).map(([type, valueText], index) => ({
    text: texts[index],
    expected: PARSERS[type](valueText),
    actual: evaluateOrUndefined(texts[index]),
  }));
  const isClose = ({ expected, actual }) =>
    typeof expected === 'number' && typeof actual === 'number' && Math.abs(actual / expected - 1) < relativeTolerance;
  return results.filter((result) => !Object.is(result.expected, result.actual) && !isClose(result)).slice(0, 10);
}

const sampleTexts = (arbitrary) => fc.sample(arbitrary, { seed: SEED, numRuns: SAMPLE_COUNT });
const joinParts = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
    .map((texts) => texts.join(''));
const chooseWord = (words) => fc.constantFrom(...words.split(' '));
const formatInteger = (min, max) => fc.integer({ min, max }).map(String);

const integerText = fc.oneof(
  formatInteger(-9, 9),
  fc.bigInt({ min: -(2n ** 130n), max: 2n ** 130n }).map(String),
  chooseWord('true false 0xff 0b101'),
);
const floatText = fc.oneof(
  fc.double().map((value) => `float('${value}')`),
  fc.integer({ min: -9999, max: 9999 }).map((value) => (value / 8).toFixed(3)),
  joinParts(formatInteger(1, 999), 'e', formatInteger(-30, 30)),
  chooseWord("0.0 -0.0 float('nan') float('inf') float('-inf')"),
);
const numberText = fc.oneof(integerText, floatText);

function createExpressionArbitrary(leaf, depth) {
  if (depth === 0) return leaf;
  const operand = fc.oneof(leaf, createExpressionArbitrary(leaf, depth - 1));
  return fc.oneof(
    {
      weight: 6,
      arbitrary: joinParts(operand, ' ', chooseWord('+ - * / % & | ^ >> == != < <= > >= && ||'), ' ', operand),
    },
    joinParts(chooseWord('- + ~'), operand),
    joinParts('(', operand, ' << ', formatInteger(-1, 70), ' & ', leaf, ')'),
    joinParts(chooseWord('( int( float( bool( floor( ceil( round( abs( sqrt( isFinite('), operand, ')'),
    joinParts(chooseWord('min( max( floorDiv('), operand, ', ', operand, ')'),
    joinParts('round(', operand, ', ', formatInteger(-4, 6), ')'),
  );
}

t.test('integer expressions have the results and errors of Python', { skip }, async (t) => {
  const power = joinParts(formatInteger(-9, 9), ' ** ', formatInteger(0, 70));
  t.strictSame(listMismatches(await sampleTexts(createExpressionArbitrary(fc.oneof(integerText, power), 3))), []);
});

t.test('mixed expressions have the results and errors of Python', { skip }, async (t) => {
  t.strictSame(listMismatches(await sampleTexts(createExpressionArbitrary(numberText, 2))), []);
});

t.test('powers and logarithms are within 1e-14 of those of Python', { skip }, async (t) => {
  const exponent = fc.oneof(formatInteger(-20, 20), floatText);
  const calls = fc.oneof(
    joinParts('pow(', numberText, ', ', exponent, ')'),
    joinParts(chooseWord('exp( log( log2( log10('), numberText, ')'),
  );
  t.strictSame(listMismatches(await sampleTexts(calls), 1e-14), []);
});

t.test('format has the results and errors of Python', { skip }, async (t) => {
  const type = fc.oneof(chooseWord(' b d o x X e f g'), joinParts('.', formatInteger(0, 20), chooseWord('e f g')));
  const specification = joinParts(chooseWord('  < > *^'), chooseWord('  + -'), chooseWord('  0 8 012 30'), type);
  const powersOfTen = Array.from({ length: 629 }, (_, index) => `format(1e${index - 320}, '.25e')`);
  t.strictSame(
    listMismatches([
      ...(await sampleTexts(joinParts('format(', numberText, ", '", specification, "')"))),
      ...powersOfTen,
    ]),
    [],
  );
});
